#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cordon/journal/show.h"
#include "cordon/journal/tree.h"

// A tree of runs as text for a terminal.
namespace cordon::journal {

// What a run is doing. The text is the worker's, and is not escaped.
struct Activity {
  std::string last_action;
  bool asking = false;
  std::uint64_t denials = 0;
  double spend_usd = 0;  // without what is only reserved
};

// Follows a journal that may not exist yet, and reads each record once.
class Watch {
 public:
  explicit Watch(Path journal);
  Watch(Watch&&) noexcept;
  Watch& operator=(Watch&&) noexcept;
  ~Watch();

  const Activity& Read();

 private:
  struct Progress;
  std::unique_ptr<Progress> progress_;
};

using Cells = std::vector<std::string>;

// Lines with no newline, in which cells are escaped and lined up. None is wider than `width`.
std::vector<std::string> AlignColumns(std::span<const Cells> rows, std::size_t width = SIZE_MAX);

// "$0.0123", or nothing for none.
std::string SpendCell(double usd);
// Why a child did not complete, in a few words that are not escaped. Empty if it did.
std::string WhyUnfinished(const Child& child);
// The end of what a child printed, which is not escaped.
std::string OutputTail(const Child& child, std::size_t limit);

// The branches to review, what went wrong, and the totals, in whole lines.
std::string ReviewTable(std::span<const TaskSummary> tasks);

}  // namespace cordon::journal
