#include "planning.h"

namespace cordon::sandbox {
namespace {

using std::filesystem::exists;
using test::Put;

class Seeds : public Planning {
 protected:
  Path Prepare() {
    Replan();
    test::Must(PrepareHostView(plan, request));
    return Mounted<Bind>("/var/cache/cordon")->source;
  }
  void PinNpmPackage() const {
    Put(worktree / "package-lock.json",
        R"({"a": "sha512-short", "integrity": "sha512-)" + std::string(86, 'A') + "==\"}");
  }

  Path archive = "_cacache/content-v2/sha512/00/00/" + std::string(124, '0');
};

TEST_F(Seeds, NpmPackagesAreCopiedByDigest) {
  PinNpmPackage();
  const Path other = "_cacache/content-v2/sha512/11/11/private";
  File(home / ".npm" / other);
  EXPECT_FALSE(exists(Prepare() / "npm" / archive));

  File(home / ".npm" / archive);
  File(home / ".npm/_cacache/tmp/download");
  const Path cache = Prepare();
  EXPECT_EQ(test::Get(cache / "npm" / archive), "content\n");
  EXPECT_EQ(std::filesystem::hard_link_count(cache / "npm" / archive), 1U);
  EXPECT_FALSE(exists(cache / "npm" / other));
}

TEST_F(Seeds, ALinkThatAWorkerLeftIsNotFollowed) {
  Link(Prepare() / "npm", home / ".ssh");
  PinNpmPackage();
  File(home / ".npm" / archive);
  Prepare();
  EXPECT_FALSE(exists(home / ".ssh/_cacache"));
}

TEST_F(Seeds, CratesAreCopiedOnlyWithTheRightChecksum) {
  const std::string checksum(64, 'a');
  std::string lock;
  for (const std::string name : {"pinned", "guessed", "../../../.ssh/id"}) {
    lock += fmt::format("[[package]]\nname = \"{}\"\nversion = \"1.0.0\"\nchecksum = \"{}\"\n",
                        name, checksum);
  }
  Put(worktree / "Cargo.lock", lock);
  const Path registry = home / ".cargo/registry";
  Put(registry / "index/main/.cache/pi/nn/pinned", checksum);
  Put(registry / "index/main/.cache/gu/es/guessed", std::string(64, 'b'));
  File(registry / "index/main/config.json");
  File(registry / "cache/main/pinned-1.0.0.crate");
  File(registry / "cache/main/guessed-1.0.0.crate");

  const Path copy = Prepare() / "cargo/registry";
  std::vector<std::string> copied;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(copy)) {
    if (entry.is_regular_file()) copied.push_back(entry.path().filename());
  }
  EXPECT_THAT(copied, testing::UnorderedElementsAre("pinned", "config.json", "pinned-1.0.0.crate"));
}

}  // namespace
}  // namespace cordon::sandbox
