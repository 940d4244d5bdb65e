#include "terminal/open_calls.h"

#include <algorithm>
#include <utility>

#include "select.h"

namespace cordon::harness {
namespace {

// A harness reports no result for a call that it finds invalid.
constexpr std::size_t kMaxOpenCalls = 64;

bool CallsOneOf(const policy::Call& call, const std::vector<std::string>& tools) {
  return std::ranges::any_of(tools,
                             [&](const auto& tool) { return MatchesWildcard(tool, call.tool); });
}

bool DoTheSame(const policy::Call& a, const policy::Call& b) {
  if (a.tool != b.tool) return false;
  if (a.command_lines.empty()) return a.input == b.input;
  return a.command_lines == b.command_lines && a.directory == b.directory;
}

}  // namespace

void OpenCalls::Add(policy::Call call) {
  // Claude Code asks again, with the same id, once it has made a path absolute.
  if (!call.call_id.empty()) {
    std::erase_if(entries_, [&](const Entry& open) { return open.call.call_id == call.call_id; });
  }
  entries_.push_back({.call = std::move(call), .number = ++added_});
  if (entries_.size() > kMaxOpenCalls) entries_.pop_front();
}

void OpenCalls::Announce(const policy::Call& prompt) {
  const auto entry = std::find_if(entries_.rbegin(), entries_.rend(), [&](const Entry& open) {
    return !open.announced && DoTheSame(open.call, prompt);
  });
  if (entry != entries_.rend()) entry->announced = true;
}

void OpenCalls::End(const policy::ToolResult& result, const Json& input) {
  const auto entry = std::ranges::find_if(entries_, [&](const Entry& open) {
    if (!result.call_id.empty()) return open.call.call_id == result.call_id;
    return open.call.tool == result.tool && open.call.input == input;
  });
  if (entry != entries_.end()) entries_.erase(entry);
}

void OpenCalls::Drop(std::uint64_t number) {
  std::erase_if(entries_, [&](const Entry& open) { return open.number == number; });
}

const policy::Call* OpenCalls::AnyOf(const std::vector<std::string>& tools) const {
  const auto entry = std::ranges::find_if(
      entries_, [&](const Entry& open) { return CallsOneOf(open.call, tools); });
  return entry == entries_.end() ? nullptr : &entry->call;
}

std::vector<OpenCalls::Entry*> OpenCalls::Behind(const Sighting& sighting,
                                                 const std::vector<std::string>& tools) {
  std::vector<Entry*> fitting;
  for (Entry& open : entries_) {
    if (CallsOneOf(open.call, tools) && sighting.Describes(open.call)) fitting.push_back(&open);
  }
  // A prompt that names no call would otherwise fit one that needed no prompt and is running.
  const bool nameless = !sighting.whole && !sighting.end;
  if ((announces_ && nameless) || std::ranges::any_of(fitting, &Entry::announced)) {
    std::erase_if(fitting, [](const Entry* open) { return !open->announced; });
  }
  std::ranges::stable_sort(fitting, {}, &Entry::attempts);
  std::vector<Entry*> distinct;
  for (Entry* open : fitting) {
    const auto same = [&](const Entry* kept) { return DoTheSame(kept->call, open->call); };
    if (std::ranges::none_of(distinct, same)) distinct.push_back(open);
  }
  return distinct;
}

}  // namespace cordon::harness
