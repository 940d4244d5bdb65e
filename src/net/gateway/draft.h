#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/json.h"
#include "cordon/profile/gateway.h"
#include "gateway/node.h"
#include "gateway/prices.h"
#include "gateway/refusal.h"

namespace cordon::net {

// What `[gateway] provider_tools` calls the two things that are not tools: content that the
// provider fetches from a URL, and whatever it holds in the operator's account.
inline constexpr std::string_view kUrlSources = "url_sources";
inline constexpr std::string_view kStoredData = "stored_data";

// What bears on a request's cost, beside its size.
struct Needs {
  std::optional<std::uint64_t> output_limit;
  std::uint64_t least_output = 16;  // the lowest limit that every provider takes
  std::uint64_t choices = 1;        // replies, each with the whole limit
  std::uint64_t passes = 1;         // times that the provider may run the model
  Premiums premiums;
  std::string unpriced;  // a setting for which Cordon has no rate
  bool provider_tools = false;
  std::string continues;  // the id of a reply whose conversation the provider holds
  bool pruned = false;    // the provider may leave part of the conversation uncounted
  // Tokens to add to the size in bytes: for each item of the conversation, and for the rest.
  std::vector<std::int64_t> item_corrections;
  std::int64_t correction = 0;
};

// A request on its way upstream. A wire format describes it through these calls, which apply the
// profile. The first refusal is kept, so that a format's vetting reads as a plain list.
class Draft {
 public:
  // Empty for a tool that the client runs; otherwise the name that a profile allows it by.
  using ToolNamer = std::function<std::string(Node& tool)>;

  Draft(Node parsed, const profile::Gateway& profile, bool capped);

  // Edits, each of which goes on the record.
  void Set(Keys field, Node value, std::string_view why);
  void Remove(std::string_view field, std::string_view why);

  void Invalid(std::string reason);
  // Refuses anything but a positive integer or nothing.
  std::optional<std::uint64_t> Count(Keys field);

  // Refuses the request unless the profile allows this provider-side tool.
  void RequireTool(std::string_view name);
  void RequireToolIfSet(Keys field, std::string_view name);
  // Harnesses offer such tools unasked, so those not allowed are taken out of the list. A request
  // that offers nothing else was made for them, and is refused.
  void FilterTools(Node& list, std::string_view where, const ToolNamer& namer);
  // For a field by which the provider may answer with another model.
  void PinModel(std::string_view field);

  // Calls `visit` for every object in the conversation, and looks inside it if that returns true.
  void Survey(std::string_view conversation, const std::function<bool(Node&)>& visit);
  // Content whose size says nothing of its tokens.
  void AddImage(std::string_view encoded, std::int64_t most_tokens);
  void AddUnbounded();

  const std::optional<Refusal>& refusal() const { return refusal_; }
  const Json& changes() const { return changes_; }

  Node body;
  std::string model;
  bool stream = false;
  bool usage_unasked = false;  // Cordon asked for a last event that the client does not expect
  Needs needs;

 private:
  // A server that ignores the case of keys would see a field that Cordon has not.
  void VetSpelling(const Node& object);
  bool Allows(std::string_view tool);
  void Note(std::string field, const Node& from, const Node& to, std::string_view why);

  const profile::Gateway& profile_;
  bool capped_;
  std::optional<Refusal> refusal_;
  Json changes_ = Json::array();
};

}  // namespace cordon::net
