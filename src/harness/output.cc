#include "cordon/harness/output.h"

#include <fmt/format.h>

#include "select.h"

namespace cordon::harness {
namespace {

// A longer line holds a tool's output, never the harness's closing words.
constexpr std::size_t kMaxOutputLine = std::size_t{16} << 20;

}  // namespace

struct OutputReader::Progress {
  void Hold(std::string_view piece) {
    overlong = overlong || held.size() + piece.size() > kMaxOutputLine;
    if (!overlong) held += piece;
  }

  void EndLine() {
    if (const Result<Json> line = ParseJson(held); line && !overlong) {
      for (const profile::OutputRule& rule : rules) {
        if (MatchesPattern(rule.when, *line)) Apply(rule, *line);
      }
    }
    held.clear();
    overlong = false;
  }

  void Apply(const profile::OutputRule& rule, const Json& line) {
    if (!rule.answer.empty()) report.answer = SelectText(line, rule.answer);
    if (!rule.error.empty()) report.error = SelectText(line, rule.error);
    report.finished = rule.finished.value_or(report.finished);
  }

  std::vector<profile::OutputRule> rules;
  std::string held;
  bool overlong = false;
  Report report;
};

OutputReader::OutputReader(const profile::Harness& harness)
    : progress_(std::make_unique<Progress>(Progress{.rules = harness.output})) {}

OutputReader::~OutputReader() = default;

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

Report OutputReader::Finish(int exit_code) {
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
  }
  return std::move(report);
}

}  // namespace cordon::harness
