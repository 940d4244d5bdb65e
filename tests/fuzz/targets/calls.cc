// What a harness sends: paths, command lines, hook payloads and its output.
#include <algorithm>
#include <map>

#include "cordon/base/text.h"
#include "cordon/harness/conversation.h"
#include "cordon/harness/dialect.h"
#include "cordon/harness/output.h"
#include "cordon/harness/pilot.h"
#include "cordon/harness/screen.h"
#include "cordon/paths/glob.h"
#include "cordon/paths/normalize.h"
#include "cordon/paths/wildcard.h"
#include "cordon/policy/policy.h"
#include "cordon/profile/shipped.h"
#include "cordon/shell/analyze.h"
#include "fuzz/targets/targets.h"

namespace cordon::fuzz {
namespace {

// Links of every awkward kind, and no real file.
class MadeUpTree final : public paths::View {
 public:
  std::optional<std::string> ReadLink(const std::string& path) const override {
    const auto link = links_.find(path);
    return link == links_.end() ? std::nullopt : std::optional(link->second);
  }
  bool FoldsCase(const std::string& directory) const override {
    return directory.starts_with("/w/fold");
  }
  bool IsDirectory(const std::string& path) const override { return path.size() % 2 == 0; }
  std::vector<std::string> List(const std::string& directory, std::size_t) const override {
    if (directory.size() > 8) return {};
    return {"a", "out", ".git"};
  }

