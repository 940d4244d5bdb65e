#include "arguments.h"

#include <algorithm>
#include <cstdlib>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cordon/base/text.h"
#include "output.h"

namespace cordon::cli {

Arguments::Arguments(std::string_view verb, std::string_view summary, std::span<char* const> words)
    : app_(std::make_unique<CLI::App>(std::string(summary), fmt::format("cordon {}", verb))),
      words_(words.begin(), words.end()) {}

Arguments::Arguments(std::vector<Parameter>& declared)
    : app_(std::make_unique<CLI::App>()), declared_(&declared) {}

Arguments::~Arguments() = default;

void Arguments::Declare(const std::string& names, Parameter parameter) {
  if (declared_ == nullptr) return;
  if (names.starts_with('-')) {
    for (const std::string_view name : Split(names, ',')) parameter.names.emplace_back(name);
  } else {
    parameter.value_name = names;
  }
  declared_->push_back(std::move(parameter));
}

void Arguments::Flag(const std::string& names, bool& value, const std::string& help) {
  Declare(names, {.help = help});
  app_->add_flag(names, value, help);
}

void Arguments::Option(const std::string& names, const std::string& value_name, std::string& value,
                       const std::string& help, Need need) {
  Declare(names, {.value_name = value_name, .help = help, .need = need});
  app_->add_option(names, value, help)->type_name(value_name)->required(need == Need::kRequired);
}

void Arguments::Option(const std::string& names, const std::string& value_name,
                       std::vector<std::string>& values, const std::string& help) {
  Declare(names, {.value_name = value_name, .help = help});
  app_->add_option(names, values, help)->type_name(value_name)->allow_extra_args(false);
}

void Arguments::Choice(const std::string& names, std::span<const std::string_view> choices,
                       std::string& value, const std::string& help, Need need) {
  const std::vector<std::string> all(choices.begin(), choices.end());
  Declare(names, {.value_name = "CHOICE", .choices = all, .help = help, .need = need});
  app_->add_option(names, value, help)
      ->type_name("")
      ->required(need == Need::kRequired)
      ->check(CLI::IsMember(all));
}

void Arguments::Positional(const std::string& name, std::string& value, const std::string& help,
                           Need need) {
  Option(name, "", value, help, need);
}

void Arguments::Rest(const std::string& name, std::vector<std::string>& values,
                     const std::string& help) {
  Declare(name, {.help = help, .after_separator = true});
  app_->footer(fmt::format("After --:\n  {:<28}{}", name, help));
  const auto separator = std::ranges::find(words_, "--");
  if (separator == words_.end()) return;
  values.assign(separator + 1, words_.end());
  words_.erase(separator, words_.end());
}

Status Arguments::Parse() {
  if (declared_ != nullptr) return Fail("the verb was only asked for its parameters");
  // CLI11 takes its words from the back.
  std::ranges::reverse(words_);
  try {
    app_->parse(words_);
  } catch (const CLI::CallForHelp&) {
    Print(app_->help());
    std::exit(0);
  } catch (const CLI::ExtrasError&) {
    // The library's own message lists them backwards.
    const bool takes_rest = !app_->get_footer().empty();
    return Fail("\"{}\" was not expected{}; see `{} --help`", app_->remaining().front(),
                takes_rest ? ": a command's or harness's own words go after `--`" : "",
                app_->get_name());
  } catch (const CLI::ParseError& error) {
    return Fail("{}; see `{} --help`", error.what(), app_->get_name());
  }
  return {};
}

}  // namespace cordon::cli
