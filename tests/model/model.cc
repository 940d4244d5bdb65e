#include "model/model.h"

#include <algorithm>

namespace cordon::test::model {

void ScriptedModel::Follow(Script script, Observer observer) {
  const std::scoped_lock lock(mutex_);
  script_ = std::move(script);
  observer_ = std::move(observer);
}

std::string ScriptedModel::url() const {
  return fmt::format("http://127.0.0.1:{}", server_.port());
}

std::vector<Request> ScriptedModel::requests() const {
  const std::scoped_lock lock(mutex_);
  return requests_;
}

bool ScriptedModel::Saw(std::string_view text) const {
  const std::string quoted = Dump(text);
  const std::string spelling = quoted.substr(1, quoted.size() - 2);
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(requests_, [&](const Request& request) {
    return request.body.find(spelling) != std::string::npos;
  });
}

Response ScriptedModel::Answer(const Request& request) {
  std::unique_lock lock(mutex_);
  requests_.push_back(request);
  const Cue cue = NextCue(script_, request.body);
  const Observer observer = observer_;
  lock.unlock();

  for (const Wire* wire : {&kMessagesWire, &kResponsesWire, &kChatWire, &kGeminiWire}) {
    if (request.target.find(wire->path) == std::string::npos) continue;
    if (observer) observer(request, cue);
    return wire->answer(request, cue);
  }
  return {.status = 404, .body = {{"error", {{"message", "no such endpoint"}}}}};
}

}  // namespace cordon::test::model
