// Cordon's own files: profiles, batches and journals.
#include <algorithm>

#include "cordon/base/text.h"
#include "cordon/journal/explain.h"
#include "cordon/journal/query.h"
#include "cordon/journal/reader.h"
#include "cordon/journal/replay.h"
#include "cordon/journal/report.h"
#include "cordon/journal/transfer.h"
#include "cordon/journal/tree.h"
#include "cordon/journal/writer.h"
#include "cordon/policy/policy.h"
#include "cordon/profile/batch.h"
#include "cordon/profile/format.h"
#include "fuzz/targets/targets.h"
#include "journal/line.h"
#include "profile/document.h"
#include "support/files.h"
#include "worktree/refs.h"

namespace cordon::fuzz {

namespace {

Path PathOf(const Fd& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

std::string LogOf(const journal::Run& run, bool brief) {
  std::string log;
  const auto show = [&](const Json& record) {
    log += journal::RecordLine(record, journal::Color::kOff);
  };
  test::Must(
      journal::StreamLog(run, {}, {.record = show, .damage = [](const Error&) {}, .brief = brief}));
  return log;
}

// No mutation could mend a chain and a signature, so the lines are written afresh.
journal::Run SealedRunOf(std::string_view lines, const journal::StateDirectory& state) {
  const journal::LiveRun live = state.Begin(state.NameRun()).value();
  journal::Writer writer = journal::Writer::Create(live.run).value();
  for (const std::string_view line : Split(lines, '\n')) {
    const Json fields = ParseJson(line).value_or(Json());
    const std::string type = std::string(StringMember(fields, "type"));
    const bool named = std::ranges::all_of(type, [](char c) { return c >= '_' && c <= 'z'; });
    if (named && !type.empty() && type != "run_ended") writer.Append({type, fields}).value();
  }
  writer.Seal({}, state).value();
  state.Retire(live);
  return live.run;
}

}  // namespace

// It stops short of `extends`, which would have it read this machine's files.
void ProfileText(std::string_view input) {
  Result<profile::Document> document = profile::ParseToml(input, "input");
  if (!document) return;
  profile::Document twice = *document;
  std::ignore = profile::Merge(twice, *document);
  const Result<profile::Profile> loaded = profile::FromResolved(document->value);
  if (!loaded) return;
  Require(profile::ParseToml(profile::FormatToml(document->value), "shown").value().value ==
              document->value,
          "a profile is shown as it was read");
  const auto compiled = policy::Policy::Compile(*loaded, {.root = "/w", .home = "/h"});
  if (!compiled) return;
  const policy::Call call{
      .tool = "Bash", .action = Action::kShell, .command_lines = {"git push $HOW >a/b"}};
  compiled->Decide(policy::Examine(call, compiled->scope(), nullptr), Json::object());
}

void BatchText(std::string_view input) {
  // A prompt's file would be one of this machine's.
  const Result<profile::Document> document = profile::ParseToml(input, "input");
  if (!document || Dump(document->value).find("prompt_file") != std::string::npos) return;
  const Result<profile::Batch> batch = profile::LoadBatch(PathOf(MemoryFile(input).value()));
  if (!batch) return;
  Require(batch->spend_usd.value_or(0) >= 0, "a ceiling is an amount");
  for (const profile::BatchTask& task : batch->tasks) {
    Require(worktree::IsRefName("refs/heads/" + profile::BranchOfTask(task.name)),
            "a task's name can end a branch's");
    Require(task.prompt.empty() != task.command.empty(), "a task has a prompt or a command");
  }
}

void JournalText(std::string_view input) {
  const std::string_view first = FirstLine(input).first;
  if (const Result<Json> record = journal::ParseRecord(first)) {
    Require(Dump(*record) == Dump(Json::parse(first)), "another library reads the same record");
  }
  const Fd file = MemoryFile(input).value();
  const Path path = PathOf(file);
  const journal::Verification verification = journal::Verify(path, std::nullopt).value();
  Require(verification.integrity != journal::Integrity::kSealed, "no signature passes with no key");

  constexpr auto kPlain = journal::Color::kOff;
  journal::Seq seq = 0;
  std::ignore = journal::ForEachRecord(path, [&](const Json& record) -> Status {
    RequireInert(journal::RecordLine(record, kPlain));
    // Each explanation reads the whole journal, so one will do.
    if (++seq != input.size() % 8) return {};
    RequireInert(journal::ToText(CORDON_TRY(journal::ExplainRecord(path, seq)), kPlain));
    return {};
  });
  if (const auto digest = journal::DigestRun(path)) {
    RequireInert(journal::Summary(*digest, kPlain));
    journal::ResultJson(*digest);
  }
  RequireInert(journal::ExplainRun(path, kPlain).value_or(""));
  const std::string page =
      journal::RenderReport(path, verification, journal::ReportFormat::kHtml).value_or("");
  Require(page.find("<script") == std::string::npos, "a record cannot put a script in a page");
  std::ignore = journal::RenderReport(path, verification, journal::ReportFormat::kMarkdown);
  std::ignore = journal::ReplayJournal(path, nullptr, [](const journal::ChangedVerdict&) {});
}

void TransferredJournal(std::string_view input) {
  const test::TempDirectory scratch;
  const auto state_at = [&](const char* name) {
    return journal::StateDirectory::Locate({{"CORDON_STATE_DIR", scratch / name}}).value();
  };
  const journal::StateDirectory sender = state_at("sender");
  const journal::StateDirectory receiver = state_at("receiver");
  const journal::Run run = SealedRunOf(input, sender);
  const journal::PublicKey key = journal::OwnPublicKey(sender).value().value();
  Require(!journal::Import(receiver, MemoryFile(input).value().get(), key),
          "nothing comes in without the trusted signature");

  const Fd exported = MemoryFile().value();
  test::Must(journal::Export(sender, run, journal::Detail::kDecisions, exported.get()));
  const auto imported =
      journal::Import(receiver, Open(PathOf(exported), O_RDONLY).value().get(), key);
  Require(imported.has_value(), "what is exported can be imported");
  for (const journal::Run& copy : {run, imported->front()}) {
    Require(LogOf(copy, /*brief=*/true) == LogOf(copy, /*brief=*/false),
            "a log needs no more of a record than it reads");
    RequireInert(journal::ListingLine(journal::ListRun(copy)));
    std::ignore = journal::VerifyTree(copy.journal(), key, copy.id);
  }
}

}  // namespace cordon::fuzz
