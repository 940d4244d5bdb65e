#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cordon/base/names.h"
#include "cordon/journal/key.h"
#include "cordon/journal/records.h"

namespace cordon::journal {

enum class Integrity {
  kSealed,
  // Never sealed, as a guard's journal may be, but signed up to its last record.
  kCheckpointed,
  // Whole so far, but its end is still being written and nothing vouches for it.
  kInProgress,
  kFailed,
};
constexpr auto NamesOf(Integrity) {
  return Names("sealed", "checkpointed", "in_progress", "failed");
}

struct Verification {
  Integrity integrity = Integrity::kFailed;
  // The count of records before the first bad one, or of all.
  Seq records = 0;
  // The digest of the last record, when none is bad.
  std::string head;
  std::optional<Seq> first_bad;
  // One sentence for a person.
  std::string message;
};

// Checks the chain and the signature, in constant memory. With no trusted key, no signature passes.
// `run`, unless empty, is the id that the journal must have. It is an error only if the file cannot
// be read.
Result<Verification> Verify(const Path& journal, const std::optional<PublicKey>& trusted,
                            std::string_view run = {});

// The same for one of this state directory's runs, with its key.
Result<Verification> VerifyOwn(const Run& run, const StateDirectory& state);

Json ToJson(const Verification& verification);

}  // namespace cordon::journal
