#include "cordon/journal/tree.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "cordon/base/sha256.h"
#include "cordon/journal/digest.h"
#include "cordon/journal/reader.h"
#include "cordon/journal/show.h"
#include "fields.h"
#include "tail.h"

namespace cordon::journal {
namespace {

// A journal may come from anywhere, so the ids in it must not lead out of its neighbourhood.
Result<Run> RunBeside(const Path& journal, std::string id) {
  if (id.empty() || id.starts_with('.') || id.find('/') != std::string::npos) {
    return Fail("{} names a run \"{}\", which is no id", journal, id);
  }
  Path directory = std::filesystem::absolute(journal).lexically_normal().parent_path();
  directory.replace_filename(id);
  return Run{std::move(id), std::move(directory)};
}

Result<ChildEnd> ChildEndFrom(const Json& record) {
  Ending ending = CORDON_TRY(EndingFromJson(record));
  return ChildEnd{.ending = std::move(ending),
                  .head = TextOf(record, "head"),
                  .totals = Member(record, "totals"),
                  .spend_usd = NumberOf(record, "spend_usd"),
                  .unmeasured_usd = NumberOf(record, "unmeasured_usd"),
                  .elapsed = Duration(CountOf(record, "elapsed_ms")),
                  .worktree = TextOf(record, "worktree"),
                  .branch = TextOf(record, "branch"),
                  .commit_before = TextOf(record, "commit_before"),
                  .commit_after = TextOf(record, "commit_after"),
                  .changed_files = CountOf(record, "changed"),
                  .rescued = FlagOf(record, "rescued")};
}

struct Generation {
  std::vector<Child> children;
  std::optional<Link> continues;
};

Result<Generation> ReadGeneration(const Path& journal) {
  Generation generation;
  Reader reader = CORDON_TRY(Reader::Open(journal));
  const Json started = reader.NextRecord().value_or(std::nullopt).value_or(Json());
  if (!IsParent(started)) return generation;
  if (const Json& link = Member(started, "continues"); link.is_object()) {
    generation.continues = {CORDON_TRY(RunBeside(journal, TextOf(link, "run"))),
                            TextOf(link, "head")};
  }
  const Run parent{TextOf(started, "run"), journal.parent_path()};
  std::map<std::string, std::size_t> places;
  while (const auto line = CORDON_TRY(reader.NextLine())) {
    // A damaged line is for Verify to report.
    const Json record = reader.Parse(*line).value_or(Json());
    const std::string_view type = StringMember(record, "type");
    const std::string id = TextOf(record, "child");
    if (type == "child_started") {
      places[id] = generation.children.size();
      generation.children.push_back({.run = CORDON_TRY(RunBeside(journal, id)),
                                     .task = TextOf(record, "task"),
                                     .branch = TextOf(record, "branch"),
                                     .profile = TextOf(record, "profile_name"),
                                     .work_sha256 = TextOf(record, "work_sha256"),
                                     .output = OutputOf(parent, TextOf(record, "task"))});
    } else if (type == "child_ended" && places.contains(id)) {
      generation.children[places[id]].end = CORDON_TRY(ChildEndFrom(record));
    }
  }
  return generation;
}

}  // namespace

bool IsParent(const Json& run_started) {
  const std::string_view verb = StringMember(run_started, "verb");
  return verb == "batch" || verb == "mcp";
}

Path OutputOf(const Run& parent, std::string_view task) {
  return parent.directory / "output" / fmt::format("{}.log", task);
}

Result<std::string> HeadOf(const Path& journal) {
  const Fd file = CORDON_TRY(Open(journal, O_RDONLY));
  return Sha256Hex(CORDON_TRY(ReadTail(file.get())).last_line);
}

Record ToRecord(const Child& child) {
  Json fields = {{"child", child.run.id}, {"task", child.task}, {"branch", child.branch}};
  if (!child.end) {
    fields.update({{"profile_name", child.profile}, {"work_sha256", child.work_sha256}});
    return {"child_started", std::move(fields)};
  }
  const ChildEnd& end = *child.end;
  fields.update(ToJson(end.ending));
  fields.update({{"head", end.head.empty() ? Json() : Json(end.head)},
                 {"totals", end.totals},
                 {"spend_usd", end.spend_usd},
                 {"unmeasured_usd", end.unmeasured_usd},
                 {"elapsed_ms", end.elapsed.count()},
                 {"worktree", end.worktree},
                 {"branch", end.branch},
                 {"commit_before", end.commit_before},
                 {"commit_after", end.commit_after},
                 {"changed", end.changed_files},
                 {"rescued", end.rescued}});
  return {"child_ended", std::move(fields)};
}

Result<ChildEnd> ReadChildEnd(const Run& child) {
  const RunDigest digest = CORDON_TRY(DigestRun(child.journal()));
  if (digest.ended.is_null()) return Fail("the journal of run {} has no seal", child.id);
  ChildEnd end = CORDON_TRY(ChildEndFrom(digest.ended));
  end.head = CORDON_TRY(HeadOf(child.journal()));
  const std::optional<Time> from = ParseTime(StringMember(digest.started, "time"));
  const std::optional<Time> to = ParseTime(StringMember(digest.ended, "time"));
  if (from && to && *to > *from) end.elapsed = std::chrono::round<Duration>(*to - *from);
  const Json& landed = digest.landed;
  end.worktree = TextOf(digest.started, "worktree");
  end.branch = TextOf(landed, "branch");
  end.commit_before = TextOf(digest.started, "commit");
  end.commit_after = TextOf(landed, "commit_after");
  end.changed_files = ListOf(landed, "changed_files").size();
  end.rescued = !ListOf(landed, "set_aside").empty() || !StringMember(landed, "error").empty() ||
                std::ranges::any_of(ListOf(landed, "kept"), [](const Json& kept) {
                  // Those hold what was there at launch, and are no refusals.
                  return !StringMember(kept, "ref").ends_with("/before");
                });
  return end;
}

Result<std::vector<Child>> ReadChildren(const Path& journal) {
  return CORDON_TRY(ReadGeneration(journal)).children;
}

Result<Tree> ReadTree(const Path& journal) {
  Tree tree;
  std::set<std::string> seen;
  for (Generation generation = CORDON_TRY(ReadGeneration(journal));;) {
    std::move(generation.children.rbegin(), generation.children.rend(),
              std::back_inserter(tree.children));
    if (!generation.continues || !seen.insert(generation.continues->run.id).second) break;
    const Link& link = tree.earlier.emplace_back(*generation.continues);
    generation = CORDON_TRY(ReadGeneration(link.run.journal()));
  }
  std::ranges::reverse(tree.earlier);
  std::ranges::reverse(tree.children);
  return tree;
}

void TaskSummary::Add(const Child& attempt) {
  latest = attempt;
  if (!attempt.end) return;
  const ChildEnd& end = *attempt.end;
  ++attempts;
  denials += CountOf(end.totals, "denials");
  spend_usd += end.spend_usd;
  elapsed += end.elapsed;
  // If the branch was moved or deleted between attempts, what the earlier ones did is not in range.
  if (!end.commit_before.empty() && end.commit_before != tip) base = end.commit_before;
  if (!end.commit_after.empty()) tip = end.commit_after;
}

std::vector<TaskSummary> Summarize(const std::vector<Child>& children) {
  std::vector<TaskSummary> tasks;
  std::map<std::string_view, std::size_t> places;
  for (const Child& child : children) {
    const auto [place, first] = places.emplace(child.task, tasks.size());
    (first ? tasks.emplace_back() : tasks[place->second]).Add(child);
  }
  return tasks;
}

Json ToJson(const TaskSummary& task) {
  const Child& child = task.latest;
  Json result = {{"run", nullptr}, {"outcome", child.run.id.empty() ? "not_started" : "running"}};
  if (child.end) {
    const Result<RunDigest> digest = DigestRun(child.run.journal());
    result.update(digest ? ResultJson(*digest) : ToJson(child.end->ending));
    result["worktree"] = child.end->worktree;
  }
  result.emplace("branch", child.branch);
  result.update({{"task", child.task},
                 {"attempts", task.attempts},
                 {"base", task.base},
                 {"commit", task.tip},
                 {"output", child.output.native()}});
  return result;
}

}  // namespace cordon::journal
