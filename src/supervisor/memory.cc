#include "memory.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "cordon/base/json_members.h"
#include "cordon/base/sha256.h"

namespace cordon::supervisor {
namespace {

// A harness that reports no results would otherwise grow the list without end.
constexpr std::size_t kMaxOpenCalls = 256;
constexpr std::size_t kMaxFilesOfACall = 64;

std::string ShortDigest(std::string_view text) {
  return Sha256Hex(text).substr(0, 32);
}

// Codex adds a description to the input when it prompts, so the command alone counts if there is
// one.
std::string DeedDigest(const std::string& tool, const Json& input) {
  const Json& command = Member(input, "command");
  return ShortDigest(tool + '\n' + Dump(command.is_null() ? input : command));
}

std::string EarlyPromptDigest(const policy::Event& event) {
  return "prompt " + DeedDigest(event.tool, event.input);
}

// Copilot prompts for each file that a call changes, under another tool's name.
std::vector<std::string> FileDigests(const policy::Event& event) {
  std::vector<std::string> digests;
  if (event.action != Action::kWrite) return digests;
  for (const policy::PathFact& fact : event.paths) {
    if (digests.size() < kMaxFilesOfACall) digests.push_back(ShortDigest(fact.normal.path));
  }
  return digests;
}

}  // namespace

Memory Memory::FromJson(const Json& value) {
  Memory memory;
  if (const Json& state = Member(value, "state"); state.is_object()) memory.state_ = state;
  for (const Json& call : Member(value, "open_calls")) {
    memory.open_calls_.push_back({TextOf(call, "id"), TextOf(call, "deed"),
                                  static_cast<journal::Seq>(IntegerMember(call, "seq").value_or(0)),
                                  FlagOf(call, "granted")});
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
  const std::string id = ShortDigest(call.call_id);
  Open({id, DeedDigest(call.tool, call.input), seq, granted});
  if (!call.call_id.empty()) return;
  for (std::string& file : FileDigests(call)) Open({id, std::move(file), seq, granted});
}

void Memory::Open(OpenCall opened) {
  // Whatever would join an earlier twin joins this one.
  std::erase_if(open_calls_, [&](const OpenCall& open) {
    return open.id_digest == opened.id_digest && open.deed_digest == opened.deed_digest;
  });
  open_calls_.push_front(std::move(opened));
  if (open_calls_.size() > kMaxOpenCalls) open_calls_.pop_back();
}

std::optional<OpenCall> Memory::JoinPrompt(const policy::Event& prompt) {
  const auto find = [this](const std::string& deed) {
    return std::ranges::find(open_calls_, deed, &OpenCall::deed_digest);
  };
  auto call = find(DeedDigest(prompt.tool, prompt.input));
  if (call == open_calls_.end()) {
    if (const auto files = FileDigests(prompt); files.size() == 1) call = find(files.front());
  }
  if (call == open_calls_.end()) return std::nullopt;
  OpenCall joined = *call;
  call->granted = false;
  return joined;
}

void Memory::RememberPrompt(const policy::Event& prompt, journal::Seq seq, bool granted) {
  Open({"", EarlyPromptDigest(prompt), seq, granted});
}

std::optional<OpenCall> Memory::JoinCall(const policy::Event& call) {
  // Most harnesses never prompt first, and are spared the digest.
  if (std::ranges::count(open_calls_, "", &OpenCall::id_digest) == 0) return std::nullopt;
  const auto prompt =
      std::ranges::find(open_calls_, EarlyPromptDigest(call), &OpenCall::deed_digest);
  if (prompt == open_calls_.end()) return std::nullopt;
  OpenCall joined = std::move(*prompt);
  open_calls_.erase(prompt);
  return joined;
}

std::optional<journal::Seq> Memory::JoinResult(const policy::ToolResult& result) {
  const bool has_id = !result.call_id.empty();
  const std::string digest =
      has_id ? ShortDigest(result.call_id) : DeedDigest(result.tool, result.input);
  const auto call = std::ranges::find(open_calls_, digest,
                                      has_id ? &OpenCall::id_digest : &OpenCall::deed_digest);
  if (call == open_calls_.end()) return std::nullopt;
  const journal::Seq seq = call->seq;
  // Claude Code asks twice about a relative path, with one id.
  std::erase_if(open_calls_,
                [&](const OpenCall& open) { return open.seq == seq || open.id_digest == digest; });
  return seq;
}

}  // namespace cordon::supervisor
