#include "report/page.h"

#include <algorithm>

#include "cordon/base/text.h"
#include "cordon/journal/reader.h"
#include "cordon/journal/report.h"
#include "fields.h"
#include "line.h"
#include "words.h"

namespace cordon::journal {
namespace {

// A browser gives up long before a journal's limit. Denials have a quota of their own, so that no
// number of allowed calls can crowd one out.
constexpr std::size_t kMomentsOfATone = 2000;

Facts Figures(const RunDigest& digest) {
  const Json& totals = Member(digest.counted, "totals");
  Facts figures;
  figures.Add("Duration", TimeBetween(digest.started, digest.ended));
  figures.Add("Tool calls", AsText(Member(totals, "tool_calls")));
  figures.Add("Denials", AsText(Member(totals, "denials")));
  figures.Add("Auto-accepted", AsText(Member(totals, "auto_accepts")));
  figures.Add("Spend", Dollars(NumberOf(digest.counted, "spend_usd")));
  figures.Add("Changed files", std::to_string(ListOf(digest.landed, "changed_files").size()));
  return figures;
}

Chapter RunChapter(const RunDigest& digest) {
  Chapter chapter{.title = "The run", .facts = StartFacts(digest.started)};
  for (const Json& file : ListOf(digest.started, "profile_files")) {
    const std::string owner = AsText(Member(file, "owner"));
    chapter.facts.Add(
        "Profile file",
        Clauses({TextOf(file, "path"), owner.empty() ? "" : "owner uid " + owner}, ", ") +
            "\nSHA-256 " + TextOf(file, "sha256"));
  }
  chapter.facts.Add("Ended", TextOf(digest.ended, "time"));
  chapter.facts.Add("Exit status", AsText(Member(digest.ended, "exit_code")));
  chapter.facts.Add("Final answer", Excerpt(digest.answer));
  return chapter;
}

std::string FiringPhrase(const RunDigest& digest, std::string_view control) {
  std::vector<std::string> firings;
  for (const Json& fired : digest.fired) {
    if (StringMember(fired, "control") == control) {
      firings.push_back(fmt::format("record {}", CountOf(fired, "seq")));
    }
  }
  if (StringMember(Member(digest.ended, "cause"), "control") == control) {
    firings.emplace_back("ended the run");
  }
  return Join(firings, ", ");
}

Chapter ControlsChapter(const RunDigest& digest) {
  Chapter chapter{
      .title = "Controls",
      .lead =
          "The kernel refuses an action to the worker alone, so a kernel control can have "
          "acted without a record. Refusals by other layers are under Denials.",
      .table = {.columns = {"Control", "State", "Mechanism", "Fired"}}};
  for (const Json& control : digest.controls) {
    const std::string name = TextOf(control, "name");
    const std::string state = TextOf(control, "state");
    chapter.table.rows.push_back(
        {ToneOfControl(state),
         {name, state, Clauses({TextOf(control, "mechanism"), TextOf(control, "detail")}, "\n"),
          FiringPhrase(digest, name)}});
  }
  return chapter;
}

Chapter DenialsChapter(const RunDigest& digest) {
  Chapter chapter{.title = "Denials",
                  .table = {.columns = {"First", "Records", "Proposed", "Denied by", "To permit"}}};
  for (const Denials& denials : digest.denials) {
    const policy::Opinion& opinion = denials.opinion;
    chapter.table.rows.push_back(
        {Tone::kBad,
         {fmt::format("record {}", denials.first), std::to_string(denials.count), denials.subject,
          Clauses({SpeakerPhrase(opinion), Excerpt(opinion.reason)}, "\n"),
          Excerpt(opinion.remedy)}});
  }
  return chapter;
}

Chapter SpendChapter(const RunDigest& digest) {
  Chapter chapter{.title = "Spend",
                  .table = {.columns = {"Model", "Turns", "Input tokens", "Cached tokens",
                                        "Output tokens", "Measured"}}};
  chapter.facts.Add("Total", SpendPhrase(digest));
  for (const auto& [model, spend] : digest.models) {
    chapter.table.rows.push_back(
        {.cells = {model, std::to_string(spend.turns), std::to_string(spend.input_tokens),
                   std::to_string(spend.cached_tokens), std::to_string(spend.output_tokens),
                   spend.unpriced ? "no price" : Dollars(spend.measured_usd)}});
  }
  return chapter;
}

Chapter WorkChapter(const Json& landed) {
  Chapter chapter{.title = "Work", .table = {.columns = {"Changed files"}}};
  if (!StringMember(landed, "branch").empty()) chapter.facts.Add("Branch", BranchPhrase(landed));
  chapter.facts.Add("New branches", Join(TextsOf(landed, "new_branches"), ", "));
  chapter.facts.Add(RescueFacts(landed));
  for (const std::string& file : TextsOf(landed, "changed_files")) {
    chapter.table.rows.push_back({.cells = {Printable(file)}});
  }
  return chapter;
}

// Puts a result or a model's turn with its decision. False if that is not on the page.
bool FoldIntoDecision(std::vector<Moment>& timeline, const Json& record, std::string_view line) {
  const Seq seq = CountOf(record, "decision_seq");
  const auto moment = std::ranges::lower_bound(timeline, seq, {}, &Moment::seq);
  if (moment == timeline.end() || moment->seq != seq) return false;
  const std::string_view type = StringMember(record, "type");
  if (type == "tool_result") {
    moment->facts.Add(ResultFacts(*ParseRecord(line)));
    if (FlagOf(record, "failed")) moment->entry.note = Clauses({moment->entry.note, "failed"});
  } else if (type == "model_turn") {
    moment->facts.Add(TurnFacts(*ParseRecord(line)));
    moment->entry.note = Clauses({moment->entry.note, EntryOf(record).note});
  }
  return type == "tool_result" || type == "model_turn";
}

Status AddTimeline(const Path& journal, Page& page) {
  std::map<Tone, std::size_t> shown;
  std::uint64_t omitted = 0;
  Reader reader = CORDON_TRY(Reader::Open(journal));
  while (const auto line = CORDON_TRY(reader.NextLine())) {
    // Most records of a long run are only counted, so each is first read at a glance.
    const std::string_view claimed = ParseHeader(*line).value_or(Header()).type;
    const Json record = ParseRecord(*line, BeyondAGlance(claimed)).value_or(Json());
    const std::string_view type = StringMember(record, "type");
    if (type == "control" || FoldIntoDecision(page.timeline, record, *line)) continue;
    Moment moment{
        .seq = reader.line_number(),
        .time = TimeOfDay(record),
        .entry = record.is_null() ? Entry{Tone::kBad, "damaged", "not a record"} : EntryOf(record)};
    if (++shown[moment.entry.tone] > kMomentsOfATone && type != "run_ended") {
      ++omitted;
      continue;
    }
    if (type == "decision" || type == "ask") moment.facts = DecisionFacts(*ParseRecord(*line));
    if (FlagOf(record, "auto_accepted")) moment.entry.label = "auto";
    page.timeline.push_back(std::move(moment));
  }
  page.timeline_lead =
      "Times are UTC. \"Auto\" marks a call that went ahead with no person's consent.";
  if (omitted > 0) {
    page.timeline_lead += fmt::format(
        " The page is full: {} are left out, after the first {} of their sort. The totals count "
        "them, and cordon log lists them.",
        Counted(omitted, "record"), kMomentsOfATone);
  }
  return {};
}

void AddIntegrity(const Verification& verification, Page& page) {
  page.integrity = "Journal verified";
  page.integrity_tone = Tone::kGood;
  if (verification.integrity == Integrity::kInProgress) {
    page.integrity = "Journal not yet signed";
    page.integrity_tone = Tone::kNotice;
  } else if (verification.integrity == Integrity::kFailed) {
    page.integrity = "Journal failed verification: do not rely on this page";
    page.integrity_tone = Tone::kBad;
  }
  page.integrity_detail = verification.message;
  page.colophon =
      "This page is not signed. To check it, run cordon verify on the journal that it was made "
      "from";
  page.colophon += verification.head.empty()
                       ? "."
                       : fmt::format(", whose last record has the SHA-256 {}.", verification.head);
}

}  // namespace

Result<Page> ComposePage(const Path& journal, const Verification& verification) {
  const RunDigest digest = CORDON_TRY(DigestRun(journal));
  const std::string outcome = TextOf(digest.ended, "outcome");
  Page page{.run = digest.id,
            .outcome = outcome.empty() ? "not ended" : outcome,
            .tone = ToneOfOutcome(outcome),
            .ending = EndingSentence(digest),
            .cause = CauseFacts(digest),
            .figures = Figures(digest),
            .chapters = {RunChapter(digest), DenialsChapter(digest), WorkChapter(digest.landed),
                         SpendChapter(digest), ControlsChapter(digest)}};
  std::erase_if(page.chapters, [](const Chapter& chapter) {
    return chapter.facts.list().empty() && chapter.table.rows.empty();
  });
  CORDON_TRY(AddTree(journal, page));
  AddIntegrity(verification, page);
  CORDON_TRY(AddTimeline(journal, page));
  return page;
}

Result<std::string> RenderReport(const Path& journal, const Verification& verification,
                                 ReportFormat format) {
  const Page page = CORDON_TRY(ComposePage(journal, verification));
  return format == ReportFormat::kHtml ? RenderHtml(page) : RenderMarkdown(page);
}

}  // namespace cordon::journal
