#pragma once

#include <string>
#include <vector>

#include "cordon/base/json.h"

// What the scripted model says, in no provider's words.
namespace cordon::test::model {

struct Call {
  // "namespace.name" where the provider has namespaces.
  std::string name;
  // An object, or a string for a tool that takes free text.
  Json input = Json::object();
};

// Tokens. No kind includes another.
struct Usage {
  int input = 1000;
  int output = 50;
  int cache_read = 0;
  int cache_write = 0;

  int prompt() const { return input + cache_read + cache_write; }
};

struct Turn {
  std::string text;
  std::vector<Call> calls;  // several are parallel
  Usage usage;
  // Any status but 200 is an error reply, with `text` as its message.
  int status = 200;
};

// Each turn answers the results of the calls before it, so a turn with no calls is the last.
struct Conversation {
  // Text in the first request, such as a sub-agent's prompt. The last conversation to match is
  // taken, so the main one comes first and needs none.
  std::string trigger;
  std::vector<Turn> turns;
};

using Script = std::vector<Conversation>;

// [{"trigger": "...", "turns": [{"text": "...", "calls": [{"name": "...", "input": {}}]}]}]
Script ScriptFromJson(const Json& value);

// The id that the model gives a call. It is also how the model finds its place in the script, so a
// repeated request gets the same reply.
std::string CallId(std::size_t conversation, std::size_t turn, std::size_t call = 0);

// A turn, and its place in the script.
struct Cue {
  std::size_t conversation = 0;
  std::size_t index = 0;
  Turn turn;
};

// The turn that answers a request. Past the end of the script it is the text "done".
Cue NextCue(const Script& script, std::string_view request_body);

}  // namespace cordon::test::model
