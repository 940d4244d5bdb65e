#include "cordon/journal/digest.h"

#include <algorithm>

#include "cordon/journal/reader.h"
#include "entry.h"
#include "fields.h"
#include "line.h"
#include "totals.h"

namespace cordon::journal {
namespace {

void AddDenial(RunDigest& digest, const Json& record) {
  policy::Opinion opinion = DecidingOpinion(record);
  const auto same = std::ranges::find_if(digest.denials, [&](const Denials& denials) {
    return denials.opinion.rule == opinion.rule && denials.opinion.remedy == opinion.remedy;
  });
  if (same != digest.denials.end()) {
    ++same->count;
  } else if (digest.denials.size() < RunDigest::kMaxDenials) {
    digest.denials.push_back({CountOf(record, "seq"), 1, Subject(record), std::move(opinion)});
  }
}

void AddTurn(RunDigest& digest, const Json& record) {
  const Json& usage = Member(record, "usage");
  ModelSpend& spend = digest.models[TextOf(record, "model")];
  ++spend.turns;
  spend.input_tokens += CountOf(usage, "input");
  spend.cached_tokens += CountOf(usage, "cache_read") + CountOf(usage, "cache_write");
  spend.output_tokens += CountOf(usage, "output");
  spend.measured_usd += NumberOf(record, "spend_usd");
  spend.unpriced |= usage.is_object() && !FlagOf(record, "priced");
  digest.notional |= FlagOf(record, "notional");
}

void AddToDigest(RunDigest& digest, std::string_view type, Json record) {
  if (type == "run_started") {
    digest.started = std::move(record);
  } else if (type == "control") {
    digest.controls.push_back(std::move(record));
  } else if (type == "control_fired") {
    digest.fired.push_back(std::move(record));
  } else if (type == "decision") {
    AddDenial(digest, record);
  } else if (type == "model_turn") {
    AddTurn(digest, record);
  } else if (type == "answer") {
    digest.answer = TextOf(record, "answer");
  } else if (type == "landed") {
    digest.landed = std::move(record);
  } else if (type == "run_ended") {
    digest.ended = std::move(record);
  }
}

}  // namespace

Result<RunDigest> DigestRun(const Path& journal) {
  Reader reader = CORDON_TRY(Reader::Open(journal));
  RunDigest digest;
  Totals totals;
  while (const auto line = CORDON_TRY(reader.NextLine())) {
    totals.Count(*line);
    const std::optional<Header> header = ParseHeader(*line);
    if (!header || header->type == "tool_result") continue;
    if (digest.id.empty()) digest.id = header->run;
    if (LeadingMember(*line, "verdict") == R"("allow")") continue;
    if (auto record = ParseRecord(*line)) AddToDigest(digest, header->type, std::move(*record));
  }
  digest.counted = totals.Fields();
  return digest;
}

}  // namespace cordon::journal
