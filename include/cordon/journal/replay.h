#pragma once

#include <cstdint>
#include <functional>

#include "cordon/base/file.h"
#include "cordon/journal/records.h"
#include "cordon/policy/replay.h"

namespace cordon::journal {

// A `decision` or `tool_result` record that would now get another verdict.
struct ChangedVerdict {
  const Json* record = nullptr;  // its event and its place, but not every member
  policy::Opinion before;
  policy::Opinion after;
};

// Decides a journal's events again, under `trial` or else the recorded profile, and looks at
// nothing but the journal. Returns how many decisions there were.
Result<std::uint64_t> ReplayJournal(const Path& path, const profile::Profile* trial,
                                    const std::function<void(const ChangedVerdict&)>& report);

}  // namespace cordon::journal
