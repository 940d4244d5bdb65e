// OpenAI's Chat Completions API.

#include "model/wire.h"

namespace cordon::test::model {
namespace {

Json ChatMessageOf(const Cue& cue) {
  const Turn& turn = cue.turn;
  Json message = {{"role", "assistant"}, {"content", turn.text.empty() ? Json() : Json(turn.text)}};
  for (std::size_t i = 0; i < turn.calls.size(); ++i) {
    const Call& call = turn.calls[i];
    Json item = {{"index", i}, {"id", CallId(cue.conversation, cue.index, i)}};
    if (call.input.is_string()) {
      item.update({{"type", "custom"}, {"custom", {{"name", call.name}, {"input", call.input}}}});
    } else {
      item.update({{"type", "function"},
                   {"function", {{"name", call.name}, {"arguments", Dump(call.input)}}}});
    }
    message["tool_calls"].push_back(std::move(item));
  }
  return message;
}

Json ChatUsageOf(const Usage& usage) {
  return {{"prompt_tokens", usage.prompt()},
          {"prompt_tokens_details", {{"cached_tokens", usage.cache_read}}},
          {"completion_tokens", usage.output},
          {"total_tokens", usage.prompt() + usage.output}};
}

Response AnswerChat(const Request& request, const Cue& cue) {
  const Turn& turn = cue.turn;
  if (turn.status != 200) return OpenAiError(turn);
  const Json body = ParseJson(request.body).value_or(Json());
  const Json message = ChatMessageOf(cue);
  const char* finish = turn.calls.empty() ? "stop" : "tool_calls";
  Json reply = {{"id", fmt::format("chatcmpl-{}-{}", cue.conversation, cue.index)},
                {"object", "chat.completion"},
                {"created", 1},
                {"model", Member(body, "model")}};
  if (Member(body, "stream") != true) {
    reply["choices"][0] = {{"index", 0}, {"message", message}, {"finish_reason", finish}};
    reply["usage"] = ChatUsageOf(turn.usage);
    return {.body = std::move(reply)};
  }

  Response response;
  reply["object"] = "chat.completion.chunk";
  reply["choices"][0] = {{"index", 0}, {"delta", message}, {"finish_reason", nullptr}};
  response.events.push_back(DataEvent(reply));
  reply["choices"][0] = {{"index", 0}, {"delta", Json::object()}, {"finish_reason", finish}};
  response.events.push_back(DataEvent(reply));
  if (Member(Member(body, "stream_options"), "include_usage") == true) {
    reply.update({{"choices", Json::array()}, {"usage", ChatUsageOf(turn.usage)}});
    response.events.push_back(DataEvent(reply));
  }
  response.events.emplace_back("data: [DONE]\n\n");
  return response;
}

}  // namespace

const Wire kChatWire{"/chat/completions", AnswerChat};

}  // namespace cordon::test::model
