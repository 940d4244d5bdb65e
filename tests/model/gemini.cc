// Google's generateContent API.

#include "model/wire.h"

namespace cordon::test::model {
namespace {

// Text comes in two parts, so that a client has to put it together.
Json GeminiPartsOf(const Cue& cue) {
  const Turn& turn = cue.turn;
  Json parts = Json::array();
  if (!turn.text.empty()) parts.push_back({{"text", turn.text.substr(0, 1)}});
  if (turn.text.size() > 1) parts.push_back({{"text", turn.text.substr(1)}});
  for (std::size_t i = 0; i < turn.calls.size(); ++i) {
    parts.push_back({{"functionCall",
                      {{"id", CallId(cue.conversation, cue.index, i)},
                       {"name", turn.calls[i].name},
                       {"args", turn.calls[i].input}}}});
  }
  return parts;
}

Json GeminiReplyOf(const Request& request, const Cue& cue, const Json& parts, bool last) {
  const std::string path = request.target.substr(0, request.target.find(':'));
  Json reply = {{"responseId", fmt::format("reply_{}_{}", cue.conversation, cue.index)},
                {"modelVersion", path.substr(path.rfind('/') + 1)}};
  reply["candidates"][0] = {{"index", 0}, {"content", {{"role", "model"}, {"parts", parts}}}};
  if (!last) return reply;
  const Usage& usage = cue.turn.usage;
  reply["candidates"][0]["finishReason"] = "STOP";
  reply["usageMetadata"] = {{"promptTokenCount", usage.prompt()},
                            {"cachedContentTokenCount", usage.cache_read},
                            {"candidatesTokenCount", usage.output},
                            {"totalTokenCount", usage.prompt() + usage.output}};
  return reply;
}

Response AnswerGemini(const Request& request, const Cue& cue) {
  const Turn& turn = cue.turn;
  if (turn.status != 200) {
    const Json error = {{"code", turn.status}, {"message", turn.text}, {"status", "UNKNOWN"}};
    return {.status = turn.status, .body = {{"error", error}}};
  }
  if (request.target.find(":countTokens") != std::string::npos) {
    return {.body = {{"totalTokens", turn.usage.input}}};
  }
  const Json parts = GeminiPartsOf(cue);
  if (request.target.find(":streamGenerateContent") == std::string::npos) {
    return {.body = GeminiReplyOf(request, cue, parts, /*last=*/true)};
  }
  Response response;
  for (const Json& part : parts) {
    response.events.push_back(
        DataEvent(GeminiReplyOf(request, cue, Json::array({part}), &part == &parts.back())));
  }
  return response;
}

}  // namespace

const Wire kGeminiWire{"/models/", AnswerGemini};

}  // namespace cordon::test::model
