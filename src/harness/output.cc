#include "cordon/harness/output.h"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "select.h"
#include "tools.h"

namespace cordon::harness {
namespace {

// A longer line holds a tool's output, never the harness's closing words.
constexpr std::size_t kMaxOutputLine = std::size_t{16} << 20;
constexpr std::size_t kMaxProposalsKept = 256;

}  // namespace

struct OutputReader::Progress {
  void Hold(std::string_view piece) {
    overlong = overlong || held.size() + piece.size() > kMaxOutputLine;
    if (!overlong) held += piece;
  }

  void EndLine() {
    if (const Result<Json> line = ParseJson(held); line && !overlong) {
      for (const profile::OutputRule& rule : rules) {
        for (const Json* part : SelectAll(*line, rule.each)) {
          if (MatchesPattern(rule.when, *part)) Apply(rule, *part);
        }
      }
    }
    held.clear();
    overlong = false;
  }

  void Apply(const profile::OutputRule& rule, const Json& line) {
    if (!rule.answer.empty()) report.answer = SelectJoined(line, rule.answer);
    if (report.answer.size() < kMaxOutputLine) {
      report.answer += SelectJoined(line, rule.answer_part);
    }
    if (!rule.error.empty()) report.error = SelectText(line, rule.error);
    report.finished = rule.finished.value_or(report.finished);
    if (!rule.tool.empty()) NoteProposal(rule, line);
    if (rule.refused) NoteRefusal(SelectText(line, rule.call_id));
  }

  void NoteProposal(const profile::OutputRule& rule, const Json& line) {
    const std::string& named = rule.tool.front();
    proposals.push_front(
        {.call = {.harness = harness,
                  .tool = named.starts_with('=') ? named.substr(1) : SelectText(line, rule.tool),
                  .input = SelectFirst(line, rule.input),
                  .call_id = SelectText(line, rule.call_id)},
         .bytes = Dump(line).size()});
    proposed_bytes += proposals.front().bytes;
    while (proposals.size() > kMaxProposalsKept ||
           (proposed_bytes > kMaxOutputLine && proposals.size() > 1)) {
      proposed_bytes -= proposals.back().bytes;
      proposals.pop_back();
    }
  }

  void NoteRefusal(const std::string& call_id) {
    const auto found = std::ranges::find_if(
        proposals, [&](const Proposal& proposal) { return proposal.call.call_id == call_id; });
    if (found == proposals.end() || !listener) return;
    listener(Describe(protocol, std::move(found->call)));
    proposed_bytes -= found->bytes;
    proposals.erase(found);
  }

  struct Proposal {
    policy::Call call;
    std::size_t bytes = 0;
  };

  std::string harness;
  profile::HookProtocol protocol;
  std::vector<profile::OutputRule> rules;
  RefusalListener listener;
  std::deque<Proposal> proposals;  // newest first
  std::size_t proposed_bytes = 0;
  std::string held;
  bool overlong = false;
  Report report;
};

OutputReader::OutputReader(const profile::Harness& harness)
    : progress_(std::make_unique<Progress>(
          Progress{.harness = harness.name, .protocol = harness.hook, .rules = harness.output})) {}

OutputReader::~OutputReader() = default;

void OutputReader::OnRefusal(RefusalListener listener) {
  progress_->listener = std::move(listener);
}

void OutputReader::Feed(std::string_view chunk) {
  // With no rules, the output is not read by lines: all of it is the answer.
  while (!progress_->rules.empty()) {
    const std::size_t end = chunk.find('\n');
    if (end == std::string_view::npos) break;
    progress_->Hold(chunk.substr(0, end));
    progress_->EndLine();
    chunk.remove_prefix(end + 1);
  }
  progress_->Hold(chunk);
}

Report OutputReader::Finish(int exit_code, std::string_view diagnostics) {
  Report& report = progress_->report;
  if (progress_->rules.empty()) {
    report = {.finished = !progress_->overlong, .answer = std::move(progress_->held)};
    if (report.answer.ends_with('\n')) report.answer.pop_back();
    if (!report.finished) report.error = "the harness's answer is longer than 16 MiB";
  } else {
    progress_->EndLine();
  }
  report.finished = report.finished && exit_code == 0;
  if (report.finished) {
    report.error.clear();
  } else if (report.error.empty()) {
    report.error = exit_code == 0 ? "the harness ended without finishing its task"
                                  : fmt::format("the harness ended with status {}", exit_code);
    if (!diagnostics.empty()) report.error += fmt::format(": {}", diagnostics);
  }
  return std::move(report);
}

}  // namespace cordon::harness
