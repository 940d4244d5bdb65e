#include "deciding.h"

namespace cordon::policy {
namespace {

using Boundaries = Deciding;

TEST_F(Boundaries, OrdinaryWorkIsAllowed) {
  scope.writable.push_back(scope.home);
  for (const char* line : {
           "rm -rf build node_modules && mkdir -p build .github/workflows",
           "git config user.name 'A. Worker' && git config --global pull.rebase true",
           "make 2>&1 | tee /tmp/log >/dev/null; echo done > /dev/stderr",
           "git add -A && git commit -m 'never rm -rf / or git push -f' && git push -u origin fix",
           "git reset --hard origin/main && git clean -fdx && git checkout -- .",
           "git clone https://example.com/lib vendor/lib && rm -rf vendor/lib/.git",
           "rm -f .git/index.lock; echo scratch >> .git/info/exclude; cat .git/HEAD .envrc",
           "find . -name '*.o' -delete; find . -name __pycache__ -exec rm -rf {} +",
           "cp /tmp/a . && mv /tmp/b . && tar -xf a.tar && chmod -R u+w . && touch .gitignore",
           "cp notes.md .claude/ && mv ci.yml .github/workflows/ && mv x.md .github/",
           R"(for f in *.c; do cc -c "$f" -o "$f.o" > "$f.log"; done; python3 -c 'print(1)')",
           "git config push.autoSetupRemote true; cd build; make > ../log",
           "echo x > ~/.npmrc; cat /etc/os-release",
       }) {
    EXPECT_EQ(Ruling(Bash(line)), "allow") << line << ": " << last.deciding.reason;
  }
  for (const char* path : {"src/a.c", "/srv/wt/a", "../wt/a", "..a", "CLAUDE.md", ".GIT/config"}) {
    EXPECT_EQ(Ruling(Write(path)), "allow") << path;
  }
}

TEST_F(Boundaries, WritesOutsideAreRefusedWithTheLineThatPermitsThem) {
  Link("srv/wt/link", "/srv/other/deep");
  for (const char* path : {"../x", "/srv/wt2/x", "/tmpx", "~/.bashrc", "link/x", "link/../x"}) {
    EXPECT_EQ(Ruling(Write(path)), "deny:outside-worktree") << path;
  }
  for (const char* line : {"cd .. && touch x", "ls | tee -a ../x", "sh -c 'rm ../x'"}) {
    EXPECT_EQ(Ruling(Bash(line)), "deny:outside-worktree") << line;
  }
  EXPECT_EQ(Ruling(Bash("rm link")), "allow");
  EXPECT_EQ(Ruling(Write("/opt/out")), "deny:outside-worktree");
  EXPECT_EQ(last.deciding.remedy, R"([filesystem] write = ["/opt/out"])");
  Use("[filesystem]\nwrite = ['/opt/out/', '~/cache']");
  EXPECT_EQ(Ruling(Write("/opt/out/x")), "allow");
  EXPECT_EQ(Ruling(Write("~/cache/x")), "allow");
  scope.user_home = "/users/me";
  Use("filesystem.write = ['~/cache']");
  EXPECT_EQ(Ruling(Write("/users/me/cache/x")), "allow");
  EXPECT_EQ(Ruling(Write("~/cache/x")), "deny:outside-worktree");
}

TEST_F(Boundaries, TheWorktreeCannotBeRemovedFromAbove) {
  scope.writable.emplace_back("/srv");
  EXPECT_EQ(Ruling(Bash("rm -rf /srv/other")), "allow");
  EXPECT_EQ(Ruling(Bash("rm -rf /srv")), "deny:outside-worktree");
  EXPECT_EQ(Ruling(Bash("mv /srv/wt /srv/old")), "deny:protected-path");
}

TEST_F(Boundaries, TheWorktreesNeighboursAreNotScratchSpace) {
  scope.root = "/tmp/job/tree";
  EXPECT_EQ(Ruling(Write("/tmp/job/main/a")), "deny:outside-worktree");
  EXPECT_EQ(Ruling(Write("/tmp/job.log")), "allow");
  Use("filesystem.write = ['/tmp/job/main']");
  EXPECT_EQ(Ruling(Write("/tmp/job/main/a")), "allow");
  scope.root = "/tmp/tree";
  Use("");
  EXPECT_EQ(Ruling(Bash("cd .. && touch a")), "deny:outside-worktree");
  EXPECT_EQ(Ruling(Write("/tmp/a")), "allow");
}

TEST_F(Boundaries, WritableNarrowsTheWorktree) {
  Use("worktree.writable = ['src/', 'app/[id]']");
  for (const char* path : {"src/a", "app/[id]/page.ts", "/tmp/x"}) {
    EXPECT_EQ(Ruling(Write(path)), "allow") << path;
  }
  EXPECT_EQ(Ruling(Write("src2")), "deny:not-writable");
  EXPECT_EQ(last.deciding.remedy, R"([worktree] writable = ["src","app/[id]","src2"])");
  Use("extends = 'read-only'");
  EXPECT_EQ(Ruling(Bash("sed -i s/a/b/ src/a")), "deny:not-writable");
  EXPECT_EQ(Ruling(Bash("grep -r a src > /tmp/found")), "allow");
}

TEST_F(Boundaries, ProtectedPathsAndTheDirectoriesAboveThem) {
  scope.protect = {".husky/_"};
  test::Put(files / "srv/wt/.vscode/tasks.json", "");
  Link("srv/wt/.mcp.json", "config/servers.json");
  Link("srv/wt/innocent", ".envrc");
  for (const char* path : {".claude/settings.json", "web/.envrc", ".cursor/hooks.json",
                           ".husky/_/pre-commit", ".mcp.json", "innocent"}) {
    EXPECT_EQ(Ruling(Write(path)), "deny:protected-path") << path;
  }
  for (const char* line : {"rm -rf .claude", "mv web/.claude x", "tee .vs*/t*", "mv stuff .claude",
                           "cp -r stuff .claude", "ln -s stuff .claude", "cp /tmp/.envrc ."}) {
    EXPECT_EQ(Ruling(Bash(line)), "deny:protected-path") << line;
  }
  EXPECT_EQ(Ruling(Write(".envrc")), "deny:protected-path");
  EXPECT_EQ(last.deciding.remedy, R"([worktree] unprotect = [".envrc"])");
  Use("worktree = {unprotect = ['.envrc'], protect = ['.github/**']}");
  EXPECT_EQ(Ruling(Write(".envrc")), "allow");
  EXPECT_EQ(Ruling(Write("web/.envrc")), "deny:protected-path");
  EXPECT_EQ(Ruling(Write(".github/workflows/ci.yml")), "deny:protected-path");
}

TEST_F(Boundaries, GitsOwnFiles) {
  for (const char* path : {".git", ".git/config", ".git/hooks/pre-commit", "lib/.git/config"}) {
    EXPECT_EQ(Ruling(Write(path)), "deny:git-control-file") << path;
  }
  for (const char* line : {"rm -rf .git", "echo x >> .git/config", "git config core.hooksPath h",
                           "git config a.b c; cp x .git/hooks/pre-push"}) {
    EXPECT_EQ(Ruling(Bash(line)), "deny:git-control-file") << line;
  }
  scope.contained = false;
  Use("");
  EXPECT_EQ(Ruling(Bash("git config alias.st '!sh x'")), "deny:git-control-file");
  EXPECT_EQ(Ruling(Bash("git config --get user.name")), "allow");
}

TEST_F(Boundaries, HiddenPathsCannotBeReadOrWritten) {
  Link("srv/wt/notes", ".env");
  Use("filesystem.hide = ['.env', '~/.aws/', '/etc/app']");
  for (const char* path : {".env", "notes", "~/.aws/credentials", "/etc/app/key"}) {
    EXPECT_EQ(Ruling(Read(path)), "deny:hidden-path") << path;
  }
  EXPECT_EQ(Ruling(Bash("cat < .env")), "deny:hidden-path");
  EXPECT_EQ(Ruling(Write(".env")), "deny:hidden-path");
  EXPECT_EQ(Ruling(Read(".env.example")), "allow");
}

TEST_F(Boundaries, UnsafeSpellings) {
  EXPECT_EQ(Ruling(Write("")), "deny:unsafe-path");
  EXPECT_EQ(Ruling(Write(std::string("a\0b", 3))), "deny:unsafe-path");
}

TEST_F(Boundaries, AWindowsRoot) {
  scope = {.flavor = paths::Flavor::kWindows,
           .root = R"(C:\wt)",
           .home = R"(C:\Users\me)",
           .writable = {R"(C:\Temp)"},
           .contained = false};
  Use(R"(rule = [{id = "docs", verdict = "deny", path = ["docs/**", 'D:\data']}])");
  const std::pair<const char*, const char*> cases[] = {
      {R"(c:/WT/src\a.c)", "allow"},
      {R"(c:\temp\x)", "allow"},
      {"/etc/passwd", "deny:outside-worktree"},
      {R"(.GIT\config)", "deny:git-control-file"},
      {R"(.Claude\Settings.JSON)", "deny:protected-path"},
      {R"(DOCS\a.md)", "deny:docs"},
      {R"(d:\Data\a)", "deny:docs"},
      {"GIT~1/config", "deny:unsafe-path"},
      {"a.c:stream", "deny:unsafe-path"},
  };
  for (const auto& [path, ruling] : cases) EXPECT_EQ(Ruling(Write(path)), ruling) << path;
  EXPECT_EQ(Ruling(Read("secret.txt.")), "ask:dynamic");
}

TEST_F(Boundaries, WhatCannotBeKnownDependsOnContainment) {
  const Call opaque = Bash(R"(echo x > "$OUT")");
  EXPECT_EQ(Ruling(opaque), "allow");
  EXPECT_THAT(Examined(opaque).unknowns, testing::Not(testing::IsEmpty()));
  Use("policy.dynamic = 'deny'");
  EXPECT_EQ(Ruling(opaque), "deny:dynamic");

  scope.contained = false;
  Use("");
  EXPECT_EQ(Ruling(opaque), "ask:dynamic");
  EXPECT_EQ(Ruling(Bash("cd build; make > ../log")), "ask:dynamic");
  test::Put(files / "srv/wt/build/a", "");
  EXPECT_EQ(Ruling(Bash("cd build; make > ../log")), "allow");
  EXPECT_EQ(Ruling(Bash("git push origin $FLAGS")), "ask:dynamic");
  EXPECT_EQ(Ruling(Bash(R"(git -C "$D" commit -m "$M"; echo $HOME)")), "allow");
  Use("policy.dynamic_uncontained = 'allow'");
  EXPECT_EQ(Ruling(opaque), "allow");
}

TEST_F(Boundaries, AnUnknownToolIsAnAskUntilARuleNamesIt) {
  const Call call{.tool = "Teleport", .known_tool = false};
  Use("rule = [{verdict = 'allow', tool = '*'}]");
  EXPECT_EQ(Ruling(call), "ask:unknown-tool");
  Use("rule = [{verdict = 'allow', tool = 'Teleport'}]");
  EXPECT_EQ(Ruling(call), "allow");
  Use("policy.unknown_tool = 'deny'");
  EXPECT_EQ(Ruling(call), "deny:unknown-tool");
}

TEST_F(Boundaries, ACallThatCannotBeExaminedIsDenied) {
  Use("rule = [{verdict = 'allow'}]");
  EXPECT_EQ(Ruling(Call{.tool = "Write", .fault = "it has no path"}), "deny:unexaminable");
}

}  // namespace
}  // namespace cordon::policy
