#include <csignal>
#include <list>

#include <gmock/gmock.h>

#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kCommit =
    "echo ran; echo done >result && git add result && git commit -qm result";

// A remote, and pods that share nothing with each other but that.
class Job : public Workspace {
 public:
  Job() {
    cwd = checkout;
    Sh(fmt::format("git clone -q --bare . {0} && git remote add origin {0}", remote));
    Put(credentials / "password", "made-up-password");
  }

 protected:
  Subprocess Pod(const std::string& script, const std::string& profile = "container") {
    const Path pod = scratch / fmt::format("pod-{}", ++pods_);
    Put(pod / "batch.toml", fmt::format("[[task]]\nname = 'fix'\nprofile = '{}'\ncommand = {}",
                                        profile, Dump({"sh", "-c", script})));
    Must(MakeDirectories(pod / "work"));
    Subprocess command = CordonCommand(
        {"job", pod / "batch.toml", "--repository", remote, "--credentials", credentials});
    command.directory = pod / "work";
    command.environment["CORDON_STATE_DIR"] = pod / "state";
    return command;
  }

  Finished RunPod(const std::string& script) { return Must(RunSubprocess(Pod(script))); }
  std::string OnRemote(const std::string& git) const {
    return Sh(fmt::format("git -C {} {}", remote, git));
  }
  Json Collected() const { return Must(ParseJson(Cordon({"collect", "--json"}).out)); }

  Path remote = scratch / "remote.git";
  Path credentials = scratch / "credentials";

 private:
  int pods_ = 0;
};

TEST_F(Job, PushesItsBranchAndHandsBackAJournalThatVerifies) {
  const Finished pod = RunPod(kCommit);
  ASSERT_EQ(pod.exit_code, 0) << pod;
  EXPECT_EQ(OnRemote("show cordon/fix:result"), "done");
  const Json collected = Collected();
  EXPECT_EQ(collected["state"], "completed");
  EXPECT_EQ(collected["refs"], Json::array());
  EXPECT_EQ(Cordon({"verify", collected["run"]}).exit_code, 0);
  EXPECT_EQ(Cordon({"collect"}).exit_code, 0);
}

TEST_F(Job, ASecondPodRepeatsNothing) {
  ASSERT_THAT(RunPod(kCommit).out, HasSubstr("ran"));
  const Finished again = RunPod(kCommit);
  EXPECT_EQ(again.exit_code, 0) << again;
  EXPECT_EQ(again.out, "");
  const Finished other = RunPod("echo ran");
  EXPECT_EQ(other.exit_code, 125) << other;
  EXPECT_THAT(other.err, HasSubstr("another task named fix"));

  Put(scratch / "batch.toml", "task = [{name = 'fix', command = ['sh', '-c', 'echo ran']}]");
  EXPECT_THAT(Cordon({"collect", scratch / "batch.toml"}).out, HasSubstr("changed"));

  const std::size_t remedy = other.err.find('`') + 1;
  Sh(other.err.substr(remedy, other.err.rfind('`') - remedy));
  EXPECT_EQ(RunPod("echo ran").out, "ran\n");
}

TEST_F(Job, OfPodsThatRaceForTheClaimOneRuns) {
  // Each is held until all have found the task unclaimed.
  Put(remote / "hooks/pre-receive",
      "#!/bin/sh\ntouch push-$$; until [ $(ls push-* | wc -l) -ge 3 ]; do sleep 0.1; done\n", 0755);
  std::list<Background> pods;
  for (int i = 0; i < 3; ++i) pods.emplace_back(Pod(kCommit));
  std::string output;
  for (Background& pod : pods) output += pod.Wait().out;
  EXPECT_EQ(output, "ran\n");
}

TEST_F(Job, AnEvictedPodHandsBackItsWorkAndIsNotRepeated) {
  const std::string script = kCommit + std::string("; echo draft >draft; echo ready; sleep 600");
  Background pod(Pod(script));
  ASSERT_TRUE(pod.AwaitOutput("ready")) << pod.err();
  EXPECT_EQ(Collected()["state"], "claimed");
  pod.Signal(SIGTERM);
  EXPECT_EQ(pod.Wait().exit_code, 1);
  EXPECT_EQ(OnRemote("show cordon/fix:result"), "done");
  EXPECT_EQ(Collected()["state"], "stopped");
  EXPECT_EQ(Sh("git show refs/cordon/jobs/fix/uncommitted:draft"), "draft");

  const Finished retry = RunPod(script);
  EXPECT_EQ(retry.out, "");
  EXPECT_THAT(retry.err, HasSubstr("not spent twice"));
}

TEST_F(Job, OddFilesCostNoUncommittedWork) {
  const Finished pod =
      RunPod("mv src moved && ln -s moved src && rm README.md && mkfifo README.md");
  EXPECT_EQ(pod.exit_code, 0) << pod;
  EXPECT_EQ(OnRemote("ls-tree -r --name-only refs/cordon/jobs/fix/uncommitted"),
            "moved/app.txt\nsrc");
}

