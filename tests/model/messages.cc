// Anthropic's Messages API.

#include "model/wire.h"

namespace cordon::test::model {
namespace {

Json MessageOf(const Json& request, const Cue& cue) {
  const Turn& turn = cue.turn;
  Json content = Json::array();
  if (!turn.text.empty()) content.push_back({{"type", "text"}, {"text", turn.text}});
  for (std::size_t i = 0; i < turn.calls.size(); ++i) {
    content.push_back({{"type", "tool_use"},
                       {"id", CallId(cue.conversation, cue.index, i)},
                       {"name", turn.calls[i].name},
                       {"input", turn.calls[i].input}});
  }
  return {{"type", "message"},
          {"id", fmt::format("msg_{}_{}", cue.conversation, cue.index)},
          {"role", "assistant"},
          {"model", Member(request, "model")},
          {"content", content},
          {"stop_reason", turn.calls.empty() ? "end_turn" : "tool_use"},
          {"stop_sequence", nullptr},
          {"usage",
           {{"input_tokens", turn.usage.input},
            {"output_tokens", turn.usage.output},
            {"cache_read_input_tokens", turn.usage.cache_read},
            {"cache_creation_input_tokens", turn.usage.cache_write}}}};
}

void StreamBlock(Json block, std::size_t index, std::vector<std::string>& events) {
  const Json delta =
      block["type"] == "text"
          ? Json{{"type", "text_delta"}, {"text", std::exchange(block["text"], "")}}
          : Json{{"type", "input_json_delta"},
                 {"partial_json", Dump(std::exchange(block["input"], Json::object()))}};
  events.push_back(
      TypedEvent({{"type", "content_block_start"}, {"index", index}, {"content_block", block}}));
  events.push_back(
      TypedEvent({{"type", "content_block_delta"}, {"index", index}, {"delta", delta}}));
  events.push_back(TypedEvent({{"type", "content_block_stop"}, {"index", index}}));
}

std::vector<std::string> StreamMessage(Json message) {
  const Json content = std::exchange(message["content"], Json::array());
  const Json stop_reason = std::exchange(message["stop_reason"], nullptr);
  const Json output_tokens = std::exchange(message["usage"]["output_tokens"], 1);
  std::vector events = {TypedEvent({{"type", "message_start"}, {"message", message}})};
  for (std::size_t i = 0; i < content.size(); ++i) StreamBlock(content[i], i, events);
  events.push_back(
      TypedEvent({{"type", "message_delta"},
                  {"delta", {{"stop_reason", stop_reason}, {"stop_sequence", nullptr}}},
                  {"usage", {{"output_tokens", output_tokens}}}}));
  events.push_back(TypedEvent({{"type", "message_stop"}}));
  return events;
}

Response AnswerMessages(const Request& request, const Cue& cue) {
  if (cue.turn.status != 200) {
    return {.status = cue.turn.status,
            .body = {{"type", "error"},
                     {"error", {{"type", "api_error"}, {"message", cue.turn.text}}}}};
  }
  if (request.target.find("/count_tokens") != std::string::npos) {
    return {.body = {{"input_tokens", cue.turn.usage.input}}};
  }
  const Json body = ParseJson(request.body).value_or(Json());
  Json message = MessageOf(body, cue);
  if (Member(body, "stream") != true) return {.body = std::move(message)};
  return {.events = StreamMessage(std::move(message))};
}

}  // namespace

const Wire kMessagesWire{"/messages", AnswerMessages};

}  // namespace cordon::test::model
