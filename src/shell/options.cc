#include "options.h"

#include <algorithm>

#include "characters.h"

namespace cordon::shell {

// A long name may be abbreviated.
bool Options::Option::IsOneOf(std::string_view names) const {
  if (!is_long) return IsAmong(name, names);
  while (!names.empty() && !name.empty()) {
    const std::string_view candidate = names.substr(0, names.find(' '));
    if (candidate.size() > 1 && candidate.starts_with(name)) return true;
    names.remove_prefix(std::min(candidate.size() + 1, names.size()));
  }
  return false;
}

Options::Options(Fields arguments, const ValueOptions& values, Order order) {
  auto next = arguments.begin();
  while (next != arguments.end()) {
    const Field& argument = *next;
    const bool is_option = argument.Lead().starts_with('-') && argument.text().size() > 1;
    if (!is_option && order == Order::kOptionsFirst) break;
    ++next;
    if (argument.Is("--")) break;
    if (!is_option) {
      operands_.push_back(argument);
      continue;
    }
    const bool wants_value = argument.Lead().starts_with("--") ? ReadLong(argument, values)
                                                               : ReadLetters(argument, values);
    if (wants_value && next != arguments.end()) options_.back().value = *next++;
  }
  operands_.insert(operands_.end(), next, arguments.end());
}

bool Options::ReadLong(const Field& argument, const ValueOptions& values) {
  const std::string_view lead = argument.Lead();
  const std::size_t equals = lead.find('=');
  Option& option = options_.emplace_back(Option{lead.substr(0, equals).substr(2), true});
  if (equals == std::string_view::npos) return option.IsOneOf(values.names);
  option.value = argument.After(equals + 1);
  return false;
}

bool Options::ReadLetters(const Field& argument, const ValueOptions& values) {
  const std::string_view lead = argument.Lead();
  for (std::size_t at = 1; at < lead.size(); ++at) {
    Option& option = options_.emplace_back(Option{lead.substr(at, 1)});
    const bool required = IsOneOf(lead[at], values.letters);
    if (!required && !IsOneOf(lead[at], values.attached)) continue;
    if (at + 1 == argument.text().size()) return required;
    option.value = argument.After(at + 1);
    break;
  }
  return false;
}

bool Options::Has(std::string_view names) const {
  return std::ranges::any_of(options_, [&](const Option& option) { return option.IsOneOf(names); });
}

std::vector<Field> Options::Values(std::string_view names) const {
  std::vector<Field> values;
  for (const Option& option : options_) {
    if (option.value && option.IsOneOf(names)) values.push_back(*option.value);
  }
  return values;
}

}  // namespace cordon::shell
