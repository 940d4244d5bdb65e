#include <utility>

#include "cordon/journal/reader.h"
#include "cordon/journal/tree_show.h"
#include "entry.h"
#include "fields.h"
#include "line.h"
#include "totals.h"

namespace cordon::journal {

struct Watch::Progress {
  Path journal;
  std::optional<Reader> reader;
  Totals totals;
  Activity activity;
};

Watch::Watch(Path journal) : progress_(std::make_unique<Progress>(Progress{std::move(journal)})) {}
Watch::Watch(Watch&&) noexcept = default;
Watch& Watch::operator=(Watch&&) noexcept = default;
Watch::~Watch() = default;

const Activity& Watch::Read() {
  auto& [journal, reader, totals, activity] = *progress_;
  if (!reader) {
    Result<Reader> opened = Reader::Open(journal);
    if (!opened) return activity;
    reader = std::move(*opened);
  }
  std::string latest;
  while (const auto line = reader->NextLine().value_or(std::nullopt)) {
    totals.Count(*line);
    const std::string_view type = ParseHeader(*line).value_or(Header()).type;
    const bool routine = LeadingMember(*line, "kind") == R"("model_request")";
    if (type == "ask" || (type == "decision" && !routine)) latest = *line;
  }
  if (const Result<Json> record = ParseRecord(latest)) {
    activity.last_action = Subject(*record);
    activity.asking = StringMember(*record, "type") == "ask";
  }
  const Json counted = totals.Fields();
  activity.denials = CountOf(Member(counted, "totals"), "denials");
  activity.spend_usd = NumberOf(counted, "spend_usd") - NumberOf(counted, "unmeasured_usd");
  return activity;
}

}  // namespace cordon::journal
