#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "cordon/policy/event.h"
#include "terminal/screen_pattern.h"

namespace cordon::harness {

// The calls that the policy has allowed and that might yet raise a prompt.
class OpenCalls {
 public:
  struct Entry {
    policy::Call call;
    std::uint64_t number = 0;
    // The harness has told its hook that it is prompting for this one.
    bool announced = false;
    int attempts = 0;
  };

  // `announces` says whether the harness tells its hook of each prompt.
  explicit OpenCalls(bool announces) : announces_(announces) {}

  void Add(policy::Call call);
  void Announce(const policy::Call& prompt);
  // By its id, or for a harness that gives none by its input.
  void End(const policy::ToolResult& result, const Json& input);
  void Drop(std::uint64_t number);

  // Null if no call is to any of these tools.
  const policy::Call* AnyOf(const std::vector<std::string>& tools) const;

  // The calls that a prompt could belong to. Of several that do the same, only the least tried.
  std::vector<Entry*> Behind(const Sighting& sighting, const std::vector<std::string>& tools);

 private:
  bool announces_;
  std::deque<Entry> entries_;  // oldest first
  std::uint64_t added_ = 0;
};

}  // namespace cordon::harness
