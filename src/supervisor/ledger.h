#pragma once

#include <functional>

#include "cordon/journal/records.h"
#include "memory.h"

namespace cordon::supervisor {

// A journal together with the memory that its decisions depend on.
class Ledger {
 public:
  virtual ~Ledger() = default;

  // Runs `step` with nobody else reading the memory or appending, so that the order of records is
  // the order in which the state changed.
  virtual Status Update(const std::function<Status(Memory&)>& step) = 0;

  // Call within a step.
  virtual Result<journal::Seq> Append(const journal::Record& record) = 0;

  // Calls `done` from the event loop once all that has been appended is on disk, or cannot be.
  virtual void WhenDurable(std::function<void(const Status&)> done) = 0;
};

}  // namespace cordon::supervisor
