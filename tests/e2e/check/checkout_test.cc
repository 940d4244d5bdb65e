#include "checked.h"

namespace cordon::test {
namespace {

using Checkout = Checked;

TEST_F(Checkout, RunsNothingOfItsOwn) {
  OnlySrc();
  const Path mark = scratch / "ran";
  Put(scratch / "spy", fmt::format("#!/bin/sh\ntouch {}\ncat\n", mark), 0755);
  Given("echo '* filter=spy diff=spy' >.gitattributes");
  Sh(
      fmt::format("for key in core.fsmonitor filter.spy.clean diff.spy.textconv diff.external; do "
                  "git config $key {}; done; echo 1 >README.md",
                  scratch / "spy"));
  EXPECT_THAT(Findings(), ElementsAre("unwritable-path README.md unstaged"));
  EXPECT_FALSE(std::filesystem::exists(mark));
  Sh("git diff");
  EXPECT_TRUE(std::filesystem::exists(mark));
}

TEST_F(Checkout, CannotHideAChangeInItsIndex) {
  OnlySrc();
  Given("echo 1 >assumed && echo 1 >skipped && echo 1 >filtered");
  Sh("git update-index --assume-unchanged assumed && git update-index --skip-worktree skipped && "
     "echo 2 >assumed && rm skipped && echo 2 >filtered && touch -d yesterday filtered && "
     "mkdir -p ../project/.git/info && echo 'filtered filter=f' >../project/.git/info/attributes "
     "&& "
     "git -c filter.f.clean='echo 1' add filtered");
  ASSERT_EQ(Sh("git status --porcelain"), "");
  EXPECT_THAT(Findings(),
              ElementsAre("unwritable-path assumed unstaged", "unwritable-path filtered unstaged",
                          "unwritable-path skipped unstaged"));
}

TEST_F(Checkout, CannotHideAChangeBehindAReplacedCommit) {
  Commit("echo 1 >.envrc");
  Sh("git replace HEAD main");
  ASSERT_EQ(Sh("git diff main HEAD"), "");
  EXPECT_THAT(Findings({"--committed"}), ElementsAre("protected-path .envrc committed"));
}

TEST_F(Checkout, IgnoresOnlyWhatTheBaseIgnores) {
  OnlySrc();
  Given(R"(printf 'build/\n*.log\n.envrc\n.vscode/\nout/*\n!out/kept\n' >.gitignore)");
  Sh("mkdir -p build .vscode out lib ../project/.git/info && ln -s /usr build/link && "
     "touch build/.mcp.json a.log .envrc .vscode/tasks.json .vscode/other out/a out/kept && "
     "echo '*' >lib/.gitignore && echo excluded >../project/.git/info/exclude && touch excluded");
  EXPECT_THAT(
      Findings(),
      ElementsAre("protected-path .envrc unstaged", "protected-path .vscode/tasks.json unstaged",
                  "unwritable-path excluded unstaged", "unwritable-path lib/.gitignore unstaged",
                  "unwritable-path out/kept unstaged"));
}

TEST_F(Checkout, IsConvertedOnlyAsTheBaseSays) {
  OnlySrc();
  Sh("git lfs install --skip-repo");
  Given(
      "printf '*.bat eol=crlf\\n*.bin filter=lfs\\n' >.gitattributes && echo 1 >a.bat && "
      "echo large >a.bin");
  ASSERT_EQ(Get(worktree / "a.bat"), "1\r\n");
  ASSERT_THAT(Sh("git show HEAD:a.bin"), HasSubstr("oid sha256"));
  EXPECT_THAT(Findings(), IsEmpty());
  Sh("git config core.autocrlf true && printf '# Project\\r\\n' >README.md && echo other >a.bin");
  EXPECT_THAT(Findings(),
              ElementsAre("unwritable-path README.md unstaged", "unwritable-path a.bin unstaged"));
}

TEST_F(Checkout, CannotLoosenItsOwnProfile) {
  Given(
      "mkdir ci && echo \"extends = 'shared.toml'\" >ci/real.toml && ln -s real.toml ci/p.toml && "
      "echo \"worktree.writable = ['src', 'ci']\" >ci/shared.toml");
  profile = {"-p", "ci/p.toml"};
  EXPECT_THAT(Findings(), IsEmpty());
  Commit(
      "echo \"worktree.unprotect = ['**']\" >ci/shared.toml && echo 1 >README.md && rm ci/p.toml");
  const auto expected =
      ElementsAre("unwritable-path README.md committed", "protected-path ci/p.toml committed",
                  "protected-path ci/shared.toml committed");
  EXPECT_THAT(Findings(), expected);
  Sh("ln -s work ../alias");
  profile = {"-p", home / "alias/ci/p.toml"};
  EXPECT_THAT(Findings(), expected);
}

TEST_F(Checkout, CannotBringItsOwnProfile) {
  Commit("echo \"worktree.unprotect = ['**']\" >p.toml && echo 1 >.envrc");
  profile = {"-p", "p.toml"};
  EXPECT_THAT(Findings(), ElementsAre("own-profile p.toml committed"));
}

TEST_F(Checkout, CannotBringAProfileThatIsNoChange) {
  Given("echo ignored.toml >.gitignore && echo \"worktree.unprotect = ['**']\" >removed.toml");
  CommitOnMain("rm removed.toml");
  Commit("echo 1 >.envrc");
  Sh("cp removed.toml ignored.toml && cp removed.toml untracked.toml");
  EXPECT_THAT(Findings({"-p", "ignored.toml"}), ElementsAre("own-profile ignored.toml unstaged"));
  EXPECT_THAT(Findings({"-p", "removed.toml"}), ElementsAre("own-profile removed.toml unstaged"));
  EXPECT_THAT(Findings({"-p", "untracked.toml", "--committed"}),
              ElementsAre("own-profile untracked.toml unstaged"));
}

TEST_F(Checkout, CannotShadowTheBaseWithATag) {
  Commit("echo 1 >.envrc");
  Sh("git tag main");
  EXPECT_THAT(Check().err, HasSubstr("refs/tags/main or refs/heads/main"));
  base = "refs/heads/main";
  EXPECT_THAT(Findings(), ElementsAre("protected-path .envrc committed"));
}

TEST_F(Checkout, ThatIsShallowIsToldOfAFetchThatWorks) {
  Commit("echo 1 >.envrc");
  Commit("rm .envrc");
  CommitOnMain("echo 2 >README.md");
  int clones = 0;
  const auto follow_advice = [&](const std::string& revision, const std::string& set_up) {
    cwd = home;
    Sh(fmt::format("git clone -q --depth 1 -b work file://{} c{}", checkout, ++clones));
    cwd /= fmt::format("c{}", clones);
    Sh(set_up);
    base = revision;
    const Finished refused = Check();
    ASSERT_EQ(refused.exit_code, 2) << refused;
    ASSERT_THAT(refused.err, HasSubstr("shallow"));
    Sh(std::string(Split(refused.err, '`').at(1)));
    EXPECT_THAT(Findings(), ElementsAre("protected-path .envrc history")) << refused;
  };
  follow_advice(Sh("git rev-parse main"), "true");
  follow_advice("origin/main", "true");
  follow_advice("main", "true");
  follow_advice("HEAD~2", "true");
  follow_advice("origin/main", "git fetch -q --depth 1 origin main:refs/remotes/origin/main");
}

TEST_F(Checkout, WithNoSuchBaseIsAnError) {
  for (const char* revision : {"absent", "--output=x", "HEAD:README.md", "^HEAD"}) {
    const Finished finished = Cordon({"check", fmt::format("--base={}", revision)});
    EXPECT_EQ(finished.exit_code, 2);
    EXPECT_THAT(finished.err, HasSubstr("names no commit"));
  }
  cwd = home;
  EXPECT_THAT(Check().err, HasSubstr("not in a git repository"));
}

}  // namespace
}  // namespace cordon::test
