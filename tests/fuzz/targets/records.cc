// Cordon's own files: profiles and journals.
#include "cordon/base/units.h"
#include "cordon/journal/explain.h"
#include "cordon/journal/reader.h"
#include "cordon/journal/replay.h"
#include "cordon/journal/report.h"
#include "cordon/policy/policy.h"
#include "fuzz/targets/targets.h"
#include "profile/document.h"

namespace cordon::fuzz {
namespace {

void RequireInert(std::string_view text) {
  Require(text.find_first_of("\x1b\r\a\b") == std::string_view::npos,
          "a record cannot steer a terminal");
}

}  // namespace

// It stops short of `extends`, which would have it read this machine's files.
void ProfileText(std::string_view input) {
  std::ignore = ParseDuration(FirstLine(input).first);
  std::ignore = ParseSize(FirstLine(input).first);
  Result<profile::Document> document = profile::ParseToml(input, "input");
  if (!document) return;
  profile::Document twice = *document;
  std::ignore = profile::Merge(twice, *document);
  const Result<profile::Profile> loaded = profile::FromResolved(document->value);
  if (!loaded) return;
  const auto compiled = policy::Policy::Compile(*loaded, {.root = "/w", .home = "/h"});
  if (!compiled) return;
  const policy::Call call{
      .tool = "Bash", .action = Action::kShell, .command_lines = {"git push $HOW >a/b"}};
  compiled->Decide(policy::Examine(call, compiled->scope(), nullptr), Json::object());
}

void JournalText(std::string_view input) {
  const Fd file = MemoryFile(input).value();
  const Path path = fmt::format("/proc/self/fd/{}", file.get());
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

}  // namespace cordon::fuzz
