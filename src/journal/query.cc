#include "cordon/journal/query.h"

#include <thread>

#include "checkpoint.h"
#include "cordon/base/text.h"
#include "cordon/journal/reader.h"
#include "entry.h"
#include "fields.h"
#include "line.h"
#include "tail.h"
#include "words.h"

namespace cordon::journal {
namespace {

constexpr std::string_view kListingFormat = "{:<24}  {:<9}  {:<15}  {:>7}  {:>6}  {:>8}  {:<8}  {}";

bool InPeriod(const Filter& filter, std::string_view time_text) {
  if (!filter.since && !filter.until) return true;
  const std::optional<Time> time = ParseTime(time_text);
  return time && *time >= filter.since.value_or(*time) && *time <= filter.until.value_or(*time);
}

bool IsWantedDecision(const Filter& filter, std::string_view line) {
  const auto holds = [&](std::string_view key, const std::string& wanted) {
    if (wanted.empty()) return true;
    const std::string_view quoted = LeadingMember(line, key);
    return quoted.size() > 2 && quoted.substr(1, quoted.size() - 2) == wanted;
  };
  return holds("verdict", filter.verdict) && holds("kind", filter.kind);
}

bool HasWantedDecision(const Filter& filter, const Run& run) {
  if (filter.verdict.empty() && filter.kind.empty()) return true;
  auto reader = Reader::Open(run.journal());
  if (!reader) return false;
  while (const auto line = reader->NextLine().value_or(std::nullopt)) {
    if (IsWantedDecision(filter, *line)) return true;
  }
  return false;
}

Result<Json> FirstRecord(const Path& journal) {
  Reader reader = CORDON_TRY(Reader::Open(journal));
  Json record = CORDON_TRY(ParseRecord(CORDON_TRY(reader.NextLine()).value_or(""),
                                       Names("profile", "profile_files", "scope")));
  return StringMember(record, "type") == "run_started" ? std::move(record) : Json();
}

Result<Tail> TailOf(const Path& journal) {
  const Fd fd = CORDON_TRY(Open(journal, O_RDONLY));
  return ReadTail(fd.get());
}

void Deliver(const Reader& reader, std::string_view line, const Filter& filter,
             const LogSink& sink) {
  const std::optional<Header> header = ParseHeader(line);
  if (header && !(InPeriod(filter, header->time) && IsWantedDecision(filter, line))) return;
  const Result<Json> record =
      reader.Parse(line, BeyondAGlance(header && sink.brief ? header->type : ""));
  if (!record) {
    sink.damage(record.error());
  } else if (!header) {
    sink.damage({fmt::format("record {} is not as Cordon wrote it", reader.line_number())});
  } else if (filter.outcome.empty() || StringMember(*record, "outcome") == filter.outcome) {
    sink.record(*record);
  }
}

}  // namespace

std::string Listing::outcome() const {
  return unsealed ? std::string(Name(*unsealed)) : TextOf(ended, "outcome");
}

Listing ListRun(const Run& run) {
  const Path journal = run.journal();
  // Asked first, or a run that ended in between would look cut short.
  const bool live = IsBeingWritten(journal);
  const std::optional<SignedHead> checkpoint = ReadCheckpoint(journal);
  const Tail tail = TailOf(journal).value_or(Tail());
  const Header last = ParseHeader(tail.last_line).value_or(Header());

  Listing listing{.run = run,
                  .started = FirstRecord(journal).value_or(Json()),
                  .last_record = ParseTime(last.time)};
  if (last.type == "run_ended" && tail.torn == 0) {
    listing.ended = ParseRecord(tail.last_line).value_or(Json());
  }
  if (!listing.ended.is_null()) return listing;
  const bool open = checkpoint && checkpoint->head.seq <= last.seq;
  listing.unsealed = open ? Unsealed::kOpen : Unsealed::kDamaged;
  if (live) listing.unsealed = Unsealed::kRunning;
  return listing;
}

Status ForEachRun(const StateDirectory& state, const Filter& filter,
                  const std::function<void(const Listing&)>& visit) {
  for (const std::string& id : CORDON_TRY(state.Ids())) {
    const Listing listing = ListRun(state.At(id));
    if ((filter.outcome.empty() || listing.outcome() == filter.outcome) &&
        InPeriod(filter, StringMember(listing.started, "time")) &&
        HasWantedDecision(filter, listing.run)) {
      visit(listing);
    }
  }
  return {};
}

Json ToJson(const Listing& listing) {
  Json row = {{"id", listing.run.id}, {"run", listing.run.id}, {"outcome", listing.outcome()}};
  row["journal"] = listing.run.journal().native();
  row["started"] = Member(listing.started, "time");
  row["ended"] = Member(listing.ended, "time");
  for (const char* key :
       {"verb", "profile_name", "worktree", "branch", "prompt", "argv", "parent"}) {
    row[key] = Member(listing.started, key);
  }
  for (const char* key : {"exit_code", "cause", "totals", "spend_usd"}) {
    row[key] = Member(listing.ended, key);
  }
  return row;
}

std::string ListingHeading() {
  return fmt::format(kListingFormat, "RUN", "OUTCOME", "CAUSE", "TIME", "DENIED", "SPEND",
                     "PROFILE", "TASK");
}

std::string ListingLine(const Listing& listing) {
  constexpr std::size_t kTaskSize = 50;
  const Json& ended = listing.ended;
  const double spend = NumberOf(ended, "spend_usd");
  const std::string task = Task(listing.started);
  return Printable(fmt::format(
      kListingFormat, listing.run.id, listing.outcome(), TextOf(Member(ended, "cause"), "code"),
      TimeBetween(listing.started, ended), AsText(Member(Member(ended, "totals"), "denials")),
      spend > 0 ? Dollars(spend) : "",
      Path(TextOf(listing.started, "profile_name")).filename().native(),
      Abbreviate(task.empty() ? TextOf(listing.started, "verb") : task, kTaskSize)));
}

Status StreamLog(const Run& run, const Filter& filter, const LogSink& sink) {
  // inotify would not tell of a lock coming free, which is how a run that died is noticed.
  constexpr Duration kPause(100);
  const Path journal = run.journal();
  Reader reader = CORDON_TRY(Reader::Open(journal));
  while (true) {
    const bool more_may_come = IsBeingWritten(journal) || ReadCheckpoint(journal);
    while (const auto line = CORDON_TRY(reader.NextLine())) Deliver(reader, *line, filter, sink);
    if (!more_may_come) break;
    if (!sink.caught_up || !sink.caught_up()) return {};
    std::this_thread::sleep_for(kPause);
  }
  if (reader.unfinished() > 0) {
    sink.damage({fmt::format("{}:{}: the last line is torn", journal, reader.line_number() + 1)});
  }
  return {};
}

}  // namespace cordon::journal
