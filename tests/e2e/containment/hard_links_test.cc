#include "contained.h"

namespace cordon::test {
namespace {

class HardLinks : public OnEachBackEnd {
 protected:
  void Install(const std::string& path) const {
    Put(home / "cached", "cached\n", 0755);
    Sh(fmt::format("mkdir -p $(dirname {0}) && touch -d @1000 ~/cached && ln ~/cached {0}", path));
  }
};

TEST_P(HardLinks, EditingAnInstalledFileLeavesTheUsersCacheAlone) {
  // The second of each is installed after a run has dealt with the first.
  for (const std::string path :
       {".venv/lib/python3.12/site-packages/a/a.py", ".venv/lib/python3.12/site-packages/b/b.py",
        "node_modules/.pnpm/a@1/node_modules/a/a.js",
        "node_modules/.pnpm/b@1/node_modules/b/b.js"}) {
    Install(path);
    EXPECT_EQ(Inside(fmt::format("stat -c '%a %Y' {0}; echo edit >>{0}; cat {0}", path)).out,
              "755 1000\ncached\nedit\n");
    EXPECT_EQ(Get(home / "cached"), "cached\n") << path;
    EXPECT_EQ(Inside("true").exit_code, 0);
  }
  Install("node_modules/control.js");
  Sh("echo edit >>node_modules/control.js");
  EXPECT_EQ(Get(home / "cached"), "cached\nedit\n");
}

TEST_P(HardLinks, AnEnvironmentIsFoundUnderAnyNameAndInAnyPlace) {
  const Words paths = {"venv/lib/python3.12/site-packages/a.py",
                       "venv/bin/a",
                       ".tox/py312/lib/python3.12/site-packages/a.py",
                       "envs/r/conda-meta/a",
                       "envs/r/lib/a",
                       "src/web/node_modules/a/a.js"};
  for (const std::string& path : paths) Install(path);
  EXPECT_EQ(Inside("echo edit | tee -a " + Join(paths, " ")).exit_code, 0);
  EXPECT_EQ(Get(home / "cached"), "cached\n");
}

TEST_P(HardLinks, AnEnvironmentIsFoundAroundAWritablePath) {
  const Words paths = {"node_modules/a/a.js", "env/bin/a"};
  for (const std::string& path : paths) Install(path);
  Sh("touch env/pyvenv.cfg");
  const std::string profile = SaveProfile("worktree.writable = ['node_modules/a', 'env/bin']");
  EXPECT_EQ(Inside("echo edit | tee -a " + Join(paths, " "), {"-p", profile}).exit_code, 0);
  EXPECT_EQ(Get(home / "cached"), "cached\n");
}

TEST_P(HardLinks, AnInstallationWithinAnotherEnvironmentIsNoticed) {
  Sh("mkdir -p app/conda-meta app/web/node_modules");
  EXPECT_EQ(Inside("true").exit_code, 0);
  Install("app/web/node_modules/a/a.js");
  EXPECT_EQ(Inside("stat -c %h app/web/node_modules/a/a.js").out, "1\n");
}

TEST_P(HardLinks, AReadOnlyDirectoryIsNoObstacleAndStaysSo) {
  Install("out/node_modules/a/a.js");
  Sh("chmod 555 out/node_modules/a");
  EXPECT_EQ(Inside("stat -c %h out/node_modules/a/a.js; stat -c %a out/node_modules/a").out,
            "1\n555\n");
  Sh("chmod 755 out/node_modules/a");
}

TEST_P(HardLinks, AHiddenFileIsPartedOnceItIsShown) {
  Install("node_modules/key.pem");
  const std::string profile =
      SaveProfile("filesystem.hide = ['**/*.pem']\ncontainment.move_aside = true");
  EXPECT_EQ(Inside("true", {"-p", profile}).exit_code, 0);
  EXPECT_EQ(Inside("stat -c %h node_modules/key.pem").out, "1\n");
}

TEST_P(HardLinks, NoSymbolicLinkIsFollowed) {
  Install("~/elsewhere/file");
  Sh("mkdir node_modules; ln -s ~/elsewhere node_modules/link; ln -s ~/elsewhere .venv");
  EXPECT_EQ(Inside("true").exit_code, 0);
  EXPECT_EQ(Sh("stat -c %h ~/cached"), "2");
}

TEST_P(HardLinks, ATreeThatTheWorkerCannotWriteIsLeftAsItIs) {
  Install("node_modules/a.js");
  const std::string profile = SaveProfile("extends = 'exec'\n[worktree]\nwritable = ['src']");
  EXPECT_EQ(Inside("stat -c %h node_modules/a.js", {"-p", profile}).out, "2\n");
  EXPECT_EQ(Inside("stat -c %h node_modules/a.js").out, "1\n");
}

CORDON_ON_EACH_BACK_END(HardLinks);

}  // namespace
}  // namespace cordon::test
