#include "redact.h"

#include <algorithm>
#include <string_view>

#include "cordon/base/secret.h"
#include "cordon/base/text.h"
#include "cordon/profile/profile.h"

namespace cordon::profile {
namespace {

// Tables whose keys the operator chooses, and whose values go to another program.
constexpr auto kFreeTables = Names("set", "env", "headers");
constexpr auto kCredentialWords =
    Names("key", "token", "secret", "pass", "credential", "auth", "cookie");

bool NamesCredential(std::string_view name) {
  const std::string lower = AsciiLower(name);
  // GIT_AUTHOR_NAME and MAX_OUTPUT_TOKENS are not.
  if (lower.find("author_") != std::string::npos || lower.ends_with("tokens")) return false;
  return std::ranges::any_of(kCredentialWords, [&](std::string_view word) {
    return lower.find(word) != std::string::npos;
  });
}

void Blank(std::string& text, std::size_t begin, std::size_t end,
           std::vector<std::string>& secrets) {
  const std::string secret = text.substr(begin, end - begin);
  if (IsWorthHiding(secret) && secret != kRedacted) secrets.push_back(secret);
  text.replace(begin, end - begin, kRedacted);
}

void BlankUrlPassword(std::string& text, std::vector<std::string>& secrets) {
  const std::size_t scheme = text.find("://");
  if (scheme == std::string::npos) return;
  const std::size_t begin = scheme + 3;
  const std::string_view authority =
      std::string_view(text).substr(begin, text.find_first_of("/?# ", begin) - begin);
  const std::size_t at = authority.rfind('@');
  if (at == std::string_view::npos) return;
  // With no colon, the user name is commonly a token.
  const std::size_t colon = authority.find(':');
  Blank(text, colon < at ? begin + colon + 1 : begin, begin + at, secrets);
}

void RedactValue(Json& value, std::string_view name, std::vector<std::string>& secrets) {
  if (auto* text = value.get_ptr<Json::string_t*>()) BlankUrlPassword(*text, secrets);
  if (value.is_array()) {
    for (Json& item : value) RedactValue(item, name, secrets);
  }
  if (!value.is_object()) return;
  const bool free_keys = std::ranges::find(kFreeTables, name) != kFreeTables.end();
  for (auto& [key, member] : value.get_ref<Json::object_t&>()) {
    auto* text = member.get_ptr<Json::string_t*>();
    // A value with a "{placeholder}" in it is a template, which holds no secret yet.
    if (free_keys && text != nullptr && NamesCredential(key) && !text->empty() &&
        !text->ends_with('}')) {
      Blank(*text, 0, text->size(), secrets);
    } else {
      RedactValue(member, key, secrets);
    }
  }
}

}  // namespace

void RedactLikelySecrets(Json& document, std::vector<std::string>& secrets) {
  for (auto& [key, table] : document.get_ref<Json::object_t&>()) {
    // A replay needs these exactly as they were.
    if (key != "rule" && key != "policy") RedactValue(table, key, secrets);
  }
}

}  // namespace cordon::profile
