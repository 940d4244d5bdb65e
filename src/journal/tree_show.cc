#include "cordon/journal/tree_show.h"

#include <unistd.h>

#include <algorithm>

#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "fields.h"
#include "tail.h"
#include "tree_words.h"
#include "words.h"

namespace cordon::journal {
namespace {

constexpr std::size_t kWhySize = 300;

// No character takes more columns than bytes.
std::string FitToWidth(std::string line, std::size_t width) {
  constexpr std::size_t kEllipsis = 3;
  if (line.size() <= width) return line;
  return width <= kEllipsis ? std::string(width, '.') : Abbreviate(line, width - kEllipsis);
}

std::string WorkCell(const TaskSummary& task) {
  if (!task.tip.empty() && task.tip != task.base) {
    return fmt::format("{:.8}..{:.8}", task.base, task.tip);
  }
  const std::optional<ChildEnd>& end = task.latest.end;
  return end && end->changed_files > 0 ? "uncommitted" : "none";
}

std::string NoteOn(const TaskSummary& task) {
  const Child& child = task.latest;
  if (!child.end) return {};
  const bool refused = child.end->rescued;
  const bool recorded = !child.end->head.empty() && (refused || !child.completed());
  return Clauses(
      {WhyUnfinished(child), refused ? "some of its work did not land" : "",
       WorkCell(task) == "uncommitted" ? "its changes are in " + child.end->worktree : "",
       recorded ? fmt::format("see `cordon explain {}`", child.run.id) : ""});
}

}  // namespace

std::vector<std::string> AlignColumns(std::span<const Cells> rows, std::size_t width) {
  std::vector<std::size_t> widths;
  for (const Cells& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], Printable(row[i]).size());
    }
  }
  std::vector<std::string> lines;
  for (const Cells& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += fmt::format("{:<{}}  ", Printable(row[i]), widths[i]);
    }
    line.erase(line.find_last_not_of(' ') + 1);
    lines.push_back(FitToWidth(std::move(line), width));
  }
  return lines;
}

std::string SpendCell(double usd) {
  return usd > 0 ? Dollars(usd) : "";
}

std::string OutputTail(const Child& child, std::size_t limit) {
  const Result<Fd> file = Open(child.output, O_RDONLY);
  const off_t size = file ? ::lseek(file->get(), 0, SEEK_END) : 0;
  if (size <= 0) return {};
  std::string tail(std::min<std::size_t>(size, limit), '\0');
  tail.resize(ReadAt(file->get(), tail, size - tail.size()).value_or(0));
  return tail;
}

std::string WhyUnfinished(const Child& child) {
  if (!child.end || child.completed()) return {};
  const auto& [outcome, exit_code, cause] = child.end->ending;
  if (!cause.detail.empty()) return Abbreviate(cause.detail, kWhySize);
  const std::string tail(Trim(OutputTail(child, kWhySize)));
  return Clauses({exit_code ? fmt::format("exit status {}", *exit_code) : "",
                  tail.substr(tail.rfind('\n') + 1)},
                 ": ");
}

Cells ReviewRow(const TaskSummary& task) {
  const Child& child = task.latest;
  if (child.run.id.empty()) return {child.task, "not started"};
  if (!child.end) return {child.task, "running", child.branch, "", "", "", ""};
  const ChildEnd& end = *child.end;
  return {child.task,
          std::string(Name(end.ending.outcome)),
          end.branch.empty() ? child.branch : end.branch,
          WorkCell(task),
          std::to_string(task.denials),
          SpendCell(task.spend_usd),
          FormatDuration(task.elapsed)};
}

std::string TallySentence(std::span<const TaskSummary> tasks) {
  double spend = 0;
  for (const TaskSummary& task : tasks) spend += task.spend_usd;
  return fmt::format("{} of {} completed{}.",
                     std::ranges::count_if(tasks, &Child::completed, &TaskSummary::latest),
                     Counted(tasks.size(), "task"), spend > 0 ? ", for " + Dollars(spend) : "");
}

std::string ReviewTable(std::span<const TaskSummary> tasks) {
  std::vector<Cells> rows = {{"TASK", "OUTCOME", "BRANCH", "COMMITS", "DENIED", "SPEND", "TIME"}};
  std::string notes;
  for (const TaskSummary& task : tasks) {
    rows.push_back(ReviewRow(task));
    if (const std::string note = NoteOn(task); !note.empty()) {
      notes += Printable(task.latest.task + ": " + note) + '\n';
    }
  }
  return fmt::format("{}\n\n{}{}\n", Join(AlignColumns(rows), "\n"), notes, TallySentence(tasks));
}

Result<std::string> ExplainTree(const Path& journal, Color color) {
  const Tree tree = CORDON_TRY(ReadTree(journal));
  if (tree.children.empty()) return "";
  std::string text = "\n" + ReviewTable(Summarize(tree.children));
  for (const Child& child : tree.children) {
    const std::optional<ChildEnd>& end = child.end;
    if (child.completed() && !end->rescued && CountOf(end->totals, "denials") == 0) continue;
    if (const Result<RunDigest> digest = DigestRun(child.run.journal())) {
      text += fmt::format("\nTask {}\n{}", Printable(child.task), Summary(*digest, color));
    }
  }
  return text;
}

}  // namespace cordon::journal
