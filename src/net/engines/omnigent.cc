#include "engines/omnigent.h"

#include <cctype>

#include "cordon/base/text.h"

namespace cordon::net::engines {

std::string OmnigentEndpoint(std::string_view session) {
  std::string encoded;
  for (const unsigned char c : session) {
    const bool plain = std::isalnum(c) != 0 || c == '-' || c == '_';
    encoded += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return fmt::format("/v1/sessions/{}/policies/evaluate", encoded);
}

std::string OmnigentToolName(const policy::Event& event) {
  return event.tool.empty() ? std::string(Name(event.kind)) : event.tool;
}

Json OmnigentRequest(const policy::Event& event) {
  // The server silently drops arguments that are not an object, and would then judge an empty call.
  const Json arguments = event.input.is_object() ? event.input : Json{{"input", event.input}};
  const bool model = event.kind == Kind::kModelRequest;
  const Json call = {{"name", OmnigentToolName(event)}, {"arguments", arguments}};
  return {{"event",
           {{"type", model ? "PHASE_LLM_REQUEST" : "PHASE_TOOL_CALL"},
            {"target", ""},
            {"data", model ? arguments : call},
            {"context", {{"harness", event.harness}}}}}};
}

Answer ReadOmnigentReply(const Json& reply, std::string_view tool_name) {
  constexpr std::string_view kPrefix = "POLICY_ACTION_";
  const std::string_view result = StringMember(reply, "result");
  if (!result.starts_with(kPrefix)) {
    return NoAnswer(Lapse::kUnintelligible, R"(its answer has no known "result")");
  }
  const std::string verdict = AsciiLower(result.substr(kPrefix.size()));
  if (verdict == "unspecified") return NoAnswer(Lapse::kUndefined, "the session has no agent");

  Json answer = {{"verdict", verdict}, {"reason", Member(reply, "reason")}};
  if (const Json& data = Member(reply, "data"); !data.is_null() && verdict != "deny") {
    if (StringMember(data, "name") != tool_name || !Member(data, "arguments").is_object()) {
      return NoAnswer(Lapse::kUnintelligible, "it replaced more than the call's arguments");
    }
    answer["input"] = Member(data, "arguments");
  }
  return ReadAnswer(answer);
}

}  // namespace cordon::net::engines
