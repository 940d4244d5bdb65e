#pragma once

#include <string>

#include "cordon/journal/show.h"

namespace cordon::journal {

// One record and those joined to it. Whatever the journal lacks is null.
struct Explanation {
  Json record;
  // For an ask, a tool result or a model turn: its decision.
  Json decision;
  Json result;
  // How many more times a network decision was applied without being recorded again.
  std::uint64_t repeats = 0;
  // The turn that proposed a call, or that answered a model request.
  Json turn;
  // No turn names the call's id, so this is the last one before it that proposed any call.
  bool turn_inferred = false;
  // What the model was sent in that turn.
  Json request;
};

Result<Explanation> ExplainRecord(const Path& journal, Seq seq);
std::string ToText(const Explanation& explanation, Color color);
Json ToJson(const Explanation& explanation);

// Why the run ended, with the record responsible, and what it ran under.
Result<std::string> ExplainRun(const Path& journal, Color color);

}  // namespace cordon::journal
