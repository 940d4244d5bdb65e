#include "gateway/redactor.h"

#include <charconv>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include "cordon/base/secret.h"
#include "cordon/base/text.h"

namespace cordon::net {
namespace {

constexpr std::size_t kMaxRedactionPlaces = 32;
constexpr const char* kRedactedMark = "[redacted]";

// Text that the model does not read, or that the provider has signed.
bool MustStayIntact(const Node& holder, std::string_view key) {
  if (!At(holder, {key}).is_string()) return false;
  if (key == "data") {
    return IsOneOf(TextAt(holder, {"type"}), {"base64", "redacted_thinking"}) ||
           !At(holder, {"mimeType"}).is_null() || !At(holder, {"mime_type"}).is_null();
  }
  if (IsOneOf(key, {"image_url", "url", "file_data"})) {
    return TextAt(holder, {key}).starts_with("data:");
  }
  return IsOneOf(key, {"model", "type", "role", "id", "call_id", "tool_use_id", "tool_call_id",
                       "thinking", "signature", "thoughtSignature", "encrypted_content"});
}

// Undoes JSON's optional escapes of the characters that keys are made of.
std::string Unescaped(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    unsigned char code = 0;
    if (text.starts_with("\\u00") && text.size() >= 6) {
      std::from_chars(&text[4], &text[5] + 1, code, 16);
    }
    if (code > '"' && code <= '~' && code != '\\') {
      plain += static_cast<char>(code);
      text.remove_prefix(6);
      continue;
    }
    if (text.starts_with("\\/")) text.remove_prefix(1);
    const std::size_t size = text.starts_with("\\\\") ? 2 : 1;
    plain += text.substr(0, size);
    text.remove_prefix(size);
  }
  return plain;
}

}  // namespace

Result<Redactor> Redactor::Compile(std::span<const std::string> patterns) {
  Redactor redactor;
  for (const std::string& pattern : patterns) {
    auto compiled = std::make_shared<const re2::RE2>(pattern, re2::RE2::Quiet);
    const std::size_t number = redactor.patterns_.size() + 1;
    if (!compiled->ok()) {
      return Fail("pattern {} of [gateway] redact is not valid RE2: {}", number, compiled->error());
    }
    if (re2::RE2::FullMatch("", *compiled)) {
      return Fail("pattern {} of [gateway] redact matches empty text, and so everywhere", number);
    }
    redactor.patterns_.push_back(std::move(compiled));
  }
  return redactor;
}

Json Redactor::Apply(Node& request) const {
  Json places = Json::array();
  if (!patterns_.empty()) Visit(request, "", places);
  return places;
}

void Redactor::Visit(Node& node, const std::string& pointer, Json& places) const {
  if (auto* list = node.if_array()) {
    for (std::size_t i = 0; i < list->size(); ++i) {
      Visit((*list)[i], fmt::format("{}/{}", pointer, i), places);
    }
  } else if (auto* object = node.if_object()) {
    for (auto& member : *object) {
      if (MustStayIntact(node, member.key())) continue;
      Visit(member.value(), fmt::format("{}/{}", pointer, Abbreviate(member.key(), 40)), places);
    }
  } else if (node.is_string()) {
    std::string text(TextAt(node));
    for (std::size_t i = 0; i < patterns_.size(); ++i) {
      const int count = re2::RE2::GlobalReplace(&text, *patterns_[i], kRedactedMark);
      if (count == 0) continue;
      node.get_string() = text;
      if (places.size() == kMaxRedactionPlaces) places.erase(0);
      places.push_back({{"pattern", i}, {"at", pointer}, {"count", count}});
    }
  }
}

void ScrubSecret(std::string& text, std::string_view secret) {
  if (!IsWorthHiding(secret)) return;
  if (text.find("\\u00") != std::string::npos || text.find("\\/") != std::string::npos) {
    std::string plain = Unescaped(text);
    if (plain.find(secret) != std::string::npos) text = std::move(plain);
  }
  if (text.find(secret) != std::string::npos) boost::replace_all(text, secret, kRedactedMark);
}

}  // namespace cordon::net
