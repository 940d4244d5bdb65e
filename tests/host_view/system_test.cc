#include "planning.h"

namespace cordon::sandbox {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using System = Planning;
using Variables = Planning;
using Caches = Planning;

TEST_F(System, IsReadOnlyAndTheUsersFilesAreAbsent) {
  Replan();
  EXPECT_EQ(At("/usr/bin/env"), Seen::kReadOnly);
  EXPECT_EQ(Mounted<Bind>("/usr")->owner, Owner::kSystem);
  for (const Path& path : {home / ".ssh", checkout, state, Path("/etc/shadow"), Path("/etc/npmrc"),
                           Path("/etc/ssl/private"), Path("/etc/claude-code"), Path("/run")}) {
    EXPECT_FALSE(Sees(path)) << path;
  }
}

TEST_F(System, NamesAnAccountThatTheHostNeedNotKnow) {
  request.environment["USER"] = "ada";
  Replan();
  EXPECT_NE(plan.uid, 0U);
  EXPECT_THAT(
      Mounted<Generated>("/etc/passwd")->content,
      HasSubstr(fmt::format("\nada:x:{}:{}::{}:/bin/bash\n", plan.uid, plan.gid, plan.home)));

  request.environment["USER"] = "x:0:0\nevil";
  Replan();
  EXPECT_EQ(plan.environment["USER"], "worker");
}

TEST_F(System, IsTheSameWhateverTheUsersHome) {
  for (const char* shared : {"", "/", "/tmp", "relative", "/usr/sbin"}) {
    request.environment["HOME"] = shared;
    Replan();
    EXPECT_EQ(plan.environment["HOME"], kWorkerHome);
    EXPECT_EQ(At("/usr/sbin"), Seen::kReadOnly) << shared;
    EXPECT_EQ(Mounted<Bind>("/usr")->owner, Owner::kSystem) << shared;
  }
}

TEST_F(System, MasksAHomeThatLiesWithinIt) {
  request.environment["HOME"] = "/usr/share";
  Replan();
  EXPECT_FALSE(Sees("/usr/share/doc"));
}

TEST_F(System, LinksThePrivateHomeToWhatIsShownUnlessADirectoryIsNeeded) {
  File(home / ".config/tool/settings");
  profile.filesystem.read = {"~/.config"};
  Replan();
  EXPECT_EQ(Mounted<Symlink>(plan.home / ".config")->destination, home / ".config");
  plan.mounts.push_back({plan.home / ".config/git/ignore", Generated{}});
  DropLinksInTheWay(plan);
  EXPECT_EQ(Mounted<Symlink>(plan.home / ".config"), nullptr);
  EXPECT_EQ(Mounted<Symlink>(plan.home / "src/work")->destination, worktree);
}

TEST_F(System, RefusesAWorktreeThatHoldsTheHomeOrTheState) {
  for (const Path& holder : {home, scratch.path(), Path("/")}) {
    request.worktree = holder;
    EXPECT_THAT(Refusal(), HasSubstr("contains the home directory"));
  }
  request.worktree = state / "runs";
  EXPECT_THAT(Refusal(), HasSubstr("lies in the state directory"));
  request.worktree = worktree;
  request.state_directory = Link(scratch / "alias", worktree) / "not/yet";
  EXPECT_THAT(Refusal(), HasSubstr("CORDON_STATE_DIR"));
}

TEST_F(Variables, ComeFromAnAllowList) {
  request.environment.insert({{"LC_ALL", "C"}, {"DB_PASSWORD", "x"}, {"CI", "1"}, {"MY_A", "a"}});
  profile.env = {.pass = {"MY_*"}, .set = {{"LC_ALL", "C.UTF-8"}}};
  Replan();
  EXPECT_EQ(plan.environment["MY_A"], "a");
  EXPECT_EQ(plan.environment["LC_ALL"], "C.UTF-8");
  EXPECT_FALSE(plan.environment.contains("DB_PASSWORD"));
  EXPECT_FALSE(plan.environment.contains("CI"));
}

TEST_F(Variables, NeverHoldACredentialOfCordons) {
  request.environment.insert({{"ANTHROPIC_API_KEY", "made-up-provider-key"},
                              {"COPY", "Bearer made-up-provider-key"},
                              {"OPA_TOKEN", "t"},
                              {"OTHER", "kept"}});
  profile.engines.push_back({.token_env = "OPA_TOKEN"});
  profile.env.pass = {"*"};
  Replan();
  EXPECT_EQ(plan.environment["OTHER"], "kept");
  for (const char* name : {"ANTHROPIC_API_KEY", "COPY", "OPA_TOKEN"}) {
    EXPECT_FALSE(plan.environment.contains(name)) << name;
    profile.env.pass = {name};
    EXPECT_THAT(Refusal(), HasSubstr(fmt::format("cannot pass {}", name)));
  }
  profile.env = {.set = {{"KEY", "made-up-provider-key"}}};
  EXPECT_THAT(Refusal(), HasSubstr("cannot set KEY"));
}

TEST_F(Caches, BelongToARepositorysWorkersWithTheSameRights) {
  const auto source = [&] {
    Replan();
    return Mounted<Bind>("/var/cache/cordon")->source;
  };
  const Path first = source();
  request.worktree = File(home / "second/file").parent_path();
  EXPECT_EQ(source(), first);
  profile.worktree.writable = {"src"};
  EXPECT_NE(source(), first);
  profile.worktree.writable = {"."};
  request.repository = File(home / "other/.git/HEAD").parent_path();
  EXPECT_NE(source(), first);
  EXPECT_THAT(WritableOutside(plan, worktree), Contains("/var/cache/cordon"));
}

TEST_F(Caches, AreNotKeptForAReadOnlyWorker) {
  profile.worktree.writable = {};
  Replan();
  EXPECT_THAT(WritableOutside(plan, worktree), Not(Contains("/var/cache/cordon")));
  EXPECT_FALSE(plan.environment.contains("CARGO_HOME"));
}

}  // namespace
}  // namespace cordon::sandbox
