#pragma once

#include <optional>
#include <string>

#include "cordon/journal/records.h"
#include "cordon/journal/state_directory.h"

// The signed end of a journal that has no seal. It is kept beside the journal, since inside it
// would go with whatever a truncation removes.
namespace cordon::journal {

// The last record of a chain.
struct Head {
  Seq seq = 0;
  std::string sha256;
};

struct SignedHead {
  Head head;
  std::string text;
};

Status WriteCheckpoint(const Path& journal, const Head& head, const StateDirectory& state);

void RemoveCheckpoint(const Path& journal);

// Does not check the signature.
std::optional<SignedHead> ReadCheckpoint(const Path& journal);

}  // namespace cordon::journal
