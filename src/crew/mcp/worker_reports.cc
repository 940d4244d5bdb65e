#include "mcp/worker_reports.h"

#include <algorithm>

#include "cordon/base/text.h"
#include "cordon/worktree/task_worktree.h"

namespace cordon::crew {
namespace {

// Clients cut or refuse a result of more than about 25,000 tokens.
constexpr std::size_t kMaxAnswer = 32'000;
constexpr std::size_t kMaxDiffPage = 48'000;
constexpr std::size_t kMaxOutput = 8'000;
constexpr std::size_t kMaxListed = 100;
constexpr std::size_t kMaxListedSize = 200;

std::string Quoted(std::string_view text, std::size_t limit) {
  return Abbreviate(Printable(text, Newlines::kKeep), limit);
}

void AddDigest(const journal::RunDigest& digest, Json& result) {
  result["answer"] = Quoted(digest.answer, kMaxAnswer);
  result["summary"] = Quoted(journal::Summary(digest, journal::Color::kOff), kMaxOutput);
  Json& files = result["changed_files"] = Json::array();
  for (const Json& file : Member(digest.landed, "changed_files")) {
    if (files.size() == kMaxListed) break;
    files.push_back(Abbreviate(Printable(file.get<std::string>()), kMaxListedSize));
  }
}

}  // namespace

Json StatusOf(const journal::Child& child, journal::Watch& watch) {
  Json status = {{"worker", child.task}, {"run", child.run.id}, {"branch", child.branch}};
  if (!child.end) {
    const journal::Activity& now = watch.Read();
    status.update({{"state", now.asking ? "asking" : "running"},
                   {"last_action", Printable(now.last_action)},
                   {"denials", now.denials},
                   {"spend_usd", now.spend_usd}});
    return status;
  }
  const journal::ChildEnd& end = *child.end;
  status.update({{"state", Name(end.ending.outcome)},
                 {"cause", Name(end.ending.cause.code)},
                 {"denials", IntegerMember(end.totals, "denials").value_or(0)},
                 {"spend_usd", end.spend_usd}});
  if (!end.branch.empty()) status["branch"] = Printable(end.branch);
  return status;
}

Json ResultOf(const journal::Child& child, journal::Watch& watch) {
  Json result = StatusOf(child, watch);
  if (!child.end) return result;
  const journal::ChildEnd& end = *child.end;
  result.update({{"exit_code", end.ending.exit_code ? Json(*end.ending.exit_code) : Json()},
                 {"detail", Printable(journal::WhyUnfinished(child))},
                 {"worktree", end.worktree},
                 {"base", end.commit_before},
                 {"commit", end.commit_after},
                 {"changed_count", end.changed_files},
                 {"output", Printable(journal::OutputTail(child, kMaxOutput), Newlines::kKeep)}});
  if (const auto digest = journal::DigestRun(child.run.journal())) AddDigest(*digest, result);
  return result;
}

Result<Json> DiffOf(const journal::Child& child, const Json& arguments,
                    const Environment& environment) {
  // Until the sweep, git must not look at the worktree.
  if (!child.end) return Fail("{} is still running; wait for it, or stop it", child.task);
  if (child.end->head.empty()) {
    return Fail("{} never ran: {}", child.task, journal::WhyUnfinished(child));
  }
  const std::string diff = Printable(
      CORDON_TRY(worktree::DiffSince(
          child.end->worktree, child.end->commit_before,
          child.end->commit_after.empty() ? child.end->commit_before : child.end->commit_after,
          Member(arguments, "stat") == true ? worktree::DiffForm::kStat
                                            : worktree::DiffForm::kPatch,
          std::string(StringMember(arguments, "path")), environment)),
      Newlines::kKeep);

  const std::size_t offset =
      std::min<std::size_t>(IntegerMember(arguments, "offset").value_or(0), diff.size());
  std::string_view page = std::string_view(diff).substr(offset, kMaxDiffPage);
  Json result = {{"worker", child.task}};
  if (offset + page.size() < diff.size()) {
    if (const std::size_t last = page.rfind('\n'); last != std::string_view::npos) {
      page = page.substr(0, last + 1);
    }
    result["next_offset"] = offset + page.size();
  }
  result["diff"] = page;
  return result;
}

}  // namespace cordon::crew
