#include <gmock/gmock.h>

#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Absence : public Workspace {
 protected:
  // Each file is made, and can be read with no sandbox.
  void ExpectUnreadable(const std::vector<Path>& files, const Words& options = {}) {
    std::string script = "echo ran; cat";
    for (const Path& file : files) {
      Put(home / file, "made-up-secret\n");
      EXPECT_EQ(Sh("cat ~/" + file.native()), "made-up-secret");
      script += fmt::format(" ~/{} {}", file, home / file);
    }
    EXPECT_EQ(Inside(script, options).out, "ran\n");
  }
  void Install(const Path& program, std::string_view script) {
    Put(home / program, fmt::format("#!/bin/sh\n{}\n", script), 0755);
    environment["PATH"].insert(0, (home / program).parent_path().native() + ":");
  }
};
using Toolchains = Absence;
using Grants = Absence;

TEST_F(Absence, OfTheSshKey) {
  ExpectUnreadable({".ssh/id_ed25519", ".aws/credentials", ".netrc"});
}

TEST_F(Absence, OfASecretVariable) {
  environment["DEPLOY_TOKEN"] = "made-up-secret";
  const std::string script = "env; cat /proc/[0-9]*/environ; echo ran";
  EXPECT_THAT(Outside("env").out, HasSubstr("made-up-secret"));
  EXPECT_THAT(Inside(script).out, AllOf(HasSubstr("ran\n"), Not(HasSubstr("made-up-secret"))));
}

TEST_F(Absence, OfAProviderKeyThatAPatternWouldPass) {
  environment["OPENAI_API_KEY"] = "made-up-provider-key";
  environment["OPENAI_LOG"] = "debug";
  const std::string profile = SaveProfile("[env]\npass = ['OPENAI_*']\nset = { MODE = 'test' }");
  EXPECT_EQ(Inside("echo $OPENAI_API_KEY $OPENAI_LOG $MODE", {"-p", profile}).out, "debug test\n");
}

TEST_F(Absence, OfOtherCheckouts) {
  Sh("git worktree add -q ../sibling");
  ExpectUnreadable({"sibling/notes", "project/notes"});
  for (const char* script : {"echo x > ../sibling/notes", "echo x > ../project/notes"}) {
    EXPECT_NE(Inside(script).exit_code, 0) << script;
    EXPECT_EQ(Outside(script).exit_code, 0) << script;
  }
}

TEST_F(Absence, MakesAWriteMeantForTheHostFail) {
  for (const std::string& script :
       {fmt::format("echo x > {}/new", home), fmt::format("echo x > {}/new", scratch.path()),
        std::string("mkdir ../beside")}) {
    EXPECT_NE(Inside(script).exit_code, 0) << script;
    EXPECT_EQ(Outside(script).exit_code, 0) << script;
  }
  EXPECT_EQ(Inside("touch ~/own /tmp/own ~/work/kept").exit_code, 0);
  EXPECT_FALSE(std::filesystem::exists(home / "own"));
  EXPECT_TRUE(std::filesystem::exists(worktree / "kept"));
}

TEST_F(Absence, RefusesTheHomeAsAWorktree) {
  cwd = home;
  const Finished finished = Inside("touch ran");
  EXPECT_EQ(finished.exit_code, 125);
  EXPECT_THAT(finished.err, HasSubstr("home directory"));
  EXPECT_FALSE(std::filesystem::exists(home / "ran"));
}

TEST_F(Toolchains, RunReadOnlyWithTheirLibrariesAndWithoutTheirCredentials) {
  Install(".nvm/versions/node/v22/bin/nvm-tool", R"(cat "${0%/*}/../lib/data")");
  Put(home / ".nvm/versions/node/v22/lib/data", "nvm\n");
  Install(".cargo/bin/rustup", "cat ~/.rustup/toolchains/stable/data");
  Put(home / ".rustup/toolchains/stable/data", "rustup\n");
  Install(".asdf/shims/asdf-tool", "cat ~/.asdf/installs/nodejs/22/data");
  Put(home / ".asdf/installs/nodejs/22/data", "asdf\n");
  Install(".local/bin/local-tool", "cat ~/.local/lib/data");
  Put(home / ".local/lib/data", "local\n");
  Install("bin/own-tool", "echo own");

  ExpectUnreadable({".nvm/versions/node/v22/etc/npmrc", ".cargo/credentials.toml",
                    ".asdf/installs/nodejs/22/etc/npmrc", ".local/share/keyrings/login.keyring",
                    ".local/state/history", "bin/.env", "notes"});
  EXPECT_EQ(Inside("nvm-tool; rustup; asdf-tool; local-tool; own-tool").out,
            "nvm\nrustup\nasdf\nlocal\nown\n");
  EXPECT_NE(Inside("echo >> ~/bin/own-tool").exit_code, 0);
  EXPECT_EQ(Outside("echo >> ~/bin/own-tool").exit_code, 0);
}

TEST_F(Toolchains, AreFoundThroughLinksAndALinkedHome) {
  Put(scratch / "store/tool-1/bin/tool", "#!/bin/sh\necho ran\n", 0755);
  Sh("ln -s ../store/tool-1 ~/.nix-profile && ln -s home ../../alias");
  environment["HOME"] = scratch / "alias";
  environment["PATH"] += fmt::format(":{}/alias/.nix-profile/bin", scratch.path());
  EXPECT_EQ(Inside("tool").out, "ran\n");
}

TEST_F(Toolchains, AScriptBringsItsVirtualEnvironment) {
  Sh("python3 -m venv --without-pip ~/venv && "
     "echo 'word = \"ran\"' > $(echo ~/venv/lib/*/site-packages)/installed.py");
  Put(home / "script",
      fmt::format("#!{}/venv/bin/python\nimport installed\nprint(installed.word)\n", home), 0755);
  const Finished finished = Cordon({"exec", "--", home / "script"});
  EXPECT_EQ(finished.out, "ran\n") << finished;
}

TEST_F(Grants, TheNarrowerRuleWins) {
  Put(home / "data/input", "input\n");
  Put(home / "data/private/public/notes", "notes\n");
  Put(home / "data/out/.keep", "");
  const Words options = {"-p", SaveProfile(R"(
    [filesystem]
    write = ["~/data/out"]
    hide = ["~/data/private", "~/data/out/keys/key"]
    read = ["~/data/private/public", "~/data"])")};
  ExpectUnreadable({"data/private/key", "data/out/keys/key"}, options);
  EXPECT_EQ(Inside("cd ~/data; cat input private/public/notes | tee out/result; "
                   "touch new || echo read-only; mv out/keys out/moved || echo pinned",
                   options)
                .out,
            "input\nnotes\nread-only\npinned\n");
  EXPECT_EQ(Get(home / "data/out/result"), "input\nnotes\n");
}

}  // namespace
}  // namespace cordon::test
