#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "cordon/journal/digest.h"

// The phrases that the log, the summary, explanations and reports share.
namespace cordon::journal {

// Joins those that are not empty.
std::string Clauses(std::initializer_list<std::string> clauses, std::string_view separator = "; ");
// "1 denial", "2 denials".
std::string Counted(std::uint64_t count, std::string_view noun);
std::string Dollars(double amount);
// "08:29:14", in UTC.
std::string TimeOfDay(const Json& record);
// Empty unless both records have a time.
std::string TimeBetween(const Json& earlier, const Json& later);

std::string PersonPhrase(const Json& person);
// "rule no-publish (ci.toml:12)", "engine opa".
std::string SpeakerPhrase(const policy::Opinion& opinion);
std::string BranchPhrase(const Json& landed);
std::string SpendPhrase(const RunDigest& digest);
// "The worker finished, after 2 denials."
std::string EndingSentence(const RunDigest& digest);

}  // namespace cordon::journal
