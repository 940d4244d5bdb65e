#pragma once

#include <functional>
#include <optional>
#include <string>

#include "cordon/base/names.h"
#include "cordon/journal/records.h"
#include "cordon/journal/state_directory.h"

// Finding runs and records.
namespace cordon::journal {

// What stands in for the outcome of a run whose journal has no seal.
enum class Unsealed {
  kRunning,
  kOpen,  // a guarded session, between calls or over
  kDamaged,
};
constexpr auto NamesOf(Unsealed) {
  return Names("running", "open", "damaged");
}

// Every condition that is given must hold.
struct Filter {
  std::string verdict;
  std::string kind;
  std::string outcome;
  std::optional<Time> since;
  std::optional<Time> until;
};

// A run as its first and last records show it. No signature has been checked.
struct Listing {
  Run run;
  Json started;  // without the profile; null when there is no such record
  Json ended;
  std::optional<Unsealed> unsealed;
  std::optional<Time> last_record;

  std::string outcome() const;
};

// Reads the two ends of the journal and nothing between.
Listing ListRun(const Run& run);

// Oldest first. Time is when a run started. A verdict or kind selects the runs with such a
// decision, which alone takes reading a journal.
Status ForEachRun(const StateDirectory& state, const Filter& filter,
                  const std::function<void(const Listing&)>& visit);

Json ToJson(const Listing& listing);
std::string ListingHeading();
std::string ListingLine(const Listing& listing);

struct LogSink {
  std::function<void(const Json& record)> record;
  // For a line that is not a record. Those after it are still read.
  std::function<void(const Error& error)> damage;
  // When set, the run is followed to its end, and this is called before each wait. Following stops
  // if it returns false.
  std::function<bool()> caught_up;
  // Records need hold no more than RecordLine shows, which is quicker.
  bool brief = false;
};

Status StreamLog(const Run& run, const Filter& filter, const LogSink& sink);

}  // namespace cordon::journal
