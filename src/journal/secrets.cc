#include "secrets.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "cordon/base/secret.h"

namespace cordon::journal {
namespace {

// Unlike std::string::find, memmem takes linear time whatever the worker wrote.
std::size_t Search(std::string_view text, std::string_view wanted) {
  const void* found = ::memmem(text.data(), text.size(), wanted.data(), wanted.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

}  // namespace

Secrets::Secrets(std::vector<std::string> values) : values_(std::move(values)) {
  std::erase_if(values_, std::not_fn(IsWorthHiding));
  // Longest first, or a secret that holds another would be left in part.
  std::ranges::sort(values_, std::greater(), &std::string::size);
  for (const std::string& value : values_) {
    const std::string quoted = Dump(value);
    escaped_.push_back(quoted.substr(1, quoted.size() - 2));
  }
}

bool Secrets::AppearIn(std::string_view json_text) const {
  return std::ranges::any_of(escaped_, [&](const std::string& secret) {
    return Search(json_text, secret) != std::string_view::npos;
  });
}

std::string Secrets::RedactText(std::string text) const {
  for (const std::string& secret : values_) {
    std::string clean;
    std::string_view rest = text;
    for (std::size_t at = 0; (at = Search(rest, secret)) != std::string_view::npos;) {
      clean.append(rest.substr(0, at)).append("[secret]");
      rest.remove_prefix(at + secret.size());
    }
    text = clean.append(rest);
  }
  return text;
}

Json Secrets::Redact(const Json& value) const {
  if (value.is_string()) return RedactText(value.get<std::string>());
  if (!value.is_structured()) return value;
  Json clean(value.type());
  for (const auto& item : value.items()) {
    if (value.is_array()) {
      clean.push_back(Redact(item.value()));
    } else {
      clean[RedactText(item.key())] = Redact(item.value());
    }
  }
  return clean;
}

}  // namespace cordon::journal
