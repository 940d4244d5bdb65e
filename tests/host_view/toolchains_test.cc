#include <sys/stat.h>

#include "planning.h"

namespace cordon::sandbox {
namespace {

using testing::HasSubstr;

class Installations : public Planning {
 protected:
  // Makes the files, relative to the home, and checks which of them the plan shows.
  void Expect(const std::vector<Path>& shown, const std::vector<Path>& absent) {
    for (const Path& path : shown) Touch(home / path);
    for (const Path& path : absent) Touch(home / path);
    Replan();
    for (const Path& path : shown) EXPECT_EQ(At(home / path), Seen::kReadOnly) << path;
    for (const Path& path : absent) EXPECT_FALSE(Sees(home / path)) << path;
  }
  void Install(const Path& program) { OnPath(Program(home / program).parent_path()); }

 private:
  static void Touch(const Path& path) {
    if (!std::filesystem::exists(path)) File(path);
  }
};

TEST_F(Installations, Nvm) {
  const Path node = ".nvm/versions/node/v22";
  Install(node / "bin/node");
  Expect({node / "bin/node", node / "lib/node_modules/npm/index.js", node / "include/node/v8.h"},
         {node / "etc/npmrc", ".npmrc", ".nvm/.cache/x"});
}

TEST_F(Installations, Rustup) {
  Install(".cargo/bin/rustup");
  Expect({".rustup/toolchains/stable/bin/rustc", ".rustup/settings.toml"},
         {".cargo/credentials.toml", ".cargo/config.toml", ".cargo/registry/src/private/lib.rs"});
}

TEST_F(Installations, Pyenv) {
  Install(".pyenv/shims/python");
  Expect({".pyenv/pyenv.d/exec/hook", ".pyenv/libexec/pyenv", ".pyenv/versions/3.12/bin/python"},
         {".pyenv/versions/3.12/pip.conf", ".pyenv/versions/3.12/envs/app/pip.conf"});
}

TEST_F(Installations, MiseWithoutItsVariables) {
  const Path mise = ".local/share/mise";
  OnPath(Link(home / mise / "shims/node", Program(home / ".local/bin/mise")).parent_path());
  OnPath(home / ".local/bin");
  test::Put(home / ".config/mise/config.toml", "[env]\nTOKEN = 'x'\n[tools]\nnode = '22'");
  Expect({mise / "installs/node/22/bin/node", ".local/bin/mise"},
         {mise / "installs/node/22/etc/npmrc", ".config/mise/config.toml"});
  EXPECT_EQ(Mounted<Generated>(plan.home / ".config/mise/config.toml")->content,
            "[tools]\nnode = '22'\n");
}

TEST_F(Installations, Conda) {
  Install("conda/bin/python");
  Expect({"conda/lib/libz.so", "conda/ssl/cacert.pem", "conda/x86_64-conda-linux-gnu/sysroot/x"},
         {"conda/.condarc", "conda/conda-meta/state", "conda/pkgs/urls.txt", "conda/etc/token"});
}

TEST_F(Installations, DotLocal) {
  Install(".local/bin/uv");
  const Path tool = ".local/share/pipx/venvs/tool";
  Link(home / ".local/bin/tool", Program(home / tool / "bin/tool"));
  Link(home / tool / "bin/python", Program(home / "python/bin/python3"));
  Expect({".local/lib/python3.11/site-packages/a.py", tool / "pyvenv.cfg", tool / "lib/a.py",
          "python/lib/os.py", ".local/share/uv/python/cpython/bin/python"},
         {".local/share/keyrings/login.keyring", ".local/state/history",
          ".local/share/uv/credentials/credentials.toml", tool / "pip.conf"});
}

TEST_F(Installations, AProgramDirectoryDoesNotExposeItsParent) {
  Install("bin/tool");
  Install("diary/bin/tool");
  Install("project/bin/tool");
  for (const Path& mixed : {home, scratch.path(), Path("/tmp"), Path("/"), home / ".config"}) {
    OnPath(mixed);
  }
  ASSERT_EQ(::mkfifo((home / "bin/pipe").c_str(), 0600), 0);
  Link(home / "bin/key", home / ".ssh/id_ed25519");
  Expect({"bin/tool", "diary/bin/tool"},
         {".ssh/id_ed25519", "lib/notes", "share/notes", "diary/monday", "diary/.env", "bin/.env",
          "bin/pipe", ".config/gh/hosts.yml", "project/bin/tool", "project/lib/a"});
}

TEST_F(Installations, LinksOnTheWayAreKept) {
  Program(scratch / "store/abc-tool/bin/tool");
  Link(scratch / "profiles/1", "../store/abc-tool");
  OnPath(Link(home / ".nix-profile", scratch / "profiles/1") / "bin");
  Replan();
  EXPECT_NE(Mounted<Symlink>(home / ".nix-profile"), nullptr);
  EXPECT_NE(Mounted<Symlink>(scratch / "profiles/1"), nullptr);
  EXPECT_TRUE(Sees(scratch / "store/abc-tool/bin/tool"));
}

TEST_F(Installations, ALinkedSettingsDirectoryStaysTheWorkersOwn) {
  Program(home / "dotfiles/config/tool/bin/tool");
  OnPath(Link(home / ".config", "dotfiles/config") / "tool/bin");
  Replan();
  EXPECT_EQ(Mounted<Symlink>(home / ".config"), nullptr);
  EXPECT_EQ(Mounted<Symlink>(home / ".config/tool/bin")->destination,
            home / "dotfiles/config/tool/bin");
}

TEST_F(Installations, TheCommandBringsItsPackagesAndInterpreter) {
  const Path node = Program(home / "runtime/bin/node");
  Program(home / "tools/node_modules/cli/bin/cli.js", "#! " + node.native() + " --flag");
  request.argv = {Link(home / "cli", "tools/node_modules/cli/bin/cli.js")};
  Expect({"tools/node_modules/cli-linux-x64/cli", "runtime/bin/node", "runtime/lib/libnode.so"},
         {"tools/.npmrc"});
}

TEST_F(Installations, TheRepositoryCannotWidenTheView) {
  const Path tool = Program(home / "private/bin/tool");
  OnPath(Link(worktree / "bin", tool.parent_path()));
  request.argv = {Program(worktree / "run", "#!" + tool.native())};
  Expect({}, {"private/bin/tool"});

  request.argv = {"tool"};
  EXPECT_THAT(Refusal(), HasSubstr("[filesystem] read"));
}

TEST_F(Installations, AnEarlierWorkerInAnotherProjectCannotWidenTheView) {
  Install("plain/.venv/bin/tool");
  Link(home / "plain/.venv/lib32", home / ".ssh/id_ed25519");
  Link(home / "plain/.venv/share", File(home / ".config/gh/hosts.yml").parent_path());
  File(home / "other/.git/HEAD");
  OnPath(Link(home / "other/.venv/bin", File(home / "diary/monday").parent_path()));
  Install("other/tools/bin/tool");
  Link(home / "other/tools/bin/planted", Program(home / "private/bin/tool"));
  Expect({"plain/.venv/bin/tool", "other/tools/bin/tool"},
         {".ssh/id_ed25519", ".config/gh/hosts.yml", "diary/monday", "private/bin/tool"});
}

TEST_F(Installations, DotLocalIsKnownWhereverItIs) {
  Install("../another/.local/bin/tool");
  Program(home / "moved/bin/tool");
  OnPath(Link(home / ".local", "moved") / "bin");
  File(scratch / "another/.local/share/keyrings/login");
  Expect({"moved/lib/a.py"}, {"moved/share/keyrings/login"});
  EXPECT_TRUE(Sees(scratch / "another/.local/bin/tool"));
  EXPECT_FALSE(Sees(scratch / "another/.local/share/keyrings/login"));
}

TEST_F(Installations, ACommandInTheMainCheckoutNeedsAGrant) {
  Install("project/.venv/bin/pytest");
  request.argv = {"pytest"};
  EXPECT_THAT(Refusal(), HasSubstr("[filesystem] read"));
  profile.filesystem.read = {"~/project/.venv"};
  Expect({"project/.venv/bin/pytest"}, {"project/.env"});
}

TEST_F(Installations, ACredentialIsShownOnlyWhenNamed) {
  Install(".cargo/bin/cargo");
  profile.filesystem.read = {"~/.cargo"};
  Expect({".cargo/config.toml"}, {".cargo/credentials.toml"});
  profile.filesystem.read.emplace_back("~/.cargo/credentials.toml");
  Expect({".cargo/credentials.toml"}, {});
}

}  // namespace
}  // namespace cordon::sandbox
