#include "engines/engine.h"

#include "cordon/base/text.h"
#include "cordon/base/units.h"

namespace cordon::net::engines {
namespace {

// A reason is shown to the model and kept in the record.
constexpr std::size_t kMaxReasonBytes = 4096;

Result<Answer> ReadWellFormed(const Json& reply) {
  const auto verdict = FromName<Verdict>(StringMember(reply, "verdict"));
  if (!verdict) return Fail(R"(its answer has no "verdict" of "allow", "ask" or "deny")");
  Answer answer{.opinion = {.verdict = *verdict}};

  const Json& reason = Member(reply, "reason");
  if (!reason.is_null() && !reason.is_string()) return Fail(R"(its "reason" is not a string)");
  answer.opinion.reason = Abbreviate(StringMember(reply, "reason"), kMaxReasonBytes);

  const Json& input = Member(reply, "input");
  if (!input.is_null() && !input.is_object()) return Fail(R"(its "input" is not an object)");
  if (input.is_object()) answer.input = input;

  const Json& updates = Member(reply, "state_updates");
  if (!updates.is_null() && !updates.is_array()) return Fail(R"("state_updates" is not a list)");
  for (const Json& update : updates) {
    policy::StateChange change = CORDON_TRY(policy::StateChangeFromJson(update));
    if (change.key.starts_with(kOwnStatePrefix)) {
      return Fail("it tried to change a key of Cordon's own");
    }
    answer.opinion.changes.push_back(std::move(change));
  }
  return answer;
}

}  // namespace

Json Question(const policy::Event& event, const policy::State& state) {
  Json question = ToJson(event);
  question["state"] = state.is_null() ? Json::object() : state;
  return question;
}

Answer ReadAnswer(const Json& reply) {
  Result<Answer> answer = ReadWellFormed(reply);
  return answer ? *std::move(answer) : NoAnswer(Lapse::kUnintelligible, answer.error().message);
}

Answer NoAnswer(Lapse lapse, std::string_view why) {
  return {.opinion = {.verdict = Verdict::kDeny,
                      .reason = fmt::format("the policy engine gave no verdict: {}", why),
                      .failure = std::string(Name(lapse))}};
}

Answer NoAnswerWithin(Duration timeout) {
  return NoAnswer(Lapse::kTimeout, fmt::format("it took longer than {}", FormatDuration(timeout)));
}

}  // namespace cordon::net::engines
