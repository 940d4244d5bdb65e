#include "gateway/draft.h"

#include <fmt/ranges.h>

#include "cordon/base/text.h"
#include "gateway/json_text.h"

namespace cordon::net {
namespace {

constexpr std::size_t kMaxQuotedValue = 200;
constexpr std::size_t kMaxChanges = 64;
// More than any context window, to which a bound is cut.
constexpr std::int64_t kUnboundedTokens = 1'000'000'000;

// A long value is quoted as the start of its text.
Json QuoteValue(const Node& value) {
  const std::string text = Abbreviate(Serialize(value), kMaxQuotedValue);
  return ParseJson(text).value_or(Json(text));
}

void VisitObjects(Node& node, const std::function<bool(Node&)>& visit) {
  if (node.is_array()) {
    for (Node& item : node.get_array()) VisitObjects(item, visit);
  } else if (node.is_object() && visit(node)) {
    for (auto& member : node.get_object()) {
      // The provider reads a call's arguments and a tool's schema as text, whatever they look like.
      if (IsOneOf(member.key(), {"input", "arguments", "input_schema", "parameters", "tools"})) {
        continue;
      }
      VisitObjects(member.value(), visit);
    }
  }
}

}  // namespace

Draft::Draft(Node parsed, const profile::Gateway& profile, bool capped)
    : body(std::move(parsed)), profile_(profile), capped_(capped) {}

void Draft::Set(Keys field, Node value, std::string_view why) {
  Note(fmt::format("/{}", fmt::join(field, "/")), At(body, field), value, why);
  Ensure(body, field) = std::move(value);
}

void Draft::Remove(std::string_view field, std::string_view why) {
  if (Find(body, {field}) == nullptr) return;
  Note(fmt::format("/{}", field), At(body, {field}), nullptr, why);
  body.as_object().erase(field);
}

void Draft::Note(std::string field, const Node& from, const Node& to, std::string_view why) {
  if (changes_.size() == kMaxChanges) {
    Invalid("the request needs too many changes");
    return;
  }
  changes_.push_back({{"field", std::move(field)},
                      {"from", QuoteValue(from)},
                      {"to", QuoteValue(to)},
                      {"why", why}});
}

void Draft::Invalid(std::string reason) {
  if (!refusal_) refusal_ = {Trouble::kInvalid, "gateway-request", std::move(reason)};
}

std::optional<std::uint64_t> Draft::Count(Keys field) {
  const Node& count = At(body, field);
  if (count.is_int64() && count.get_int64() > 0) return CountAt(count);
  if (!count.is_null()) {
    Invalid(fmt::format("`{}` must be a positive integer", fmt::join(field, ".")));
  }
  return std::nullopt;
}

bool Draft::Allows(std::string_view tool) {
  if (!AnyGlobMatches(profile_.provider_tools, std::string(tool))) return false;
  if (tool == kUrlSources || tool == kStoredData) {
    AddUnbounded();
  } else {
    needs.provider_tools = true;
  }
  return true;
}

void Draft::RequireTool(std::string_view name) {
  if (Allows(name) || refusal_) return;
  const std::string shown = Abbreviate(name, kMaxQuotedValue);
  refusal_ = {
      Trouble::kForbidden, "gateway-tool",
      fmt::format("the request uses {}, which acts at the provider, outside the sandbox", shown),
      fmt::format("[gateway] provider_tools = [{}]", Dump(shown))};
}

void Draft::RequireToolIfSet(Keys field, std::string_view name) {
  const Node& value = At(body, field);
  if (!value.is_null() && value != false && value != Node(boost::json::array())) RequireTool(name);
}

void Draft::VetSpelling(const Node& object) {
  if (!object.is_object()) return;
  for (const auto& member : object.get_object()) {
    const std::string_view key = member.key();
    const std::string lower = AsciiLower(key);
    const bool checked =
        IsOneOf(lower, {"type", "source", "definition", "environment", "tools", "id", "url",
                        "image_url", "audio_url", "video_url", "file_url", "file_id", "file_data"});
    // Two letters beyond ASCII, the long s and the Kelvin sign, fold to letters within it.
    const bool folds = key.find("\u017f") != std::string_view::npos ||
                       key.find("\u212a") != std::string_view::npos;
    if (folds || (checked && lower != key)) {
      Invalid(fmt::format("`{}` is not a field of this API", Abbreviate(key, 80)));
    }
  }
}

void Draft::FilterTools(Node& list, std::string_view where, const ToolNamer& namer) {
  if (!list.is_array()) {
    Invalid("`tools` must be a list");
    return;
  }
  boost::json::array kept;
  std::string removed;
  for (Node& tool : list.get_array()) {
    VetSpelling(tool);
    VetSpelling(At(tool, {"environment"}));
    const std::string name = namer(tool);
    if (name.empty() || Allows(name)) {
      kept.push_back(std::move(tool));
    } else {
      removed = name;
      Note(std::string(where), tool, nullptr, "provider_tool");
    }
  }
  if (kept.empty() && !removed.empty()) RequireTool(removed);
  list = std::move(kept);
}

void Draft::PinModel(std::string_view field) {
  if (capped_ || !profile_.models.empty()) Remove(field, "model");
}

void Draft::Survey(std::string_view conversation, const std::function<bool(Node&)>& visit) {
  Node* items = Find(body, {conversation});
  if (items == nullptr) return;
  const auto vet = [&](Node& object) {
    VetSpelling(object);
    return visit(object);
  };
  if (!items->is_array()) {
    VisitObjects(*items, vet);
    return;
  }
  const std::int64_t outside = needs.correction;
  for (Node& item : items->get_array()) {
    needs.correction = 0;
    VisitObjects(item, vet);
    needs.item_corrections.push_back(needs.correction);
  }
  needs.correction = outside;
}

void Draft::AddImage(std::string_view encoded, std::int64_t most_tokens) {
  needs.correction += most_tokens - static_cast<std::int64_t>(encoded.size());
}

void Draft::AddUnbounded() {
  needs.correction += kUnboundedTokens;
}

}  // namespace cordon::net
