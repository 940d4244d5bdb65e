#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/result.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace cordon::cli {

enum class Need { kOptional, kRequired };

// A verb's command line. It keeps CLI11, which is slow to compile, in one file.
class Arguments {
 public:
  Arguments(std::string_view verb, std::string_view summary, std::span<char* const> words);
  ~Arguments();

  // `names` is as in "-p,--profile", and `value_name` as in "PROFILE".
  void Flag(const std::string& names, bool& value, const std::string& help);
  void Option(const std::string& names, const std::string& value_name, std::string& value,
              const std::string& help, Need need = Need::kOptional);
  // May be repeated.
  void Option(const std::string& names, const std::string& value_name,
              std::vector<std::string>& values, const std::string& help);
  void Choice(const std::string& names, std::span<const std::string_view> choices,
              std::string& value, const std::string& help, Need need = Need::kOptional);
  void Positional(const std::string& name, std::string& value, const std::string& help,
                  Need need = Need::kRequired);
  // The words after "--", untouched.
  void Rest(const std::string& name, std::vector<std::string>& values, const std::string& help);

  // Prints the help and ends the process if that is what was asked for.
  Status Parse();

 private:
  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> words_;
};

}  // namespace cordon::cli