 private:
  std::map<std::string, std::string> links_ = {
      {"/w/out", "/etc"}, {"/w/up", ".."}, {"/w/loop", "loop"}, {"/w/in", "a/b"}, {"/back", "/w"}};
};

void CheckSpelling(std::string_view spelling, const paths::Context& context) {
  for (const auto last_link : {paths::LastLink::kFollow, paths::LastLink::kKeep}) {
    const paths::Normal normal = paths::Normalize(spelling, context, last_link);
    if (!normal.relative) continue;
    Require(normal.problem.empty(), "only a safe path is inside the root");
    for (const std::string_view name : Split(*normal.relative, '/')) {
      Require(!name.empty() && name != "..", "a relative path stays below the root");
    }
    Require(paths::Normalize(normal.path, context, last_link).path == normal.path ||
                !paths::Normalize(normal.path, context, last_link).problem.empty(),
            "a normal form is its own");
  }
}

struct LoadedHarness {
  profile::Profile profile;
  policy::Policy policy;
};

// By the name of any shipped harness.
const LoadedHarness* FindHarness(std::string_view name) {
  static const auto kHarnesses = [] {
    std::map<std::string, LoadedHarness, std::less<>> harnesses;
    const std::vector<profile::Listing> shipped_profiles = profile::ListShipped().value();
    for (const profile::Listing& shipped : shipped_profiles) {
      if (shipped.role != profile::Role::kHarness) continue;
      const auto loaded =
          profile::Load({{shipped.name, "destructive", "loop-detection"}}, {}).value();
      harnesses.emplace(
          shipped.name,
          LoadedHarness{loaded,
                        policy::Policy::Compile(loaded, {.root = "/w", .home = "/h"}).value()});
    }
    return harnesses;
  }();
  const auto found = kHarnesses.find(name);
  return found == kHarnesses.end() ? nullptr : &found->second;
}

}  // namespace

void PosixPath(std::string_view input) {
  const auto [spelling, pattern] = FirstLine(input);
  const MadeUpTree tree;
  const paths::Context context{.root = "/w", .home = "/h", .view = &tree};
  CheckSpelling(spelling, context);
  std::ignore = paths::Expand(pattern, context);
  Require(
      !paths::MatchesWildcard(pattern, spelling) || paths::WildcardAdmitsPrefix(pattern, spelling),
      "a text that matches is a prefix of one that does");
  if (const auto glob = paths::Glob::Compile(pattern)) {
    for (const auto letter_case : {paths::Case::kSensitive, paths::Case::kFolded}) {
      Require(!glob->Matches(spelling, letter_case) || glob->Covers(spelling, letter_case),
              "a glob covers what it matches");
      glob->MayMatchBelow(spelling, letter_case);
    }
  }
}

void WindowsPath(std::string_view input) {
  const auto [spelling, root] = FirstLine(input);
  paths::Context context{.flavor = paths::Flavor::kWindows};
  const Result<std::string> normal_root = paths::NormalizeRoot(root, context);
  if (!normal_root) return;
  context.root = *normal_root;
  CheckSpelling(spelling, context);
}

void ShellLine(std::string_view input) {
  const Result<shell::Analysis> analysis = shell::Analyze(input);
  if (!analysis) return;
  for (const shell::Command& command : analysis->commands) {
    Require(!command.words.empty(), "a command has a program");
    Require(command.certain.value_or(0) <= Join(command.words, " ").size(),
            "what is certain is part of the command");
  }
}

void HookPayload(std::string_view input) {
  const auto [name, payload] = FirstLine(input);
  const LoadedHarness* loaded = FindHarness(name);
  if (loaded == nullptr) return;
  const auto dialect = harness::Dialect::Find(loaded->profile.harness.name, loaded->profile);
  const auto event = dialect ? dialect->Parse(payload) : Failure(dialect.error());
  if (!event) return;
  if (const auto* result = std::get_if<policy::ToolResult>(&event->what)) {
    loaded->policy.Observe(*result, Json::object());
  } else if (const auto* call = std::get_if<policy::Call>(&event->what)) {
    const MadeUpTree tree;
    const policy::Event examined = policy::Examine(*call, loaded->policy.scope(), &tree);
    const policy::Opinion opinion = loaded->policy.Decide(examined, Json::object()).deciding;
    Require(examined.fault.empty() || opinion.verdict == Verdict::kDeny,
            "a call that cannot be examined is denied");
    dialect->Reply(call->kind, {opinion.verdict == Verdict::kAllow, opinion.reason});
    std::ignore = dialect->Rewrite(*call, call->input);
  }
}

void HarnessOutput(std::string_view input) {
  const auto [name, output] = FirstLine(input);
  const LoadedHarness* loaded = FindHarness(name);
  if (loaded == nullptr) return;
  const auto answer = [loaded, text = output](std::size_t cut) {
    harness::OutputReader reader(loaded->profile.harness);
    reader.Feed(text.substr(0, cut));
    reader.Feed(text.substr(cut));
    return reader.Finish(0).answer;
  };
  Require(answer(0) == answer(output.size() / 2), "how output is cut up changes nothing");
}

void TerminalOutput(std::string_view input) {
  harness::Screen screen;
  screen.Feed(input.substr(0, input.size() / 2));
  screen.Feed(input.substr(input.size() / 2));
  Require(screen.Text().find('\x1b') == std::string::npos, "a screen holds only text");
}

// A harness's name, a hook payload, and the screen that follows it.
void PromptScreen(std::string_view input) {
  const auto [name, rest] = FirstLine(input);
  const auto [payload, screen] = FirstLine(rest);
  const LoadedHarness* loaded = FindHarness(name);
  if (loaded == nullptr || !loaded->profile.harness.terminal) return;
  const auto dialect =
      harness::Dialect::Find(loaded->profile.harness.name, loaded->profile).value();
  harness::Pilot::Instant now;
  harness::Pilot pilot(loaded->profile.harness, now);
  pilot.Hear({.session = "s", .what = harness::SessionStart()}, "{}", now);
  if (const auto event = dialect.Parse(payload)) {
    pilot.Hear(*event, payload, now);
    if (const auto* call = std::get_if<policy::Call>(&event->what)) pilot.Allow(*call);
  }
  for (int look = 0; look < 3; ++look) {
    const harness::Intention intention = pilot.Look(screen, now += std::chrono::seconds(20));
    const auto* prompt = std::get_if<harness::ScreenPrompt>(&intention);
    if (prompt == nullptr) continue;
    Require(prompt->key.empty() || pilot.StillShows(screen), "a key is for a prompt on the screen");
    pilot.Resume(now);
  }
  pilot.LastWord(screen, 0);
}

void PackedConversation(std::string_view input) {
  const auto [name, packed] = FirstLine(input);
  const LoadedHarness* loaded = FindHarness(name);
  if (loaded == nullptr) return;
  const auto files = harness::UnpackConversation(loaded->profile.harness, packed, "/h");
  if (!files) return;
  for (const harness::GeneratedFile& file : *files) {
    Require(file.path == file.path.lexically_normal() && IsWithin(file.path, "/h"),
            "a conversation's files stay in the home");
  }
}

}  // namespace cordon::fuzz
