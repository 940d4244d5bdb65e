#include <algorithm>

#include "planning.h"

namespace cordon::sandbox {
namespace {

using testing::HasSubstr;
using Grants = Planning;

TEST_F(Grants, TheNarrowerRuleWinsInAnyOrder) {
  File(home / "data/out/private/public/notes/a");
  auto& [read, write, hide, cache] = profile.filesystem;
  read = {"~/data", "~/data/out/private/public/"};
  write = {"~/data/out", "~/data/out/private/public/notes"};
  hide = {"~/data/out/private"};
  for (int order = 0; order < 4; ++order) {
    std::ranges::reverse(order % 2 == 0 ? read : write);
    Replan();
    EXPECT_EQ(At(home / "data/x"), Seen::kReadOnly);
    EXPECT_EQ(At(home / "data/out/x"), Seen::kWritable);
    EXPECT_EQ(At(home / "data/out/private/x"), Seen::kAbsent);
    EXPECT_EQ(At(home / "data/out/private/public/x"), Seen::kReadOnly);
    EXPECT_EQ(At(home / "data/out/private/public/notes/x"), Seen::kWritable);
  }
}

TEST_F(Grants, AContradictionIsRefused) {
  File(home / "data/a");
  profile.filesystem = {.write = {"~/data"}, .hide = {home / "data/"}};
  EXPECT_THAT(Refusal(), HasSubstr("both hides"));
}

TEST_F(Grants, HideTakesWildcardsAndFollowsLinks) {
  File(home / "data/a/key.pem");
  File(home / "data/b/key.pem");
  Link(home / "alias", File(home / "data/plain"));
  profile.filesystem = {.read = {"~/data", "~/data/b/key.pem"},
                        .hide = {"~/data/*/*.pem", "~/alias", "**/.env"}};
  Replan();
  EXPECT_FALSE(Sees(home / "data/a/key.pem"));
  EXPECT_TRUE(Sees(home / "data/b/key.pem"));
  EXPECT_FALSE(Sees(home / "data/plain"));
}

TEST_F(Grants, HideReachesTheSystemAndToolchains) {
  OnPath(Program(home / "tool/bin/tool").parent_path());
  profile.filesystem.hide = {"/usr/include", "~/tool"};
  Replan();
  EXPECT_NE(Mounted<Mask>("/usr/include"), nullptr);
  EXPECT_FALSE(Sees(home / "tool/bin/tool"));
}

TEST_F(Grants, TheWayToAHiddenPathCannotBeRenamed) {
  File(home / "out/a/secret");
  profile.filesystem = {.write = {"~/out"}, .hide = {"~/out/a/secret"}};
  Replan();
  EXPECT_NE(Mounted<Bind>(home / "out/a"), nullptr);
}

TEST_F(Grants, AWideGrantShowsNeitherTheStateNorAnotherCheckout) {
  File(state / "key");
  request.absent.push_back(File(home / "src/sibling/file").parent_path());
  profile.filesystem = {.read = {"~/.local"}, .write = {".."}};
  Replan();
  EXPECT_EQ(At(home / "src/new"), Seen::kWritable);
  EXPECT_FALSE(Sees(home / "src/sibling/file"));
  EXPECT_FALSE(Sees(state / "key"));
}

TEST_F(Grants, TheHomeIsGrantedWithoutItsDotfiles) {
  File(home / "notes/a");
  profile.filesystem.read = {"~"};
  Replan();
  EXPECT_TRUE(Sees(home / "notes/a"));
  EXPECT_FALSE(Sees(home / ".ssh/id_ed25519"));
  EXPECT_FALSE(Sees(checkout));
}

TEST_F(Grants, ALinkIsKeptAndItsDestinationBound) {
  File(scratch / "disk/data/a");
  Link(home / "data", "../disk/data");
  profile.filesystem.read = {"~/data"};
  Replan();
  EXPECT_EQ(Mounted<Symlink>(home / "data")->destination, "../disk/data");
  EXPECT_TRUE(Sees(scratch / "disk/data/a"));
}

TEST_F(Grants, ALinkThatAWorkerCouldHaveMadeGrantsNothing) {
  Link(worktree / "data", home / ".ssh");
  profile.filesystem.read = {"data"};
  Replan();
  EXPECT_FALSE(Sees(home / ".ssh"));

  Link(home / "out/data", home / ".ssh");
  profile.filesystem = {.read = {"~/out/data"}, .write = {"~/out"}};
  EXPECT_THAT(Refusal(), HasSubstr("a worker could have made the link"));
}

TEST_F(Grants, WhatCannotBeGrantedIsRefusedWithTheReason) {
  File(state / "key");
  Link(home / "loop", "loop");
  const std::pair<std::string, std::string> cases[] = {{"~/missing", "does not exist"},
                                                       {"~/loop", "does not exist"},
                                                       {"/", "too wide"},
                                                       {"~", "too wide"},
                                                       {"/tmp", "too wide"},
                                                       {state, "state directory"},
                                                       {checkout / ".git", "another checkout"}};
  for (const auto& [entry, reason] : cases) {
    profile.filesystem.write = {entry};
    EXPECT_THAT(Refusal(), HasSubstr(reason)) << entry;
  }
}

}  // namespace
}  // namespace cordon::sandbox
