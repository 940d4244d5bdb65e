#pragma once

#include <string>
#include <vector>

#include "cordon/journal/digest.h"

// What there is to say of a run or a record, as labelled texts that are not yet escaped.
namespace cordon::journal {

struct Fact {
  std::string label;
  std::string text;
};

class Facts {
 public:
  // A fact with no text is left out.
  void Add(std::string label, std::string text);
  void Add(const Facts& more);

  const std::vector<Fact>& list() const { return list_; }

  // For a terminal. Later lines of a text are indented, so none can pass for a label.
  std::string Aligned() const;

 private:
  std::vector<Fact> list_;
};

// How much of one value from the worker is shown. The journal has all of it.
std::string Excerpt(const Json& value);

Facts StartFacts(const Json& run_started);
// How a run ended, what it was denied and what became of its work.
Facts SummaryFacts(const RunDigest& digest);
Facts CauseFacts(const RunDigest& digest);
// Kept refs and files set aside, each with its remedy.
Facts RescueFacts(const Json& landed);
// Why a decision or an ask came out as it did.
Facts DecisionFacts(const Json& record);
Facts ResultFacts(const Json& tool_result);
Facts TurnFacts(const Json& model_turn);

// The prose in a message of any provider's format.
std::string SpokenText(const Json& message);

}  // namespace cordon::journal
