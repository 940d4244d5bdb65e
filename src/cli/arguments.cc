#include "arguments.h"

#include <algorithm>
#include <cstdlib>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "output.h"

namespace cordon::cli {

Arguments::Arguments(std::string_view verb, std::string_view summary, std::span<char* const> words)
    : app_(std::make_unique<CLI::App>(std::string(summary), fmt::format("cordon {}", verb))),
      words_(words.begin(), words.end()) {}

Arguments::~Arguments() = default;

void Arguments::Flag(const std::string& names, bool& value, const std::string& help) {
  app_->add_flag(names, value, help);
}

void Arguments::Option(const std::string& names, const std::string& value_name, std::string& value,
                       const std::string& help, Need need) {
  app_->add_option(names, value, help)->type_name(value_name)->required(need == Need::kRequired);
}

void Arguments::Option(const std::string& names, const std::string& value_name,
                       std::vector<std::string>& values, const std::string& help) {
  app_->add_option(names, values, help)->type_name(value_name)->allow_extra_args(false);
}

void Arguments::Choice(const std::string& names, std::span<const std::string_view> choices,
                       std::string& value, const std::string& help, Need need) {
  app_->add_option(names, value, help)
      ->type_name("")
      ->required(need == Need::kRequired)
      ->check(CLI::IsMember(std::vector<std::string>(choices.begin(), choices.end())));
}

void Arguments::Positional(const std::string& name, std::string& value, const std::string& help,
                           Need need) {
  Option(name, "", value, help, need);
}

void Arguments::Rest(const std::string& name, std::vector<std::string>& values,
                     const std::string& help) {
  app_->footer(fmt::format("After --:\n  {:<28}{}", name, help));
  const auto separator = std::ranges::find(words_, "--");
  if (separator == words_.end()) return;
  values.assign(separator + 1, words_.end());
  words_.erase(separator, words_.end());
}

Status Arguments::Parse() {
  // CLI11 takes its words from the back.
  std::ranges::reverse(words_);
  try {
    app_->parse(words_);
  } catch (const CLI::CallForHelp&) {
    Print(app_->help());
    std::exit(0);
  } catch (const CLI::ParseError& error) {
    return Fail("{}; see `{} --help`", error.what(), app_->get_name());
  }
  return {};
}

}  // namespace cordon::cli
