#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/json.h"
#include "model/script.h"

// Providers' protocols. Each is a file that defines a Wire, listed in model.cc.
namespace cordon::test::model {

struct Request {
  std::string target;
  std::map<std::string, std::string> headers;  // with names in lower case
  std::string body;
};

struct Response {
  int status = 200;
  // A document, or else server-sent events, each written by itself.
  Json body;
  std::vector<std::string> events;
};

struct Wire {
  // Part of the target of the requests that it answers.
  std::string_view path;
  Response (*answer)(const Request& request, const Cue& cue);
};

extern const Wire kMessagesWire;
extern const Wire kResponsesWire;
extern const Wire kChatWire;
extern const Wire kGeminiWire;

inline Response OpenAiError(const Turn& turn) {
  return {.status = turn.status,
          .body = {{"error", {{"type", "invalid_request_error"}, {"message", turn.text}}}}};
}

inline std::string DataEvent(const Json& data) {
  return fmt::format("data: {}\n\n", Dump(data));
}

// An event named after the "type" of its data.
inline std::string TypedEvent(const Json& data) {
  return fmt::format("event: {}\n{}", StringMember(data, "type"), DataEvent(data));
}

}  // namespace cordon::test::model
