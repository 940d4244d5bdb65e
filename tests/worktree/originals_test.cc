#include "staged_run.h"

namespace cordon::worktree {
namespace {

class Originals : public StagedRun {
 protected:
  Originals() { Put(home / ".config/git/ignore", ".env*\n*.db\n*.o\ndata/\nnode_modules/\n"); }

  // Each as its path, what became of it, and the content of its copy.
  static Words Described(const Landing& landing) {
    Words lines;
    for (const auto& [path, removed, saved_at] : landing.landed.originals) {
      lines.push_back(fmt::format("{} {} {}", path, removed ? "removed" : "changed",
                                  saved_at.empty() ? "unsaved" : Trim(Get(saved_at))));
    }
    return lines;
  }

  Words After(const std::string& script) const {
    Must(SaveUncommitted(Start(), environment));
    Worker(script);
    const Landing landing = Finish();
    EXPECT_EQ(landing.landed.error, "");
    return Described(landing);
  }
};

TEST_F(Originals, OfIgnoredFilesAreKeptIfTheyChange) {
  Sh("mkdir -p data/deep new && touch new/plain && "
     "echo one | tee .env src/.env src/local.db data/deep/rows new/.env >same.db");
  EXPECT_THAT(After("rm -r .env data new; echo two >src/local.db; echo one >same.db"),
              UnorderedElementsAre(".env removed one", "data/deep/rows removed one",
                                   "new/.env removed one", "src/local.db changed one"));
  EXPECT_FALSE(exists(run.directory / "originals/src/.env"));
  EXPECT_EQ(Sh("git ls-tree -r --name-only refs/cordon/r1/before"),
            "README.md\nnew/plain\nsrc/app.txt");
}

TEST_F(Originals, AreNotMadeOfWhatToolsMakeOrWhatIsHiddenOrSwept) {
  profile.filesystem.hide = {".env"};
  Sh("mkdir node_modules data && touch a.o node_modules/a data/a data/CACHEDIR.TAG .env .envrc");
  EXPECT_THAT(After("rm -r a.o node_modules data .envrc"), IsEmpty());
  EXPECT_FALSE(exists(run.directory / "originals"));
}

TEST_F(Originals, ThatAreTooLargeAreStillReported) {
  Sh("truncate -s 1G big.db other.db && mkdir data && cd data && touch $(seq 501)");
  EXPECT_THAT(After("echo >>big.db; rm -r data"),
              ElementsAre("data removed unsaved", "big.db changed unsaved"));
}

TEST_F(Originals, AreNeverReadThroughALink) {
  Sh("echo secret >../secret && ln -s ../secret .env && echo one >local.db");
  EXPECT_THAT(After("rm .env local.db; mkfifo local.db"), ElementsAre("local.db changed one"));
}

TEST_F(Originals, CoverAPlainDirectory) {
  cwd = home / "plain";
  Put(cwd / "notes/draft", "one");
  Put(cwd / "same", "one");
  EXPECT_THAT(After("rm -r notes"), ElementsAre("notes/draft removed one"));
}

TEST_F(Originals, OutlastALandingThatIsRepeated) {
  Sh("echo one >.env");
  Must(SaveUncommitted(Start(), environment));
  Worker("rm .env");
  Land(run, environment);
  EXPECT_THAT(Described(Finish()), ElementsAre(".env removed one"));
}

}  // namespace
}  // namespace cordon::worktree
