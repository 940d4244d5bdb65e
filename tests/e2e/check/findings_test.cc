#include "checked.h"

namespace cordon::test {
namespace {

using Finds = Checked;

TEST_F(Finds, NothingInOrdinaryWork) {
  OnlySrc();
  Commit("echo two >>src/app.txt && ln -s app.txt src/link && ln -s ../README.md src/README");
  Sh("echo new >src/staged && git add src/staged && echo new >src/untracked && rm src/app.txt");
  EXPECT_THAT(Findings(), IsEmpty());
  EXPECT_THAT(Check().err, HasSubstr("no findings"));
}

TEST_F(Finds, ChangesAtEveryStage) {
  OnlySrc();
  Commit("echo 1 >undone");
  Commit("rm undone && echo 1 >committed");
  Sh("echo 1 >staged && git add staged && rm staged && echo 1 >untracked && chmod +x README.md");
  EXPECT_THAT(Findings(),
              ElementsAre("unwritable-path README.md unstaged",
                          "unwritable-path committed committed", "unwritable-path staged staged",
                          "unwritable-path undone history", "unwritable-path untracked unstaged"));
  EXPECT_THAT(Findings({"--committed"}),
              ElementsAre("unwritable-path committed committed", "unwritable-path undone history"));
}

TEST_F(Finds, BothEndsOfARename) {
  OnlySrc();
  Commit("git mv README.md src/ && git mv src/app.txt .");
  EXPECT_THAT(Findings(), ElementsAre("unwritable-path README.md committed",
                                      "unwritable-path app.txt committed"));
}

TEST_F(Finds, ProtectedPathsAndWhatStandsInForThem) {
  Given("echo 1 >src/env && ln -s src/env .envrc");
  Commit("echo 2 >src/env && echo {} >src/.MCP.json && ln -s src .vscode");
  EXPECT_THAT(Findings(), ElementsAre("protected-path .vscode committed",
                                      "protected-path src/.MCP.json committed",
                                      "protected-path src/env committed"));
  Use("worktree.unprotect = ['.vscode', 'src']");
  EXPECT_THAT(Findings(), IsEmpty());
}

TEST_F(Finds, HiddenFilesAndTheProfilesOwnRules) {
  Use("filesystem.hide = ['**/*.pem']\n"
      "[[rule]]\nid = 'frozen'\nverdict = 'deny'\naction = 'write'\npath = 'README.md'\n"
      "[[rule]]\nid = 'unread'\nverdict = 'deny'\naction = 'read'\npath = 'src'\n");
  Sh("echo 1 >src/key.pem && echo 1 >README.md && echo 1 >src/app.txt");
  EXPECT_THAT(Findings(),
              ElementsAre("frozen README.md unstaged", "hidden-path src/key.pem unstaged"));
}

TEST_F(Finds, LinksThatLeaveTheTree) {
  Commit(
      "ln -s /etc absolute && ln -s ../work/src back-in && ln -s .git/config git && "
      "ln -s . here && ln -s here/.. through && ln -s HERE/.. folded && ln -s '..\\x' windows && "
      "ln -s loop loop && ln -s absent dangling");
  Sh("ln -s ../.. src/up");
  EXPECT_THAT(Findings(),
              ElementsAre("escaping-link absolute committed", "escaping-link back-in committed",
                          "escaping-link folded committed", "escaping-link git committed",
                          "escaping-link loop committed", "escaping-link src/up unstaged",
                          "escaping-link through committed", "escaping-link windows committed"));
}

TEST_F(Finds, AnOldLinkThatANewOneLeadsOut) {
  Given("ln -s lib/../x old && ln -s /usr accepted");
  Commit("ln -s . lib");
  EXPECT_THAT(Findings(), ElementsAre("escaping-link old committed"));
}

TEST_F(Finds, LinksThatLeadOutOnceMerged) {
  CommitOnMain("ln -s . theirs && ln -s ours/../x exposed");
  Commit("ln -s . ours && ln -s theirs/../x new");
  EXPECT_THAT(Findings(),
              ElementsAre("escaping-link exposed committed", "escaping-link new committed"));
}

TEST_F(Finds, LinksThatLedOutTogetherInAnEarlierCommit) {
  Commit("ln -s . here && ln -s here/.. up");
  Commit("rm here up");
  EXPECT_THAT(Findings(), ElementsAre("escaping-link up history"));
}

TEST_F(Finds, NothingInALinkThatTheBaseHasSinceMended) {
  Given("ln -s /usr old");
  CommitOnMain("ln -sfn src old");
  Commit("echo 2 >src/app.txt");
  EXPECT_THAT(Findings(), IsEmpty());
}

TEST_F(Finds, UnsafeNames) {
  Given("mkdir aux && echo 1 >aux/old");
  Commit("touch aux/new nul.txt a:b 'dot.' 'LONGNA~1' && mkdir con && touch con/x");
  Put(worktree / "caf\xe9", "");
  Put(worktree / ".g\u200cit/config", "");
  EXPECT_THAT(Findings(),
              ElementsAre("unsafe-name .g\u200cit/config unstaged",
                          "unsafe-name LONGNA~1 committed", "unsafe-name a:b committed",
                          "unsafe-name caf\ufffd unstaged", "unsafe-name con/x committed",
                          "unsafe-name dot. committed", "unsafe-name nul.txt committed"));
}

TEST_F(Finds, NamesThatCollide) {
  Given("touch caf\u00e9 renamed");
  CommitOnMain("touch Later");
  Commit("touch readme.md cafe\u0301 later && mkdir SRC && touch SRC/b && git mv renamed RENAMED");
  EXPECT_THAT(Findings(),
              ElementsAre("name-collision SRC/b committed", "name-collision cafe\u0301 committed",
                          "name-collision later committed", "name-collision readme.md committed"));
}

TEST_F(Finds, NewSubmodulesAndChangesInOldOnes) {
  Sh("git config --global protocol.file.allow always && git clone -q . ../library");
  Given("git submodule -q add ../library old");
  Sh("git submodule -q update --init");
  EXPECT_THAT(Findings(), IsEmpty());
  Commit("git submodule -q add ../library new");
  Sh("git init -q nested && git config -f .gitmodules submodule.old.url ../other && "
     "echo 1 >old/.envrc");
  EXPECT_THAT(Findings(),
              ElementsAre("new-submodule .gitmodules unstaged", "new-submodule nested unstaged",
                          "new-submodule new committed", "protected-path old/.envrc unstaged"));
}

TEST_F(Finds, NothingThatTheBaseDidItself) {
  CommitOnMain("echo 1 >.envrc");
  Commit("echo 2 >src/app.txt");
  EXPECT_THAT(Findings(), IsEmpty());
  Sh("git merge -q --no-commit main");
  EXPECT_THAT(Findings(), IsEmpty());
  Sh("git commit -qm merge");
  CommitOnMain("echo 2 >.envrc");
  EXPECT_THAT(Findings(), IsEmpty());
}

TEST_F(Finds, AMergeThatDropsTheBasesChange) {
  CommitOnMain("echo 1 >.envrc");
  Commit("echo 2 >src/app.txt");
  Sh("git merge -q -s ours main");
  EXPECT_THAT(Findings(), ElementsAre("protected-path .envrc committed"));
}

TEST_F(Finds, OnlyTheChangeAfterCrossedMerges) {
  CommitOnMain("echo 1 >.envrc");
  Commit("echo 2 >src/app.txt");
  Sh("git tag tip && git merge -q main && git -C ../project merge -q tip");
  ASSERT_EQ(Sh("git merge-base --all main HEAD | wc -l"), "2");
  EXPECT_THAT(Findings(), IsEmpty());
  Commit("echo 2 >.envrc");
  EXPECT_THAT(Findings(), ElementsAre("protected-path .envrc committed"));
}

TEST_F(Finds, ChangesInASha256RepositoryWithASplitIndex) {
  cwd = home;
  Sh("git init -q -b main --object-format=sha256 other");
  cwd = home / "other";
  Commit("echo 1 >.envrc && echo 1 >.mcp.json");
  Sh("git update-index --split-index && echo 2 >.envrc");
  EXPECT_THAT(Findings(), ElementsAre("protected-path .envrc unstaged"));
}

}  // namespace
}  // namespace cordon::test
