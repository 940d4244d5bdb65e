#include "select.h"

#include <fnmatch.h>

#include <algorithm>

namespace cordon::harness {
namespace {

void CollectSelected(const Json& value, std::string_view selector,
                     std::vector<const Json*>& found) {
  if (value.is_null()) return;
  if (selector.empty()) {
    found.push_back(&value);
    return;
  }
  const std::string_view step = selector.substr(0, selector.find('.'));
  selector.remove_prefix(std::min(step.size() + 1, selector.size()));
  if (step != "*") {
    CollectSelected(Member(value, step), selector, found);
  } else if (value.is_array()) {
    for (const Json& item : value) CollectSelected(item, selector, found);
  } else if (value.is_string()) {
    // Some tools take a list of paths, or just one.
    CollectSelected(value, selector, found);
  }
}

}  // namespace

bool MatchesWildcard(const std::string& wildcard, const std::string& text) {
  return ::fnmatch(wildcard.c_str(), text.c_str(), 0) == 0;
}

bool MatchesPattern(const Json& pattern, const Json& value) {
  if (pattern.is_object()) {
    if (!value.is_object()) return false;
    return std::ranges::all_of(pattern.get_ref<const Json::object_t&>(), [&](const auto& member) {
      return MatchesPattern(member.second, Member(value, member.first));
    });
  }
  if (pattern.is_array()) {
    return std::ranges::any_of(pattern,
                               [&](const Json& one) { return MatchesPattern(one, value); });
  }
  const auto* wildcard = pattern.get_ptr<const std::string*>();
  if (wildcard == nullptr) return pattern == value;
  if (value.is_null()) return MatchesWildcard(*wildcard, "");
  return value.is_string() && MatchesWildcard(*wildcard, value.get_ref<const std::string&>());
}

std::vector<const Json*> SelectAll(const Json& value, std::string_view selector) {
  std::vector<const Json*> found;
  CollectSelected(value, selector, found);
  return found;
}

const Json& SelectFirst(const Json& value, const profile::Selectors& selectors) {
  static const Json kNothing;
  for (const std::string& selector : selectors) {
    const std::vector<const Json*> found = SelectAll(value, selector);
    if (!found.empty()) return *found.front();
  }
  return kNothing;
}

std::string SelectText(const Json& value, const profile::Selectors& selectors) {
  const Json& found = SelectFirst(value, selectors);
  return found.is_string() ? found.get<std::string>() : std::string();
}

std::string SelectJoined(const Json& value, const profile::Selectors& selectors) {
  std::string text;
  for (const std::string& selector : selectors) {
    for (const Json* found : SelectAll(value, selector)) {
      if (found->is_string()) text += found->get_ref<const std::string&>();
    }
    if (!text.empty()) break;
  }
  return text;
}

}  // namespace cordon::harness
