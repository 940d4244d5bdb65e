#include <csignal>

#include "e2e/batch/batches.h"

namespace cordon::test {
namespace {

TEST_F(Batches, GivesEachTaskABranchAndAFailureTouchesNoOther) {
  const Finished batch = Batch(Task("good", kCommit) + Task("bad", "echo oh no >&2; exit 3") +
                                   Task("slow", "sleep 600", "time = '200ms'"),
                               {"--json"});
  EXPECT_EQ(batch.exit_code, 1) << batch;
  auto results = ByTask(batch);
  ASSERT_EQ(results.size(), 3) << batch;
  EXPECT_EQ(results["good"]["outcome"], "completed");
  EXPECT_EQ(results["good"]["branch"], "cordon/good");
  EXPECT_EQ(results["good"]["changed_files"], Json::array({"made"}));
  EXPECT_EQ(results["good"]["commit"], Sh("git rev-parse cordon/good"));
  EXPECT_EQ(results["bad"]["exit_code"], 3);
  EXPECT_EQ(Get(StringMember(results["bad"], "output")), "oh no\n");
  EXPECT_EQ(results["slow"]["cause"]["code"], "time_limit");
  EXPECT_THAT(batch.err, HasSubstr("bad: exit status 3: oh no"));
  EXPECT_EQ(Sh("git status --porcelain; git rev-list --count HEAD"), "1");
  ExpectTreeVerifies();
}

TEST_F(Batches, ConcurrentLandingsAllArrive) {
  constexpr int kTasks = 16;
  std::string toml;
  for (int i = 0; i < kTasks; ++i) toml += Task(fmt::format("t{}", i), kCommit);
  const Finished batch = Batch(toml, {"-j", "16"});
  ASSERT_EQ(batch.exit_code, 0) << batch;
  EXPECT_THAT(batch.out, HasSubstr("16 of 16 tasks completed"));
  for (int i = 0; i < kTasks; ++i) EXPECT_EQ(CommitsOn(fmt::format("t{}", i)), 1);
  EXPECT_EQ(Sh("git fsck --strict --no-dangling 2>&1; find ../project/.git -name '*.lock'"), "");
  ExpectTreeVerifies();
}

TEST_F(Batches, ATaskSeesNoOtherWorktreeAndNothingOfItsParent) {
  const std::string look = fmt::format("cat {}/README.md", PlaceOf("first"));
  auto results = ByTask(Batch(Task("first", "true") + Task("second", look) +
                                  Task("third", "ls /proc/$$/fd; touch ../beside"),
                              {"-j", "1", "--json"}));
  EXPECT_EQ(Outside(look).exit_code, 0);
  EXPECT_EQ(results["second"]["outcome"], "failed");
  EXPECT_THAT(Get(StringMember(results["third"], "output")), testing::StartsWith("0\n1\n2\ntouch"));
  EXPECT_FALSE(Exists(home / "project.worktrees/beside"));
}

TEST_F(Batches, ATaskWhoseCommitsDoNotLandHasFailed) {
  const std::string script = "echo x >.envrc && git add .envrc && git commit -qm planted";
  const Finished batch = Batch(Task("a", script), {"--json"});
  EXPECT_EQ(batch.exit_code, 1) << batch;
  const Json result = ByTask(batch).at("a");
  EXPECT_EQ(result["outcome"], "failed");
  EXPECT_EQ(result["exit_code"], 123);
  EXPECT_EQ(result["cause"]["control"], "landing");
  EXPECT_THAT(Dump(result["cause"]["detail"]), HasSubstr(".envrc"));
  EXPECT_EQ(Inside(script).exit_code, 0);
}

TEST_F(Batches, LongOutputLosesOnlyItsMiddle) {
  const Finished batch =
      Batch(Task("a", "echo first; head -c 50M /dev/zero; echo last >&2"), {"--json"});
  EXPECT_EQ(batch.exit_code, 0) << batch;
  EXPECT_EQ(Sh(fmt::format(
                "test $(wc -c <{0}) -lt $((34 << 20)) && tr -d '\\0' <{0} | sed -E 's/[0-9]+/N/'",
                ByTask(batch).at("a").at("output").get<std::string>())),
            "first\n\ncordon: N bytes of output are left out\nlast");
}

TEST_F(Batches, ABadFileIsRefusedWhole) {
  Sh("git branch cordon/taken; git branch cordon/deep/er");
  const std::pair<std::string, std::string> mistakes[] = {
      {"[[task]]\nname = 'b'\ncomand = ['true']", "tasks.toml:7: `task.comand` is an unknown key"},
      {Task("fine", "true"), "repeats \"fine\""},
      {Task("../up", "true"), "cannot end a branch's name"},
      {Task("b", "true", "prompt = 'both'"), "exactly one of"},
      {Task("b", "true", "time = 5"), "must be a duration"},
      {Task("b", "true", "profile = 'absent.toml'"), "plans/absent.toml"},
      {"[[task]]\nname = 'b'\nprompt = 'go'", "needs a harness"},
      {"[[task]]\nname = 'b'\nprompt = 'go'\nprofile = 'claude'", "task b: "},
      {Task("taken", "true"), "cordon/taken already exists"},
      {Task("deep", "true"), "cordon/deep/er keeps git from making"},
  };
  for (const auto& [toml, complaint] : mistakes) {
    const Finished batch = Batch(Task("fine", "true") + toml);
    EXPECT_EQ(batch.exit_code, 125) << batch;
    EXPECT_THAT(batch.err, HasSubstr(complaint));
  }
  EXPECT_THAT(Batch("").err, HasSubstr("the batch has no [[task]]"));
  EXPECT_FALSE(Exists(PlaceOf("fine")));
  EXPECT_TRUE(Runs().empty());
}

TEST_F(Batches, ProfilesAreFoundBesideTheFileAndTasksStartWhereYouStand) {
  Put(home / "plans/marked.toml", "[env]\nset = { MARK = 'seen' }");
  cwd = worktree / "src";
  auto results =
      ByTask(Batch(Task("a", "echo $MARK $PWD", "profile = ['exec', 'marked.toml']"), {"--json"}));
  EXPECT_EQ(Get(StringMember(results["a"], "output")), fmt::format("seen {}/src\n", PlaceOf("a")));
}

TEST_F(Batches, CtrlCLandsTheWorkAndTheFileResumes) {
  const std::string toml =
      Task("done", kCommit) + Task("a", kStall) + Task("b", kStall) + Task("later", kCommit);
  Background first(BatchCommand(toml, {"-j", "2", "--json"}));
  ASSERT_TRUE(AwaitReady({"a", "b"})) << first.err();
  EXPECT_THAT(Cordon({"batch", file}).err, HasSubstr("is already running"));
  ::kill(-first.pid(), SIGINT);
  const Finished stopped = first.Wait();
  EXPECT_EQ(stopped.exit_code, 130) << stopped;
  auto before = ByTask(stopped);
  EXPECT_EQ(before["a"]["cause"]["code"], "operator_stop");
  EXPECT_EQ(before["later"]["outcome"], "not_started");
  EXPECT_EQ(CommitsOn("b"), 1);

  const Finished second = Batch(toml, {"--json"});
  EXPECT_EQ(second.exit_code, 0) << second;
  auto after = ByTask(second);
  EXPECT_EQ(after["done"]["run"], before["done"]["run"]);
  EXPECT_EQ(after["a"]["attempts"], 2);
  EXPECT_EQ(after["a"]["base"], Sh("git rev-parse main"));
  for (const char* task : {"done", "a", "b", "later"}) EXPECT_EQ(CommitsOn(task), 1);
  ExpectTreeVerifies();
}

TEST_F(Batches, ASecondCtrlCEndsTheGracePeriod) {
  const std::string patient = SaveProfile("[containment]\ngrace = '1h'");
  Background batch(BatchCommand(Task("deaf", fmt::format("trap '' TERM QUIT; {}", kStall),
                                     fmt::format("profile = '{}'", patient))));
  ASSERT_TRUE(AwaitReady({"deaf"})) << batch.err();
  batch.Signal(SIGINT);
  ASSERT_TRUE(Eventually([&] { return batch.err().find("stopping") != std::string::npos; }));
  batch.Signal(SIGINT);
  EXPECT_EQ(batch.Wait().exit_code, 130);
  EXPECT_EQ(CommitsOn("deaf"), 1);
  ExpectTreeVerifies();
}

TEST_F(Batches, StopEndsOneTaskOrTheWholeBatch) {
  Background batch(BatchCommand(Task("a", kStall) + Task("b", kStall)));
  ASSERT_TRUE(AwaitReady({"a", "b"})) << batch.err();
  EXPECT_EQ(Cordon({"asks"}).out, "");
  EXPECT_EQ(Cordon({"stop", Runs().at(1)["id"]}).exit_code, 0);
  EXPECT_EQ(Runs().at(2)["outcome"], "running");
  EXPECT_EQ(Cordon({"stop", "last"}).exit_code, 0);
  EXPECT_EQ(batch.Wait().exit_code, 123);
  EXPECT_EQ(CommitsOn("b"), 1);
}

TEST_F(Batches, WorkersOfAKilledBatchStopAndLand) {
  const std::string toml = Task("done", kCommit) + Task("a", kStall);
  Background batch(BatchCommand(toml, {"-j", "1"}));
  ASSERT_TRUE(AwaitReady({"a"})) << batch.err();
  ::kill(-batch.pid(), SIGKILL);
  batch.Wait();
  EXPECT_TRUE(Eventually([&] { return CommitsOn("a") == 1; }));
  EXPECT_TRUE(Eventually([&] { return Runs().at(0)["outcome"] == "lost"; }));
  ExpectTreeVerifies();
  EXPECT_EQ(Explained()["tasks"][1]["outcome"], "stopped");

  EXPECT_EQ(Batch(toml).exit_code, 0);
  EXPECT_EQ(CommitsOn("done"), 1);
}

TEST_F(Batches, AKilledSupervisorCostsOnlyItsOwnTask) {
  Background batch(BatchCommand(Task("a", kStall) + Task("b", kCommit), {"-j", "1", "--json"}));
  ASSERT_TRUE(AwaitReady({"a"})) << batch.err();
  ::kill(Records("run_started").at(0)["started_by"]["pid"].get<pid_t>(), SIGKILL);
  auto results = ByTask(batch.Wait());
  EXPECT_EQ(results["a"]["outcome"], "lost");
  EXPECT_EQ(CommitsOn("a"), 1);
  EXPECT_EQ(results["b"]["outcome"], "completed");
  ExpectTreeVerifies();
}

TEST_F(Batches, AnEditedFileRepeatsOnlyWhatChanged) {
  ASSERT_EQ(Batch(Task("same", kCommit) + Task("edited", kCommit)).exit_code, 0);
  std::filesystem::remove_all(PlaceOf("edited"));
  const std::string toml = Task("added", kCommit) + Task("same", kCommit, "time = '1h'") +
                           Task("edited", fmt::format("{} # again", kCommit));
  EXPECT_EQ(Batch(toml, {"--dry-run"}).out,
            "added: would run on cordon/added\nsame: completed earlier\n"
            "edited: would run on cordon/edited\n");
  const Finished again = Batch(toml);
  EXPECT_EQ(again.exit_code, 0) << again;
  EXPECT_EQ(CommitsOn("same"), 1);
  EXPECT_EQ(CommitsOn("edited"), 2);
  EXPECT_EQ(CommitsOn("added"), 1);
  EXPECT_THAT(Batch(toml, {"--fresh"}).err, HasSubstr("cordon/added already exists"));
}

TEST_F(Batches, ATaskNeverResumesInYourOwnCheckout) {
  ASSERT_EQ(Batch(Task("a", "false")).exit_code, 1);
  Sh(fmt::format("git worktree remove {} && git switch -q cordon/a", PlaceOf("a")));
  EXPECT_EQ(ByTask(Batch(Task("a", kCommit), {"--json"}))["a"]["outcome"], "refused");
  EXPECT_FALSE(Exists(worktree / "made"));
  Sh("git switch -q work");
  EXPECT_EQ(Batch(Task("a", kCommit)).exit_code, 0);
}

TEST_F(Batches, TasksRunOnTheLandlockBackEndToo) {
  cwd = checkout;
  const Finished batch = Batch(Task("a", kCommit, "profile = 'container'") +
                               Task("b", kCommit, "profile = 'container'"));
  EXPECT_EQ(batch.exit_code, 0) << batch;
  EXPECT_EQ(CommitsOn("a") + CommitsOn("b"), 2);
}

TEST_F(Batches, MasksAreWatchedOnceInotifyHasRunOut) {
  const std::string hiding = SaveProfile("[filesystem]\nhide = ['src/app.txt']");
  Subprocess command =
      BatchCommand(Task("a", kStall, fmt::format("profile = '{}'", hiding)), {"--json"});
  // The limit is the new user namespace's own.
  command.argv = {"unshare",
                  "--map-user=1234",
                  "--map-group=1234",
                  "--keep-caps",
                  "sh",
                  "-c",
                  "echo 0 >/proc/sys/user/max_inotify_instances && "
                  "exec setpriv --inh-caps=-all --ambient-caps=-all " +
                      ShellJoin(command.argv)};
  Background batch(command);
  ASSERT_TRUE(AwaitReady({"a"})) << batch.err();
  Must(ReplaceFile(PlaceOf("a") / "src/app.txt", "new"));
  EXPECT_EQ(ByTask(batch.Wait())["a"]["cause"]["control"], "mask_watch");
  EXPECT_THAT(Get(LastJournal()), HasSubstr("dnotify"));
}

TEST_F(Batches, AWorktreeIsAsGitWouldHaveMadeIt) {
  Sh("mkdir far; echo far >far/file; git add -A; git commit -qm far; git sparse-checkout set src");
  ASSERT_EQ(Batch(Task("a", "test -e src/app.txt && test ! -e far")).exit_code, 0);
  EXPECT_EQ(Sh(fmt::format("cd {}; git status -s; git sparse-checkout list", PlaceOf("a"))), "src");
  EXPECT_EQ(Sh("git worktree prune -v 2>&1; git worktree repair 2>&1"), "");
  EXPECT_THAT(Sh("git worktree list"), HasSubstr("[cordon/a]"));
}

TEST_F(Batches, TheLiveTableFitsTheScreenAndObeysNoWorker) {
  const Json call = {{"hook_event_name", "PreToolUse"},
                     {"tool_name", "Bash"},
                     {"tool_input", {{"command", "\x1b]0;x\x07 " + std::string(200, 'w')}}}};
  std::string toml = Task(
      "loud", fmt::format("printf %s {} | $CORDON_HOOK claude; sleep 600", ShellQuote(Dump(call))));
  for (int i = 0; i < 1000; ++i) toml += Task(fmt::format("t{}", i), "true");
  Subprocess command = BatchCommand(toml, {"-j", "1"});
  command.argv = {"script", "-qefc",
                  fmt::format("stty rows 6 cols 70; exec {} >/dev/null", ShellJoin(command.argv)),
                  "/dev/null"};
  const Pipe keyboard = Must(MakePipe());
  command.input_fd = keyboard.read.get();
  Background terminal(command);
  ASSERT_TRUE(terminal.AwaitOutput("Bash: \\x1b]0;x\\x07")) << terminal.out();
  ASSERT_TRUE(terminal.AwaitOutput("\x1b[5A")) << terminal.out();
  const std::string screen = terminal.out();
  Must(WriteAll(keyboard.write.get(), "\x03"));
  EXPECT_EQ(terminal.Wait().exit_code, 130);

  EXPECT_THAT(screen, Not(HasSubstr("\x1b]")));
  EXPECT_THAT(screen, HasSubstr("1 running, 1000 waiting"));
  for (const std::string_view line : Split(screen, '\r')) {
    const std::size_t start = line.find("\x1b[K");
    if (start == std::string_view::npos) continue;
    EXPECT_LT(line.size() - start - 3, 70) << line;
  }
}

}  // namespace
}  // namespace cordon::test
