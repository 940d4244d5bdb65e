#pragma once

#include <chrono>
#include <map>
#include <string>

#include "cordon/crew/batch.h"
#include "cordon/journal/tree_show.h"

namespace cordon::cli {

// Shows a batch on standard error: as a live table on a terminal, and elsewhere as a line an event.
// With `json`, it also prints each task's result on standard output.
class BatchDisplay : public crew::BatchObserver {
 public:
  BatchDisplay(bool json, const Environment& environment);

  void Began(const journal::Run& batch, crew::Tasks tasks) override;
  void Started(const journal::TaskSummary& task) override;
  void Ended(const journal::TaskSummary& task) override;
  void Say(const std::string& message) override;
  void Tick(crew::Tasks tasks) override;

  // Ends with the branches to review.
  void Finish(crew::Tasks tasks);

 private:
  using Clock = std::chrono::steady_clock;
  struct Running {
    Clock::time_point since;
    journal::Watch watch;
  };

  journal::Cells RowOf(const journal::TaskSummary& task, std::size_t width);
  std::string Footer(crew::Tasks tasks);
  void PrintResult(const journal::TaskSummary& task);
  void Erase();

  bool json_;
  bool live_;
  std::map<std::string, Running> running_;
  std::size_t lines_drawn_ = 0;
  Clock::time_point drawn_at_;
};

}  // namespace cordon::cli
