#include "cordon/journal/explain.h"

#include <algorithm>

#include "cordon/base/text.h"
#include "cordon/journal/reader.h"
#include "entry.h"
#include "facts.h"
#include "fields.h"
#include "line.h"
#include "tree_words.h"
#include "turn.h"
#include "words.h"

namespace cordon::journal {
namespace {

Result<Json> RecordAt(const Path& journal, Seq seq) {
  Reader reader = CORDON_TRY(Reader::Open(journal));
  while (const auto line = CORDON_TRY(reader.NextLine())) {
    const std::optional<Header> header = ParseHeader(*line);
    if (header && header->seq == seq) return reader.Parse(*line);
  }
  return Fail("there is no record {}; the journal has {}", seq, reader.line_number());
}

Result<Json> DecisionOfAsk(const Path& journal, const Json& ask) {
  Reader reader = CORDON_TRY(Reader::Open(journal));
  while (const auto line = CORDON_TRY(reader.NextLine())) {
    if (reader.line_number() <= CountOf(ask, "seq")) continue;
    Json record = ParseRecord(*line).value_or(Json());
    if (Member(Member(record, "ask"), "id") == Member(ask, "id")) return record;
  }
  return Json();
}

Result<Json> DecisionOf(const Path& journal, const Json& record) {
  const std::string_view type = StringMember(record, "type");
  if (type == "decision") return record;
  if (type == "ask") return DecisionOfAsk(journal, record);
  const std::optional<Seq> seq = SeqOf(record, "decision_seq");
  return seq ? RecordAt(journal, *seq) : Json();
}

// A harness may start a tool before the reply has ended, so the turn that names a call can come
// just after its decision. Where ids repeat, the nearest turn is the one.
void ConsiderTurn(Explanation& explanation, Json turn) {
  const Seq seq = CountOf(explanation.decision, "seq");
  const auto distance = [&](const Json& record) {
    return std::max(CountOf(record, "seq"), seq) - std::min(CountOf(record, "seq"), seq);
  };
  const std::string call_id = TextOf(explanation.decision, "call_id");
  const std::vector<std::string> proposed = TextsOf(turn, "call_ids");
  const bool named = !call_id.empty() && std::ranges::count(proposed, call_id) > 0;
  const bool have_named = !explanation.turn.is_null() && !explanation.turn_inferred;
  // A turn whose request was decided after the call cannot have proposed it.
  if (proposed.empty() || CountOf(turn, "decision_seq") > seq) return;
  if (named ? have_named && distance(turn) > distance(explanation.turn)
            : have_named || CountOf(turn, "seq") > seq) {
    return;
  }
  explanation.turn = std::move(turn);
  explanation.turn_inferred = !named;
}

Status JoinToDecision(const Path& journal, Explanation& explanation) {
  const Json& decision = explanation.decision;
  const std::string_view kind = StringMember(decision, "kind");
  const bool is_call = kind == "tool_call" || kind == "permission_prompt";
  const std::string own = AsText(Member(decision, "seq"));
  const std::string raised_by = AsText(Member(decision, "tool_call_seq"));

  Reader reader = CORDON_TRY(Reader::Open(journal));
  while (const auto line = CORDON_TRY(reader.NextLine())) {
    const std::string_view type = ParseHeader(*line).value_or(Header()).type;
    const std::string_view of = LeadingMember(*line, "decision_seq");
    if (type == "tool_result" && (of == own || of == raised_by)) {
      explanation.result = CORDON_TRY(reader.Parse(*line));
    } else if (type == "repeated" && of == own) {
      explanation.repeats += CountOf(CORDON_TRY(reader.Parse(*line)), "count");
    } else if (type == "model_turn" && of == own) {
      explanation.turn = CORDON_TRY(reader.Parse(*line));
    } else if (type == "model_turn" && is_call) {
      ConsiderTurn(explanation, CORDON_TRY(reader.Parse(*line)));
    }
  }
  return {};
}

std::string LastMessage(const Json& request) {
  for (const std::string_view key : {"messages", "input", "contents"}) {
    const Json& conversation = Member(request, key);
    if (conversation.empty()) continue;
    const Json& last = conversation.is_array() ? conversation.back() : conversation;
    const std::string spoken = SpokenText(last);
    return Excerpt(spoken.empty() ? last : Json(spoken));
  }
  return {};
}

Facts AftermathFacts(const Explanation& explanation) {
  Facts facts;
  const Json& decision = explanation.decision;
  if (!explanation.result.is_null()) {
    facts.Add(ResultFacts(explanation.result));
  } else if (StringMember(decision, "kind") == "tool_call") {
    facts.Add("Result", StringMember(decision, "verdict") == "allow" ? "none was reported"
                                                                     : "none: the call was denied");
  }
  if (explanation.repeats > 0) facts.Add("Repeated", Counted(explanation.repeats, "more time"));
  if (explanation.turn.is_null()) return facts;
  facts.Add(
      "Model turn",
      fmt::format("record {}{}", CountOf(explanation.turn, "seq"),
                  explanation.turn_inferred ? ", inferred: no turn names this call's id" : ""));
  facts.Add("Last sent to it", LastMessage(explanation.request));
  facts.Add(TurnFacts(explanation.turn));
  return facts;
}

Facts ControlFacts(const RunDigest& digest) {
  Facts facts;
  constexpr auto kLabels = Names("Attached", "Waived", "Not requested", "Failed");
  for (std::size_t i = 0; i < kLabels.size(); ++i) {
    std::vector<std::string> names;
    for (const Json& control : digest.controls) {
      if (StringMember(control, "state") == NamesOf(ControlState()).at(i)) {
        names.push_back(TextOf(control, "name"));
      }
    }
    facts.Add(std::string(kLabels.at(i)), Join(names, ", "));
  }
  for (const Json& fired : digest.fired) {
    facts.Add("Fired", fmt::format("{} (record {}): {}", TextOf(fired, "control"),
                                   CountOf(fired, "seq"), TextOf(fired, "detail")));
  }
  return facts;
}

std::string Section(std::string_view heading, const Facts& facts) {
  return facts.list().empty() ? "" : fmt::format("\n{}\n{}", heading, facts.Aligned());
}

}  // namespace

Result<Explanation> ExplainRecord(const Path& journal, Seq seq) {
  Explanation explanation;
  explanation.record = CORDON_TRY(RecordAt(journal, seq));
  explanation.decision = CORDON_TRY(DecisionOf(journal, explanation.record));
  if (explanation.decision.is_null()) return explanation;
  CORDON_TRY(JoinToDecision(journal, explanation));
  explanation.request = CORDON_TRY(RebuildRequest(journal, explanation.turn));
  return explanation;
}

std::string ToText(const Explanation& explanation, Color color) {
  const Json& record = explanation.record;
  const Json& decision = explanation.decision;
  std::string text = RecordLine(record, color) + "\n";
  Facts facts;
  if (!decision.is_null()) {
    if (Member(decision, "seq") != Member(record, "seq")) {
      text += RecordLine(decision, color) + "\n";
    }
    facts = DecisionFacts(decision);
    facts.Add(AftermathFacts(explanation));
  } else if (StringMember(record, "type") == "ask") {
    facts = DecisionFacts(record);
  } else {
    for (const auto& [key, value] : record.items()) facts.Add(Printable(key), Excerpt(value));
  }
  return text + "\n" + facts.Aligned();
}

Json ToJson(const Explanation& explanation) {
  return {{"record", explanation.record},  {"decision", explanation.decision},
          {"result", explanation.result},  {"repeats", explanation.repeats},
          {"turn", explanation.turn},      {"turn_inferred", explanation.turn_inferred},
          {"request", explanation.request}};
}

Result<std::string> ExplainRun(const Path& journal, Color color) {
  const RunDigest digest = CORDON_TRY(DigestRun(journal));
  std::string text = Summary(digest, color);
  if (const std::optional<Seq> seq = SeqOf(Member(digest.ended, "cause"), "seq")) {
    const Json record = CORDON_TRY(RecordAt(journal, *seq));
    text += fmt::format("\nThe record responsible\n{}\n", RecordLine(record, color));
    if (StringMember(record, "type") == "decision") text += DecisionFacts(record).Aligned();
  }
  text += CORDON_TRY(ExplainTree(journal, color));
  return text + Section("Controls", ControlFacts(digest)) +
         Section("The run", StartFacts(digest.started));
}

}  // namespace cordon::journal
