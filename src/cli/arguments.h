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

// An option or operand, as a verb declares it.
struct Parameter {
  std::vector<std::string> names;  // none for an operand
  std::string value_name;          // empty for a flag
  std::vector<std::string> choices;
  std::string help;
  Need need = Need::kOptional;
  bool after_separator = false;
};

// A verb's command line. It keeps CLI11, which is slow to compile, in one file.
class Arguments {
 public:
  Arguments(std::string_view verb, std::string_view summary, std::span<char* const> words);
  // Notes what a verb declares, and ends the verb there by failing to parse.
  explicit Arguments(std::vector<Parameter>& declared);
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
  void Declare(const std::string& names, Parameter parameter);

  std::unique_ptr<CLI::App> app_;
  std::vector<std::string> words_;
  std::vector<Parameter>* declared_ = nullptr;
};

}  // namespace cordon::cli