TEST_F(Job, WorkThatMayNotLandStaysOffTheBranch) {
  const Finished pod =
      RunPod("git branch extra && echo x >.envrc && git add .envrc && git commit -qm planted");
  EXPECT_EQ(pod.exit_code, 1) << pod;
  EXPECT_EQ(Collected()["state"], "unpushed");
  EXPECT_EQ(OnRemote("rev-parse cordon/fix"), OnRemote("rev-parse main"));
  EXPECT_EQ(OnRemote("branch --list extra"), "");
  EXPECT_THAT(Dump(Collected()["refs"]), HasSubstr("refs/cordon/jobs/fix/kept/heads/cordon/fix"));
}

TEST_F(Job, ABranchThatTheRemoteRefusesIsNotLost) {
  Put(remote / "hooks/update", "#!/bin/sh\n[ $1 != refs/heads/cordon/fix ]\n", 0755);
  EXPECT_EQ(RunPod(kCommit).exit_code, 1);
  EXPECT_EQ(Collected()["state"], "unpushed");
  EXPECT_EQ(Sh("git show refs/cordon/jobs/fix/heads/cordon/fix:result"), "done");
}

TEST_F(Job, WorkThatWasLostIsNotPassedOver) {
  Put(remote / "hooks/update", "#!/bin/sh\n[ $1 != refs/cordon/jobs/fix/uncommitted ]\n", 0755);
  EXPECT_EQ(RunPod("echo draft >draft").exit_code, 1);
  EXPECT_EQ(Collected()["state"], "unpushed");
}

TEST_F(Job, TheWorkerCannotReachTheCredentials) {
  const std::string look = fmt::format("cat {}/password; env; git config --list", credentials);
  EXPECT_THAT(Outside(look).out, HasSubstr("made-up-password"));
  const Finished pod = RunPod(look);
  EXPECT_THAT(pod.out, HasSubstr("remote.origin.url"));
  EXPECT_THAT(pod.out, Not(HasSubstr("password")));
}

TEST_F(Job, ATaskThatCannotStartIsLeftUnclaimed) {
  const Finished shown = Must(RunSubprocess(
      Pod(kCommit, SaveProfile(fmt::format("filesystem.read = ['{}']", credentials)))));
  EXPECT_THAT(shown.err, HasSubstr("could read the git credentials"));
  const Finished refused = Must(RunSubprocess(Pod(kCommit, SaveProfile("limits.scratch = '0'"))));
  EXPECT_EQ(refused.exit_code, 125) << refused;
  EXPECT_EQ(OnRemote("for-each-ref refs/cordon refs/heads/cordon"), "");
  EXPECT_EQ(RunPod(kCommit).exit_code, 0);
}

TEST_F(Job, EachFiringIsATaskOfItsOwn) {
  std::string output;
  for (const char* firing : {"fix-100", "fix-101", "fix-101"}) {
    environment["CORDON_FIRING"] = firing;
    output += RunPod(kCommit).out;
  }
  EXPECT_EQ(output, "ran\nran\n");
  EXPECT_EQ(OnRemote("show cordon/fix-101:result"), "done");
}

TEST_F(Job, CollectingRefusesAChangedJournalAndNamesMissingTasks) {
  ASSERT_EQ(RunPod(kCommit).exit_code, 0);
  Sh("r=refs/cordon/jobs/fix/record; git fetch -q origin $r && git checkout -q FETCH_HEAD && "
     "sed -i s/result/tesult/ journal.jsonl && git commit -qa --amend --no-edit && "
     "git push -qf origin HEAD:$r");
  Put(scratch / "batch.toml",
      "task = [{name = 'fix', command = ['true']}, {name = 'other', command = ['true']}]");
  const Finished collected = Cordon({"collect", scratch / "batch.toml"});
  EXPECT_EQ(collected.exit_code, 1);
  EXPECT_THAT(collected.out, testing::ContainsRegex("damaged .* fix\n *missing .* other\n"));
  EXPECT_EQ(Cordon({"runs"}).out, "");
}

TEST_F(Job, ManifestsTakeTheirRepositoryAndBaseFromTheCheckout) {
  Put(scratch / "batch.toml", "task = [{name = 'fix', command = ['true']}]");
  Sh("git remote set-url origin https://git.test/project.git");
  const Finished written =
      Cordon({"batch", scratch / "batch.toml", "--kubernetes", "--image", "cordon:1"});
  EXPECT_THAT(Dump(Must(ParseJson(written.out))),
              HasSubstr(fmt::format(R"("https://git.test/project.git","--base","{}")",
                                    Sh("git rev-parse HEAD"))));
  EXPECT_THAT(written.err, HasSubstr("not pushed yet"));
  EXPECT_EQ(Sh("git branch --list 'cordon/*'"), "");
}

}  // namespace
}  // namespace cordon::test
