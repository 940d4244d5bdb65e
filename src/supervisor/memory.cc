#include "memory.h"

#include <algorithm>
#include <utility>

#include "cordon/base/sha256.h"

namespace cordon::supervisor {
namespace {

// A harness that reports no results would otherwise grow the list without end.
constexpr std::size_t kMaxOpenCalls = 256;

std::string ShortDigest(std::string_view text) {
  return Sha256Hex(text).substr(0, 32);
}

// Codex adds a description to the input when it prompts, so the command alone counts if there is
// one.
std::string DeedDigest(const policy::Event& event) {
  const Json& command = Member(event.input, "command");
  return ShortDigest(event.tool + '\n' + Dump(command.is_null() ? event.input : command));
}

}  // namespace

Memory Memory::FromJson(const Json& value) {
  Memory memory;
  if (const Json& state = Member(value, "state"); state.is_object()) memory.state_ = state;
  for (const Json& call : Member(value, "open_calls")) {
    memory.open_calls_.push_back({std::string(StringMember(call, "id")),
                                  std::string(StringMember(call, "deed")),
                                  static_cast<journal::Seq>(IntegerMember(call, "seq").value_or(0)),
                                  Member(call, "granted") == true});
  }
  return memory;
}

Json Memory::ToJson() const {
  Json calls = Json::array();
  for (const OpenCall& call : open_calls_) {
    calls.push_back({{"id", call.id_digest},
                     {"deed", call.deed_digest},
                     {"seq", call.seq},
                     {"granted", call.granted}});
  }
  return {{"state", state_}, {"open_calls", std::move(calls)}};
}

void Memory::Remember(const policy::Event& call, journal::Seq seq, bool granted) {
  OpenCall opened{ShortDigest(call.call_id), DeedDigest(call), seq, granted};
  // Whatever would join an earlier twin joins this one.
  std::erase_if(open_calls_, [&](const OpenCall& open) {
    return open.id_digest == opened.id_digest && open.deed_digest == opened.deed_digest;
  });
  open_calls_.push_front(std::move(opened));
  if (open_calls_.size() > kMaxOpenCalls) open_calls_.pop_back();
}

std::optional<OpenCall> Memory::JoinPrompt(const policy::Event& prompt) {
  const auto call = std::ranges::find(open_calls_, DeedDigest(prompt), &OpenCall::deed_digest);
  if (call == open_calls_.end()) return std::nullopt;
  OpenCall joined = *call;
  call->granted = false;
  return joined;
}

std::optional<journal::Seq> Memory::JoinResult(std::string_view call_id) {
  const std::string digest = ShortDigest(call_id);
  const auto call = std::ranges::find(open_calls_, digest, &OpenCall::id_digest);
  if (call_id.empty() || call == open_calls_.end()) return std::nullopt;
  const journal::Seq seq = call->seq;
  // Claude Code asks twice about a relative path, with one id.
  std::erase_if(open_calls_, [&](const OpenCall& open) { return open.id_digest == digest; });
  return seq;
}

}  // namespace cordon::supervisor
