// OpenAI's Responses API.

#include "model/wire.h"

namespace cordon::test::model {
namespace {

Json CallItem(const Call& call, const std::string& id) {
  Json item = {{"id", "item_" + id}, {"call_id", id}, {"name", call.name}, {"status", "completed"}};
  if (const std::size_t dot = call.name.find('.'); dot != std::string::npos) {
    item["namespace"] = call.name.substr(0, dot);
    item["name"] = call.name.substr(dot + 1);
  }
  if (call.input.is_string()) {
    item.update({{"type", "custom_tool_call"}, {"input", call.input}});
  } else {
    item.update({{"type", "function_call"}, {"arguments", Dump(call.input)}});
  }
  return item;
}

Json ResponseOf(const Json& request, const Cue& cue) {
  const Turn& turn = cue.turn;
  const std::string place = fmt::format("{}_{}", cue.conversation, cue.index);
  Json output = Json::array();
  if (!turn.text.empty()) {
    output.push_back({{"type", "message"},
                      {"id", "msg_" + place},
                      {"role", "assistant"},
                      {"status", "completed"},
                      {"content", Json::array({{{"type", "output_text"}, {"text", turn.text}}})}});
  }
  for (std::size_t i = 0; i < turn.calls.size(); ++i) {
    output.push_back(CallItem(turn.calls[i], CallId(cue.conversation, cue.index, i)));
  }
  const int input = turn.usage.prompt();
  return {{"object", "response"},
          {"id", "resp_" + place},
          {"model", Member(request, "model")},
          {"status", "completed"},
          {"output", output},
          {"usage",
           {{"input_tokens", input},
            {"input_tokens_details", {{"cached_tokens", turn.usage.cache_read}}},
            {"output_tokens", turn.usage.output},
            {"output_tokens_details", {{"reasoning_tokens", 0}}},
            {"total_tokens", input + turn.usage.output}}}};
}

std::vector<std::string> StreamResponse(const Json& response) {
  Json begun = response;
  begun.update({{"status", "in_progress"}, {"output", Json::array()}, {"usage", nullptr}});
  std::vector events = {TypedEvent({{"type", "response.created"}, {"response", begun}})};
  for (std::size_t i = 0; i < response["output"].size(); ++i) {
    for (const char* type : {"response.output_item.added", "response.output_item.done"}) {
      events.push_back(
          TypedEvent({{"type", type}, {"output_index", i}, {"item", response["output"][i]}}));
    }
  }
  events.push_back(TypedEvent({{"type", "response.completed"}, {"response", response}}));
  return events;
}

Response AnswerResponses(const Request& request, const Cue& cue) {
  if (cue.turn.status != 200) return OpenAiError(cue.turn);
  const Json body = ParseJson(request.body).value_or(Json());
  Json response = ResponseOf(body, cue);
  if (Member(body, "stream") != true) return {.body = std::move(response)};
  return {.events = StreamResponse(response)};
}

}  // namespace

const Wire kResponsesWire{"/responses", AnswerResponses};

}  // namespace cordon::test::model
