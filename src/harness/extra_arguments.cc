#include "extra_arguments.h"

#include <algorithm>

#include <fmt/format.h>

#include "cordon/base/text.h"
#include "select.h"

namespace cordon::harness {
namespace {

Failure RefuseArgument(const profile::Harness& harness, std::string_view argument) {
  return Fail(
      "`{}` is not passed to {}, since it might change the permission mode or unhook the run; "
      "set the mode with `permissions` in the profile's [harness], and list a harmless argument "
      "under `flags` or `options` there",
      Abbreviate(argument, 100), harness.name);
}

}  // namespace

Status CheckExtraArguments(const profile::Harness& harness,
                           std::span<const std::string> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (std::ranges::find(harness.flags, word) != harness.flags.end()) continue;

    const std::size_t equals = word.starts_with("--") ? word.find('=') : std::string::npos;
    const std::string name = word.substr(0, equals);
    const auto option = harness.options.find(name);
    if (option == harness.options.end()) return RefuseArgument(harness, word);

    const bool joined = equals != std::string::npos;
    // Parsers differ over whether such a word is the value or another option.
    if (!joined && (i + 1 == arguments.size() || arguments[i + 1].starts_with('-'))) {
      return Fail("`{0}` needs a value; write one that starts with a dash as {0}=VALUE", name);
    }
    const std::string value = joined ? word.substr(equals + 1) : arguments[++i];
    const auto admits = [&](const std::string& wildcard) {
      return MatchesWildcard(wildcard, value);
    };
    if (std::ranges::none_of(option->second, admits)) {
      return RefuseArgument(harness, fmt::format("{} {}", name, value));
    }
  }
  return {};
}

}  // namespace cordon::harness
