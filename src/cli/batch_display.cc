#include "batch_display.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "cordon/base/log.h"
#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "output.h"

namespace cordon::cli {
namespace {

// In order of their claim to a place on a short screen.
enum class Standing { kRunning, kUnfinished, kWaiting, kCompleted };

Standing StandingOf(const journal::TaskSummary& task) {
  const journal::Child& child = task.latest;
  if (child.run.id.empty()) return Standing::kWaiting;
  if (!child.end) return Standing::kRunning;
  return child.completed() ? Standing::kCompleted : Standing::kUnfinished;
}

// At most `room` of them, in the order of the file.
std::vector<const journal::TaskSummary*> TasksToShow(crew::Tasks tasks, std::size_t room) {
  std::vector<const journal::TaskSummary*> shown;
  for (const journal::TaskSummary& task : tasks) shown.push_back(&task);
  std::ranges::stable_sort(shown, {}, [](const auto* task) { return StandingOf(*task); });
  shown.resize(std::min(shown.size(), room));
  std::ranges::sort(shown);
  return shown;
}

winsize ScreenSize() {
  winsize size{};
  const bool known =
      ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row * size.ws_col > 0;
  return known ? size : winsize{.ws_row = 24, .ws_col = 80};
}

}  // namespace

BatchDisplay::BatchDisplay(bool json, const Environment& environment)
    : json_(json), live_(::isatty(STDERR_FILENO) != 0 && Lookup(environment, "TERM") != "dumb") {}

void BatchDisplay::Began(const journal::Run& batch, crew::Tasks tasks) {
  const auto done = std::ranges::count(tasks, Standing::kCompleted, StandingOf);
  log::Info("batch {}: {} to run{}", batch.id, std::ssize(tasks) - done,
            done > 0 ? fmt::format(", {} completed earlier", done) : "");
  for (const journal::TaskSummary& task : tasks) {
    if (task.latest.completed()) PrintResult(task);
  }
}

void BatchDisplay::Started(const journal::TaskSummary& task) {
  const journal::Child& child = task.latest;
  if (live_) {
    running_.emplace(child.task, Running{Clock::now(), journal::Watch(child.run.journal())});
  } else {
    log::Info("{}: started as run {}", child.task, child.run.id);
  }
}

void BatchDisplay::Ended(const journal::TaskSummary& task) {
  const journal::Child& child = task.latest;
  running_.erase(child.task);
  PrintResult(task);
  if (live_) return;
  const std::string why = Printable(journal::WhyUnfinished(child));
  log::Info("{}: {} after {}{}{}", child.task, Name(child.end->ending.outcome),
            FormatDuration(child.end->elapsed), why.empty() ? "" : ": ", why);
}

void BatchDisplay::Say(const std::string& message) {
  Erase();
  log::Info("{}", Printable(message));
}

journal::Cells BatchDisplay::RowOf(const journal::TaskSummary& task, std::size_t width) {
  const journal::Child& child = task.latest;
  std::string name = Abbreviate(child.task, std::max<std::size_t>(width / 4, 8));
  if (child.end) {
    return {std::move(name),
            std::string(Name(child.end->ending.outcome)),
            std::to_string(task.denials),
            journal::SpendCell(task.spend_usd),
            FormatDuration(task.elapsed),
            journal::WhyUnfinished(child)};
  }
  const auto running = running_.find(child.task);
  if (running == running_.end()) return {std::move(name), "waiting"};
  const journal::Activity& now = running->second.watch.Read();
  const auto elapsed = Clock::now() - running->second.since + task.elapsed;
  return {std::move(name),
          now.asking ? "asking" : "running",
          std::to_string(task.denials + now.denials),
          journal::SpendCell(task.spend_usd + now.spend_usd),
          FormatDuration(std::chrono::ceil<std::chrono::seconds>(elapsed)),
          now.last_action};
}

std::string BatchDisplay::Footer(crew::Tasks tasks) {
  double spend = 0;
  for (const journal::TaskSummary& task : tasks) spend += task.spend_usd;
  for (auto& [name, running] : running_) spend += running.watch.Read().spend_usd;
  const auto count = [&](Standing one) { return std::ranges::count(tasks, one, StandingOf); };
  return fmt::format("{}/{} completed, {} not, {} running, {} waiting  {}",
                     count(Standing::kCompleted), tasks.size(), count(Standing::kUnfinished),
                     count(Standing::kRunning), count(Standing::kWaiting),
                     journal::SpendCell(spend));
}

// The table is redrawn by moving up over it, so it must neither wrap nor scroll.
void BatchDisplay::Tick(crew::Tasks tasks) {
  constexpr Duration kShortestFrame(100);
  constexpr std::size_t kOtherLines = 3;  // the heading, the footer and the cursor's
  if (!live_ || Clock::now() - drawn_at_ < kShortestFrame) return;
  drawn_at_ = Clock::now();
  const winsize screen = ScreenSize();
  const std::size_t width = screen.ws_col - 1U;

  std::vector<journal::Cells> rows;
  if (screen.ws_row > kOtherLines) {
    rows.push_back({"TASK", "STATE", "DENIED", "SPEND", "TIME", "LAST ACTION"});
    for (const auto* task : TasksToShow(tasks, screen.ws_row - kOtherLines)) {
      rows.push_back(RowOf(*task, width));
    }
  }
  std::vector<std::string> lines = journal::AlignColumns(rows, width);
  lines.push_back(Footer(tasks).substr(0, width));
  const std::string up = lines_drawn_ > 0 ? fmt::format("\x1b[{}A", lines_drawn_) : "";
  PrintDiagnostic(fmt::format("{}\r\x1b[K{}\n\x1b[J", up, Join(lines, "\n\x1b[K")));
  lines_drawn_ = lines.size();
}

void BatchDisplay::Finish(crew::Tasks tasks) {
  Erase();
  for (const journal::TaskSummary& task : tasks) {
    if (StandingOf(task) == Standing::kWaiting) PrintResult(task);
  }
  (json_ ? PrintDiagnostic : Print)(journal::ReviewTable(tasks));
}

void BatchDisplay::PrintResult(const journal::TaskSummary& task) {
  if (!json_) return;
  if (::isatty(STDOUT_FILENO) != 0) Erase();
  PrintJsonLine(ToJson(task));
  std::fflush(stdout);
}

void BatchDisplay::Erase() {
  if (lines_drawn_ > 0) PrintDiagnostic(fmt::format("\x1b[{}A\r\x1b[J", lines_drawn_));
  lines_drawn_ = 0;
}

}  // namespace cordon::cli
