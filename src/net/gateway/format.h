#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/draft.h"
#include "gateway/node.h"
#include "gateway/refusal.h"
#include "gateway/reply.h"

namespace cordon::net {

// A tool's result in a request, which is a sign that the tool ran.
struct RanTool {
  std::string_view call_id;
  // False where the format has no mark of failure, so that this may be a denial's text.
  bool succeeded = false;
};

struct ErrorReply {
  int status = 0;
  Node body;
};

// All that differs between the providers' wire formats.
struct Format {
  std::string_view name;
  std::string_view conversation;  // the field of a request that lists it

  // Fills in what the request needs, and refuses or removes what it may not have.
  void (*vet)(Draft& draft);
  // Lowers the output limit, and whatever must stay below it.
  void (*limit_output)(Draft& draft, std::uint64_t tokens);
  std::vector<RanTool> (*ran_tools)(const Node& request);

  // Adds one event of a stream to the reply.
  void (*absorb)(const Node& event, Reply& reply);
  Digest (*digest)(const Node& reply);

  // What the provider itself would send, so that its clients retry or give up as they should.
  ErrorReply (*error)(Trouble trouble, std::string_view message);
  std::string (*error_event)(std::string_view message);
};

extern const Format kAnthropicFormat;
extern const Format kResponsesFormat;
extern const Format kChatFormat;
extern const Format kGeminiFormat;

}  // namespace cordon::net
