#include "model/script.h"

#include <sstream>

#include <fmt/format.h>

namespace cordon::test::model {
namespace {

constexpr std::string_view kIdPrefix = "call_scripted_";

Turn TurnFromJson(const Json& value) {
  Turn turn{.text = value.value("text", ""), .status = value.value("status", 200)};
  for (const Json& call : Member(value, "calls")) {
    turn.calls.push_back({.name = call.at("name"), .input = call.at("input")});
  }
  return turn;
}

}  // namespace

Script ScriptFromJson(const Json& value) {
  Script script;
  for (const Json& entry : value) {
    Conversation conversation{.trigger = entry.value("trigger", "")};
    for (const Json& turn : entry.at("turns")) conversation.turns.push_back(TurnFromJson(turn));
    script.push_back(std::move(conversation));
  }
  return script;
}

std::string CallId(std::size_t conversation, std::size_t turn, std::size_t call) {
  return fmt::format("{}{}_{}_{}", kIdPrefix, conversation, turn, call);
}

Cue NextCue(const Script& script, std::string_view request_body) {
  Cue cue{.turn = {.text = "done"}};
  for (std::size_t i = 0; i < script.size(); ++i) {
    if (request_body.find(script[i].trigger) != std::string_view::npos) cue.conversation = i;
  }
  // Ids are looked for as whole JSON strings, since text can quote an earlier one.
  const std::string opening = fmt::format("\"{}", kIdPrefix);
  if (const std::size_t at = request_body.rfind(opening); at != std::string_view::npos) {
    std::istringstream id(std::string(request_body.substr(at + opening.size(), 32)));
    char separator = 0;
    id >> cue.conversation >> separator >> cue.index;
    ++cue.index;
  }
  if (cue.conversation < script.size() && cue.index < script[cue.conversation].turns.size()) {
    cue.turn = script[cue.conversation].turns[cue.index];
  }
  return cue;
}

}  // namespace cordon::test::model
