#include "cordon/journal/show.h"

#include <unistd.h>

#include <algorithm>

#include "cordon/base/text.h"
#include "cordon/journal/tree.h"
#include "entry.h"
#include "facts.h"
#include "fields.h"
#include "words.h"

namespace cordon::journal {
namespace {

std::string Paint(std::string text, Tone tone, Color color) {
  constexpr auto kStyles = Names("", "2", "32", "33", "1;31");
  if (color == Color::kOff || tone == Tone::kPlain) return text;
  return fmt::format("\x1b[{}m{}\x1b[0m", kStyles.at(static_cast<std::size_t>(tone)), text);
}

std::string CallsPhrase(const Json& totals) {
  if (CountOf(totals, "decisions") == 0) return {};
  return fmt::format("{}, {} of them on tool calls; {} denied, {} auto-accepted",
                     CountOf(totals, "decisions"), CountOf(totals, "tool_calls"),
                     CountOf(totals, "denials"), CountOf(totals, "auto_accepts"));
}

Facts DenialFacts(const RunDigest& digest) {
  Facts facts;
  std::uint64_t unlisted = CountOf(Member(digest.counted, "totals"), "denials");
  for (const Denials& denials : digest.denials) {
    const std::string more =
        denials.count > 1 ? fmt::format(", and {} more like it", denials.count - 1) : "";
    facts.Add("Denied",
              fmt::format("{} (record {}{})\n{}", Printable(denials.subject), denials.first, more,
                          Clauses({"by " + SpeakerPhrase(denials.opinion),
                                   Printable(Excerpt(denials.opinion.reason))},
                                  ": ")));
    facts.Add("To permit", Excerpt(denials.opinion.remedy));
    unlisted -= std::min(unlisted, denials.count);
  }
  if (unlisted > 0) facts.Add("Denied", fmt::format("{} more", unlisted));
  return facts;
}

std::string ChangedPhrase(const Json& landed) {
  constexpr std::size_t kListed = 10;
  std::vector<std::string> lines;
  const Json::array_t& files = ListOf(landed, "changed_files");
  for (const Json& file : std::span(files).first(std::min(files.size(), kListed))) {
    lines.push_back(Printable(AsText(file)));
  }
  if (files.size() > kListed) lines.push_back(fmt::format("and {} more", files.size() - kListed));
  return Join(lines, "\n");
}

std::string WaivedPhrase(const RunDigest& digest) {
  std::vector<std::string> names;
  for (const Json& control : digest.controls) {
    if (StringMember(control, "state") == "waived") names.push_back(TextOf(control, "name"));
  }
  return Join(names, ", ");
}

Facts LandingFacts(const Json& landed) {
  Facts facts;
  if (!StringMember(landed, "branch").empty()) facts.Add("Branch", BranchPhrase(landed));
  facts.Add("New branches", Join(TextsOf(landed, "new_branches"), ", "));
  facts.Add("Changed", ChangedPhrase(landed));
  facts.Add(RescueFacts(landed));
  return facts;
}

}  // namespace

Color ColorFor(int fd, const Environment& environment) {
  const bool unwanted =
      !Lookup(environment, "NO_COLOR").empty() || Lookup(environment, "TERM") == "dumb";
  return !unwanted && ::isatty(fd) != 0 ? Color::kOn : Color::kOff;
}

Json Stamped(const Record& record, Seq seq) {
  Json stamped = record.fields;
  stamped["seq"] = seq;
  stamped["time"] = FormatTime(std::chrono::system_clock::now());
  stamped["type"] = record.type;
  return stamped;
}

std::string RecordLine(const Json& record, Color color) {
  const Entry entry = EntryOf(record);
  const std::string place =
      fmt::format("{:>4} {}", CountOf(record, "seq"), Printable(TimeOfDay(record)));
  std::string line =
      fmt::format("{} {} {}", Paint(place, Tone::kQuiet, color),
                  Paint(fmt::format("{:<7}", Printable(entry.label)), entry.tone, color),
                  Printable(entry.subject));
  if (!entry.note.empty()) line += Paint("  [" + Printable(entry.note) + "]", Tone::kQuiet, color);
  return line;
}

Facts SummaryFacts(const RunDigest& digest) {
  Facts facts = CauseFacts(digest);
  facts.Add("Waived", WaivedPhrase(digest));
  facts.Add("Decisions", CallsPhrase(Member(digest.counted, "totals")));
  if (!IsParent(digest.started)) facts.Add(DenialFacts(digest));
  facts.Add("Spend", SpendPhrase(digest));
  facts.Add(LandingFacts(digest.landed));
  return facts;
}

std::string Summary(const RunDigest& digest, Color color) {
  const std::string outcome = Printable(TextOf(digest.ended, "outcome"));
  const std::string state = outcome.empty()
                                ? ""
                                : Clauses({Paint(outcome, ToneOfOutcome(outcome), color),
                                           TimeBetween(digest.started, digest.ended)},
                                          " after ");
  return fmt::format("{}. {}\n{}", Clauses({"Run " + Printable(digest.id), state}, ": "),
                     EndingSentence(digest), SummaryFacts(digest).Aligned());
}

std::string Summary(const Landed& landed) {
  return LandingFacts(ToRecord(landed).fields).Aligned();
}

Json ResultJson(const RunDigest& digest) {
  Json result = digest.ended;
  result["answer"] = digest.answer;
  result["branch"] = TextOf(digest.landed.is_null() ? digest.started : digest.landed, "branch");
  for (const char* list : {"changed_files", "kept", "set_aside", "originals"}) {
    result[list] = ListOf(digest.landed, list);
  }
  return result;
}

}  // namespace cordon::journal
