#include "supervised.h"

namespace cordon::test {
namespace {

class Guarding : public Supervised {
 protected:
  Finished Guard(const Json& payload, const Words& options = {}) const {
    Words arguments = {"guard", "claude"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return Cordon(arguments, Dump(payload));
  }

  static Json Write(std::string_view path) {
    return {{"hook_event_name", "PreToolUse"},
            {"tool_name", "Write"},
            {"tool_input", {{"file_path", path}, {"content", "x"}}}};
  }
};

TEST_F(Guarding, ASessionsCallsShareAJournalThatVerifiesAndReplays) {
  const Words profile = {"-p", SaveProfile(kDenyPublish)};
  EXPECT_EQ(Guard(BashCall("make"), profile).exit_code, 0);
  const Finished denied = Guard(BashCall("npm publish"), profile);
  EXPECT_EQ(denied.exit_code, 2);
  EXPECT_THAT(denied.err, HasSubstr("Releases go through CI."));
  EXPECT_EQ(Records("decision").size(), 2);
  EXPECT_EQ(Cordon({"verify", "last"}).exit_code, 0);
  EXPECT_EQ(Cordon({"replay", "last"}).exit_code, 0);

  Json elsewhere = BashCall("make");
  elsewhere["session_id"] = "session-2";
  Guard(elsewhere, profile);
  EXPECT_EQ(Records("decision").size(), 1);
}

TEST_F(Guarding, WritesStayInTheWorktree) {
  Sh("ln -s .. up");
  for (const std::string& path :
       {Words::value_type("src/new.txt"), (worktree / "new.txt").native()}) {
    EXPECT_EQ(Guard(Write(path)).exit_code, 0) << path;
  }
  for (const char* path :
       {"../x", "up/x", "/etc/passwd", "/tmp/x", "~/.bashrc", ".git", ".mcp.json"}) {
    EXPECT_EQ(Guard(Write(path)).exit_code, 2) << path;
  }
  EXPECT_EQ(Guard(BashCall("make >/dev/null 2>/dev/stderr")).exit_code, 0);
  EXPECT_EQ(Guard(BashCall("cd .. && touch x")).exit_code, 2);
}

TEST_F(Guarding, WhatCannotBeKnownIsAnAskHereAndAllowedInASandbox) {
  const Json call = BashCall("echo x >\"$OUT\"");
  EXPECT_EQ(Guard(call).exit_code, 2);
  EXPECT_EQ(Records("decision").at(0)["ask"]["outcome"], "unattended");
  EXPECT_EQ(Inside(Hook(call)).exit_code, 0);
}

TEST_F(Guarding, TheArmFollowsTheRoot) {
  const Words windows = {"--root", R"(C:\wt\)"};
  for (const char* path : {R"(src\app.py)", "c:/WT/app.py"}) {
    EXPECT_EQ(Guard(Write(path), windows).exit_code, 0) << path;
  }
  for (const char* path : {R"(..\x)", "/etc/passwd", "GIT~1/config", R"(.GIT\hooks\x)", "NUL"}) {
    EXPECT_EQ(Guard(Write(path), windows).exit_code, 2) << path;
  }
  cwd = home;
  EXPECT_EQ(Guard(Write("src/x"), {"--root", "work/"}).exit_code, 0);
  EXPECT_EQ(Guard(Write("../project/x"), {"--root", "work/"}).exit_code, 2);
}

TEST_F(Guarding, BadInputOfAnyKindDenies) {
  for (const std::string& payload : {std::string(), std::string("{"), std::string("[]"),
                                     std::string(1'000'000, '['), std::string(20'000'000, ' ')}) {
    const Finished finished = Cordon({"guard", "claude"}, payload);
    EXPECT_EQ(finished.exit_code, 2) << payload.size();
    EXPECT_THAT(finished.err, HasSubstr("cannot be read"));
  }
  EXPECT_EQ(Records("decision").size(), 5);
  EXPECT_EQ(Guard(BashCall("ls"), {"-p", "no-such-profile"}).exit_code, 2);
  EXPECT_EQ(Guard(BashCall("ls"), {"--no-such-option"}).exit_code, 2);
  environment["CORDON_STATE_DIR"] = "/proc/no-such-directory";
  EXPECT_EQ(Guard(BashCall("ls")).exit_code, 2);
}

TEST_F(Guarding, StateHoldsAcrossCallsAtOnce) {
  Put(scratch / "call.json", Dump(BashCall("ls")));
  const std::string allowed = Sh(
      fmt::format("for i in $(seq 20); do ({} guard claude -p {} <{} >/dev/null 2>&1 && echo ok) & "
                  "done | wc -l",
                  CordonProgram(), SaveProfile("[limits]\ntool_calls = 7"), scratch / "call.json"));
  EXPECT_EQ(allowed, "7");
  EXPECT_EQ(Records("decision").size(), 20);
  EXPECT_EQ(Cordon({"verify", "last"}).exit_code, 0);
}

TEST_F(Guarding, ADamagedSessionDeniesAndDoesNotCountAfresh) {
  const Words profile = {"-p", SaveProfile("[limits]\ntool_calls = 5")};
  EXPECT_EQ(Guard(BashCall("ls"), profile).exit_code, 0);
  const Path session = std::filesystem::directory_iterator(state / "sessions")->path();
  Put(session, "{\"run\": ");
  const Finished denied = Guard(BashCall("ls"), profile);
  EXPECT_EQ(denied.exit_code, 2);
  EXPECT_THAT(denied.err, HasSubstr(session.native() + " is damaged"));
  std::filesystem::remove(session);
  EXPECT_EQ(Guard(BashCall("ls"), profile).exit_code, 0);
}

TEST_F(Guarding, AResultThatCannotBeRecordedStopsTheSession) {
  EXPECT_EQ(Guard(BashCall("ls")).exit_code, 0);
  const Path journal = LastJournal();
  Json result = BashCall("ls");
  result["hook_event_name"] = "PostToolUse";
  std::filesystem::rename(journal, scratch / "journal");
  std::filesystem::create_directory(journal);
  Guard(result);
  std::filesystem::remove(journal);
  std::filesystem::rename(scratch / "journal", journal);
  EXPECT_THAT(Guard(BashCall("ls")).err, HasSubstr("session was stopped"));
}

TEST_F(Guarding, AStopDeniesTheRestOfTheSession) {
  const Words profile = {"-p", SaveProfile(std::string(kDenyPublish) + "stop = true")};
  EXPECT_EQ(Guard(BashCall("ls"), profile).exit_code, 0);
  EXPECT_EQ(Guard(BashCall("npm publish"), profile).exit_code, 2);
  EXPECT_THAT(Guard(BashCall("ls"), profile).err, HasSubstr("session was stopped"));
}

}  // namespace
}  // namespace cordon::test
