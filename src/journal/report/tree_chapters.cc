#include "cordon/base/text.h"
#include "fields.h"
#include "report/page.h"
#include "tree_words.h"
#include "words.h"

namespace cordon::journal {
namespace {

Chapter TasksChapter(const std::vector<TaskSummary>& tasks) {
  Chapter chapter{.title = "Tasks", .lead = TallySentence(tasks)};
  chapter.table.columns = {"Task", "Outcome", "Branch", "Commits", "Denied", "Spend", "Time"};
  for (const TaskSummary& task : tasks) {
    Cells cells = ReviewRow(task);
    chapter.table.rows.push_back({ToneOfOutcome(cells.at(1)), std::move(cells)});
  }
  return chapter;
}

Chapter AttemptChapter(const Child& child) {
  Chapter chapter{.title = "Task " + child.task};
  const Result<RunDigest> digest = DigestRun(child.run.journal());
  if (!digest) {
    chapter.lead = Clauses({"It has no journal", WhyUnfinished(child)}, ": ");
    return chapter;
  }
  chapter.lead = EndingSentence(*digest);
  chapter.facts.Add("Run", child.run.id);
  chapter.facts.Add("Profile", child.profile);
  chapter.facts.Add("Asked", Excerpt(Task(digest->started)));
  chapter.facts.Add(SummaryFacts(*digest));
  chapter.facts.Add("Final answer", Excerpt(digest->answer));
  return chapter;
}

Facts TreeFigures(const Tree& tree, std::size_t tasks) {
  const auto sum = [&](std::string_view key) {
    std::uint64_t count = 0;
    for (const Child& child : tree.children) {
      count += child.end ? CountOf(child.end->totals, key) : 0;
    }
    return std::to_string(count);
  };
  double spend = 0;
  for (const Child& child : tree.children) spend += child.end ? child.end->spend_usd : 0;
  Facts figures;
  figures.Add("Tasks", std::to_string(tasks));
  figures.Add("Tool calls", sum("tool_calls"));
  figures.Add("Denials", sum("denials"));
  figures.Add("Auto-accepted", sum("auto_accepts"));
  figures.Add("Spend", Dollars(spend));
  return figures;
}

}  // namespace

Status AddTree(const Path& journal, Page& page) {
  const Tree tree = CORDON_TRY(ReadTree(journal));
  if (tree.children.empty()) return {};
  const std::vector<TaskSummary> tasks = Summarize(tree.children);
  page.figures = TreeFigures(tree, tasks.size());
  page.chapters.insert(page.chapters.begin(), TasksChapter(tasks));
  for (const Child& child : tree.children) page.chapters.push_back(AttemptChapter(child));
  return {};
}

}  // namespace cordon::journal
