#include "totals.h"

#include "cordon/base/number.h"
#include "cordon/journal/reader.h"
#include "fields.h"
#include "line.h"

namespace cordon::journal {
namespace {

template <typename Number>
Number LeadingNumber(std::string_view line, std::string_view key) {
  return NumberAtStart<Number>(LeadingMember(line, key));
}

}  // namespace

Result<Totals> Totals::Of(const Path& journal) {
  Reader reader = CORDON_TRY(Reader::Open(journal));
  Totals totals;
  while (const auto line = CORDON_TRY(reader.NextLine())) totals.Count(*line);
  return totals;
}

void Totals::Count(std::string_view line) {
  const std::optional<Header> header = ParseHeader(line);
  if (!header) return;
  if (header->type == "decision") CountDecision(header->seq, line);
  if (header->type == "model_turn") CountTurn(line);
  if (header->type == "child_ended") CountChild(ParseRecord(line).value_or(Json()));
}

void Totals::CountDecision(Seq seq, std::string_view line) {
  const std::string_view kind = LeadingMember(line, "kind");
  const bool denied = LeadingMember(line, "verdict") == R"("deny")";
  ++decisions_;
  if (denied) ++denials_;
  if (kind == R"("tool_call")") ++tool_calls_;
  if (LeadingMember(line, "auto_accepted") == "true") ++auto_accepts_;
  if (kind == R"("model_request")" && !denied) {
    const Json record = ParseRecord(line).value_or(Json());
    unsettled_usd_[seq] = NumberOf(Member(record, "input"), "reserved_usd");
  }
}

void Totals::CountTurn(std::string_view line) {
  unsettled_usd_.erase(LeadingNumber<Seq>(line, "decision_seq"));
  measured_usd_ += LeadingNumber<double>(line, "spend_usd");
  cut_short_usd_ += LeadingNumber<double>(line, "unmeasured_usd");
}

void Totals::CountChild(const Json& ended) {
  const Json& totals = Member(ended, "totals");
  decisions_ += CountOf(totals, "decisions");
  denials_ += CountOf(totals, "denials");
  auto_accepts_ += CountOf(totals, "auto_accepts");
  tool_calls_ += CountOf(totals, "tool_calls");
  measured_usd_ += NumberOf(ended, "spend_usd") - NumberOf(ended, "unmeasured_usd");
  cut_short_usd_ += NumberOf(ended, "unmeasured_usd");
}

Json Totals::Fields() const {
  double unmeasured_usd = cut_short_usd_;
  for (const auto& [seq, reserved] : unsettled_usd_) unmeasured_usd += reserved;
  return {{"totals",
           {{"decisions", decisions_},
            {"denials", denials_},
            {"auto_accepts", auto_accepts_},
            {"tool_calls", tool_calls_}}},
          {"spend_usd", measured_usd_ + unmeasured_usd},
          {"unmeasured_usd", unmeasured_usd}};
}

}  // namespace cordon::journal
