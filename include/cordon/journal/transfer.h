#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "cordon/journal/key.h"
#include "cordon/journal/state_directory.h"

// Moving sealed runs between machines. What travels is journals, one after another, and each ends
// at its seal: so one run's export is a journal like any other, and exports can be concatenated.
namespace cordon::journal {

enum class Detail {
  // An abridged journal, signed afresh, with a digest in place of each model turn, tool output and
  // answer.
  kDecisions,
  // The journal's own bytes.
  kWhole,
};

// Refuses a run that is not this state directory's own, sealed and intact.
Status Export(const StateDirectory& state, const Run& run, Detail detail, int out);
// As <directory>/<id>/journal.jsonl, and the public key as <directory>/key.pem.
Status ExportInto(const StateDirectory& state, const Run& run, Detail detail,
                  const Path& directory);

// From a file such as `cordon key` prints.
Result<PublicKey> ReadPublicKey(const Path& file);

// Takes each journal's word for its key. That shows only that it is whole, so the way that it came
// must vouch for the rest.
struct TrustNamedKey {
  explicit TrustNamedKey() = default;
};
using Trust = std::variant<PublicKey, TrustNamedKey>;

// Reads journals to the end of `in`, which may be a pipe, and adds them to the state directory if
// they all verify. Nothing but a journal comes in, and no other run is replaced.
Result<std::vector<Run>> Import(const StateDirectory& state, int in, const Trust& trust);
// The same for each journal of a directory that ExportInto filled.
Result<std::vector<Run>> ImportFrom(const StateDirectory& state, const Path& directory,
                                    const Trust& trust);

// An imported run is there to be read. Its paths, profile and spend are another machine's word, so
// nothing may act on them, and VerifyOwn does not pass it.
bool IsImported(const Run& run);
// The key that an imported run came in under, or else the state directory's own.
Result<std::optional<PublicKey>> KeyOf(const Run& run, const StateDirectory& state);

}  // namespace cordon::journal
