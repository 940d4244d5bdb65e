#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

class HookCalls : public Workspace {
 protected:
  Json Tool(std::string_view tool, Json input) {
    return {{"hook_event_name", "PreToolUse"},
            {"session_id", "s"},
            {"cwd", worktree},
            {"tool_name", tool},
            {"tool_input", std::move(input)},
            {"tool_use_id", fmt::format("call{}", ++calls_)}};
  }
  Json Shell(std::string_view line) { return Tool("Bash", {{"command", line}}); }
  Json Writing(std::string_view path) {
    return Tool("Write", {{"file_path", path}, {"content", ""}});
  }
  static Json FailureOf(Json call) {
    call["hook_event_name"] = "PostToolUseFailure";
    call["error"] = "Exit code 1";
    return call;
  }

  // Its output is the hook client's exit status for each payload, one digit each.
  Finished Send(const std::vector<Json>& payloads, std::string_view toml, std::string script = "") {
    for (const Json& payload : payloads) {
      script += fmt::format("\nprintf %s {} | $CORDON_HOOK claude >&2; printf $?",
                            ShellQuote(Dump(payload)));
    }
    return Inside(script, {"-p", SaveProfile(toml)});
  }

  // As "recorded>new ", for each verdict that changes.
  std::string Replayed(const Words& options = {}) const {
    Words arguments = {"replay", "last", "--json"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    const Finished replay = Cordon(arguments);
    EXPECT_EQ(replay.exit_code, replay.out.empty() ? 0 : 1) << replay;
    std::string changes;
    for (const std::string_view line : Split(replay.out, '\n')) {
      if (line.empty()) continue;
      const Json change = Must(ParseJson(line));
      changes +=
          fmt::format("{}>{} ", StringMember(change, "recorded"), StringMember(change, "verdict"));
    }
    return changes;
  }

 private:
  int calls_ = 0;
};

TEST_F(HookCalls, TheDefaultsAllowOrdinaryWorkAndExplainRefusals) {
  const Finished run =
      Send({Shell("rm -rf build; git config user.name W"), Writing("/tmp/x"), Writing("/etc/x"),
            Writing(".envrc"), Shell("git push -f"), Tool("Teleport", Json::object())},
           "");
  EXPECT_EQ(run.out, "002222") << run;
  EXPECT_THAT(run.err, HasSubstr(R"(unprotect = [".envrc"])"));
  EXPECT_EQ(Records("decision").back()["rule"], "unknown-tool");
  EXPECT_EQ(Replayed(), "");
}

TEST_F(HookCalls, LinksAreTheWorkersOwnAndReplayNeedsNoFiles) {
  const std::string script = "ln -s /etc /tmp/out; ln -s /tmp/out link";
  EXPECT_EQ(Send({Writing("link/x"), Writing("src/x")}, "", script).out, "20");
  Sh("rm link");
  std::filesystem::remove(scratch / "profile1.toml");
  EXPECT_EQ(Replayed(), "");
}

TEST_F(HookCalls, TheToolCallLimitStopsTheRun) {
  const Finished run = Send({Shell("ls"), Shell("ls"), Shell("ls")}, "limits.tool_calls = 2");
  EXPECT_EQ(run.exit_code, 123) << run;
  EXPECT_EQ(RunEnded()["cause"]["code"], "tool_call_limit");
  EXPECT_EQ(Replayed(), "");
  EXPECT_EQ(Replayed({"-p", "exec"}), "stop>allow ");
}

TEST_F(HookCalls, AReplayListsWhatANewProfileWouldChange) {
  Send({Shell("npm publish"), Shell("rm -r build"), Writing(".envrc"), Shell("ls")}, "");
  const std::string stricter = SaveProfile(
      "extends = 'destructive'\nworktree.unprotect = ['.envrc']\n"
      "rule = [{verdict = 'deny', command = 'npm *', reason = 'Not npm.'}]");
  EXPECT_EQ(Replayed({"-p", stricter}), "allow>deny allow>ask deny>allow ");
  EXPECT_THAT(Cordon({"replay", LastJournal(), "-p", stricter}).out, HasSubstr("Not npm."));
}

TEST_F(HookCalls, AReplayBuildsStateFromResults) {
  std::vector<Json> payloads;
  for (int i = 0; i < 5; ++i) {
    payloads.push_back(Shell("make"));
    payloads.push_back(FailureOf(payloads.back()));
  }
  payloads.push_back(Shell("ls"));
  EXPECT_EQ(Send(payloads, "extends = 'failure-detection'").out, "00000000002");
  EXPECT_EQ(Replayed(), "");
  EXPECT_EQ(Replayed({"-p", "exec"}), "ask>allow ");
  // Calls that would now be refused could not have failed.
  const std::string no_make = SaveProfile("rule = [{verdict = 'deny', command = 'make'}]");
  EXPECT_THAT(Replayed({"-p", "failure-detection", "-p", no_make}),
              testing::EndsWith("ask>allow "));
}

TEST_F(HookCalls, RecordedAnswersAndEnginesOpinionsStand) {
  const std::string rules = R"(rule = [{verdict = "ask", command = "a", set.done = true},
                                       {verdict = "deny", command = "b", state.done = false}])";
  EXPECT_EQ(Send({Shell("a"), Shell("b")}, "ask.mode = 'accept'\n" + rules).out, "00");
  EXPECT_EQ(Replayed({"-p", SaveProfile(rules)}), "");

  const std::string engine = R"([[engine]]
type = "command"
command = ["sh", "-c", '''while read -r _; do echo '{"verdict": "deny"}'; done''']
)";
  EXPECT_EQ(Send({Shell("ls")}, engine).out, "2");
  EXPECT_EQ(Records("decision").at(0)["layer"], "engine");
  EXPECT_EQ(Replayed({"-p", "exec"}), "");
}

}  // namespace
}  // namespace cordon::test
