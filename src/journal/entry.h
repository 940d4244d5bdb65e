#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cordon/journal/records.h"

// One record at a glance. The text is as the worker wrote it: whoever shows it must escape it.
namespace cordon::journal {

enum class Tone { kPlain, kQuiet, kGood, kNotice, kBad };
constexpr auto NamesOf(Tone) {
  return Names("plain", "quiet", "good", "notice", "bad");
}

struct Entry {
  Tone tone = Tone::kPlain;
  std::string label;
  std::string subject;
  std::string note;
};

Entry EntryOf(const Json& record);
// The members that EntryOf has no use for in a record of this type.
std::span<const std::string_view> BeyondAGlance(std::string_view type);

// What a decision or an ask is about, as in "Bash: npm publish".
std::string Subject(const Json& record);
// What a run was asked to do: its prompt, or else its command.
std::string Task(const Json& run_started);

policy::Opinion DecidingOpinion(const Json& record);
Tone ToneOfOutcome(std::string_view outcome);
Tone ToneOfControl(std::string_view state);

}  // namespace cordon::journal
