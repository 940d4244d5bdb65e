#include <algorithm>
#include <cctype>
#include <map>
#include <span>

#include "cordon/base/markdown.h"
#include "cordon/base/sha256.h"
#include "cordon/base/text.h"
#include "cordon/worktree/check.h"

namespace cordon::worktree::check {
namespace {

constexpr std::size_t kShortId = 12;

constexpr std::pair<std::string_view, std::string_view> kRuleTitles[] = {
    {"unwritable-path", "A change outside the writable paths"},
    {"protected-path", "A change to a file that tools run or obey"},
    {"hidden-path", "A change to a hidden file"},
    {"own-profile", "A change that brings its own profile"},
    {"escaping-link", "A symbolic link that leaves the tree"},
    {"new-submodule", "A new submodule, or a new URL for one"},
    {"unsafe-name", "A name that is unsafe on Windows or macOS"},
    {"name-collision", "Two names that are one on Windows or macOS"},
};

std::string_view TitleOf(std::string_view rule) {
  const auto* const known =
      std::ranges::find_if(kRuleTitles, [&](const auto& title) { return title.first == rule; });
  return known == std::end(kRuleTitles) ? "A write that a rule of the profile denies"
                                        : known->second;
}

std::string WhereOf(const Finding& finding) {
  if (finding.commit.empty()) return std::string(Name(finding.stage));
  return fmt::format("in the earlier commit {}", finding.commit.substr(0, kShortId));
}

std::string Sentence(const Finding& finding) {
  return fmt::format("{} ({})", finding.reason, WhereOf(finding));
}

std::string Advice(const Finding& finding) {
  return Sentence(finding) + (finding.remedy.empty() ? "" : "; to permit it: " + finding.remedy);
}

// Runners take "##[" and "##vso[" for a command anywhere in a line.
std::string PartHashes(std::string_view text, std::string_view escaped_hash) {
  std::string parted;
  for (std::size_t i = 0; i < text.size(); ++i) {
    parted += i > 0 && text[i] == '#' && text[i - 1] == '#' ? escaped_hash : text.substr(i, 1);
  }
  return parted;
}

std::string JsonLine(const Json& value) {
  constexpr bool kAsciiOnly = true;
  return PartHashes(value.dump(-1, ' ', kAsciiOnly, Json::error_handler_t::replace), "\\u0023") +
         '\n';
}

template <typename Predicate>
std::string PercentEncode(std::string_view text, Predicate must) {
  std::string encoded;
  for (const unsigned char byte : text) {
    encoded += must(byte) ? fmt::format("%{:02X}", byte) : std::string(1, static_cast<char>(byte));
  }
  return encoded;
}

std::string Uri(std::string_view path) {
  return PercentEncode(path, [](unsigned char byte) {
    return std::isalnum(byte) == 0 &&
           std::string_view("/-._~").find(static_cast<char>(byte)) == std::string_view::npos;
  });
}

// In a SARIF message, brackets make a link and braces a placeholder.
std::string SarifText(std::string_view text) {
  std::string escaped;
  for (const char c : Printable(text)) {
    if (c == '[' || c == ']' || c == '\\') escaped += '\\';
    if (c == '{' || c == '}') escaped += c;
    escaped += c;
  }
  return escaped;
}

Json SarifResult(const Finding& finding) {
  Json place;
  place["artifactLocation"] = {{"uri", Uri(finding.path)}, {"uriBaseId", "%SRCROOT%"}};
  // GitHub takes no result without a line.
  place["region"]["startLine"] = 1;
  Json result = {{"ruleId", finding.rule}, {"level", "error"}};
  result["message"]["text"] = SarifText(Advice(finding));
  result["locations"][0]["physicalLocation"] = std::move(place);
  result["partialFingerprints"]["ruleAndPath/v1"] = Sha256Hex(finding.rule + '\0' + finding.path);
  return result;
}

std::string CommandData(std::string_view text) {
  return PercentEncode(Inert(text), [](unsigned char byte) { return byte == '%'; });
}

std::string CommandProperty(std::string_view text) {
  return PercentEncode(
      Inert(text), [](unsigned char byte) { return byte == '%' || byte == ':' || byte == ','; });
}

std::span<const Finding> FirstFindings(const Outcome& outcome, std::size_t most) {
  return std::span(outcome.findings).first(std::min(most, outcome.findings.size()));
}

}  // namespace

std::string Inert(std::string_view text) {
  return PartHashes(Printable(text), "\\x23");
}

std::string Conclusion(const Outcome& outcome) {
  const std::size_t count = outcome.findings.size();
  return fmt::format("{} finding{} in the changes since {}, under the profile {}",
                     count == 0 ? "no" : std::to_string(count), count == 1 ? "" : "s",
                     outcome.base.substr(0, kShortId), outcome.profile);
}

std::string FormatText(const Outcome& outcome) {
  std::string text;
  for (const Finding& finding : outcome.findings) {
    text += Inert(fmt::format("{}: {}", finding.rule, Sentence(finding))) + '\n';
    if (!finding.remedy.empty()) text += fmt::format("  to permit it: {}\n", Inert(finding.remedy));
  }
  return text;
}

std::string FormatJson(const Outcome& outcome) {
  Json findings = Json::array();
  for (const Finding& finding : outcome.findings) {
    Json& entry = findings.emplace_back(Json{{"rule", finding.rule},
                                             {"path", finding.path},
                                             {"reason", finding.reason},
                                             {"remedy", finding.remedy},
                                             {"stage", Name(finding.stage)}});
    if (!finding.commit.empty()) entry["commit"] = finding.commit;
  }
  return JsonLine({{"base", outcome.base},
                   {"head", outcome.head},
                   {"profile", outcome.profile},
                   {"findings", std::move(findings)}});
}

std::string FormatSarif(const Outcome& outcome, std::string_view tool_version) {
  Json run = {{"results", Json::array()}};
  std::map<std::string_view, std::string_view> titles;
  for (const Finding& finding : outcome.findings) {
    run["results"].push_back(SarifResult(finding));
    titles.emplace(finding.rule, TitleOf(finding.rule));
  }
  Json& driver = run["tool"]["driver"];
  driver = {{"name", "Cordon"}, {"version", tool_version}, {"rules", Json::array()}};
  for (const auto& [rule, title] : titles) {
    driver["rules"].push_back({{"id", rule}, {"shortDescription", {{"text", title}}}});
  }
  return JsonLine({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                   {"version", "2.1.0"},
                   {"runs", Json::array({std::move(run)})}});
}

std::string FormatAnnotations(const Outcome& outcome) {
  // GitHub shows no more than this for a job.
  constexpr std::size_t kMost = 50;
  std::string text;
  for (const Finding& finding : FirstFindings(outcome, kMost)) {
    text += fmt::format("::error file={},title={}::{}\n", CommandProperty(finding.path),
                        CommandProperty(finding.rule), CommandData(Advice(finding)));
  }
  return text;
}

std::string FormatSummary(const Outcome& outcome) {
  // GitHub drops a summary of over 1 MiB, and an escape can be 15 times the size of its character.
  constexpr std::size_t kMostRows = 100;
  constexpr std::size_t kMostBytes = 200;
  const auto cell = [](std::string_view text) { return Markdown(Abbreviate(text, kMostBytes)); };
  std::string text =
      fmt::format("## Cordon check\n\nThere {} {}.\n", outcome.findings.size() == 1 ? "is" : "are",
                  Markdown(Conclusion(outcome)));
  if (outcome.findings.empty()) return text;
  text += "\n| Rule | Finding | Where | To permit it |\n|---|---|---|---|\n";
  for (const Finding& finding : FirstFindings(outcome, kMostRows)) {
    text += fmt::format("| {} | {} | {} | {} |\n", cell(finding.rule), cell(finding.reason),
                        WhereOf(finding), cell(finding.remedy));
  }
  if (outcome.findings.size() > kMostRows) {
    text += fmt::format("\nThe step's output has {} more.\n", outcome.findings.size() - kMostRows);
  }
  return text;
}

}  // namespace cordon::worktree::check
