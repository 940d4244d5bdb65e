#include <gmock/gmock.h>

#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using Caches = Workspace;

TEST_F(Caches, StayWarmWithinARepositoryAndLeaveTheUsersAlone) {
  Put(worktree / "a.c", "int a;\n");
  const std::string script = "ccache -z >/dev/null && ccache cc -c a.c && ccache --print-stats";
  EXPECT_THAT(Inside(script).out, HasSubstr("\ncache_miss\t1"));
  EXPECT_THAT(Inside(script).out, HasSubstr("\ncache_miss\t0"));
  EXPECT_EQ(Sh("find ~ -name '*ccache*'"), "");

  cwd = home / "other";
  Put(cwd / "a.c", "int a;\n");
  EXPECT_THAT(Inside(script).out, HasSubstr("\ncache_miss\t1"));
}

TEST_F(Caches, AreTheOnlyPartOfTheHomeOrScratchThatLasts) {
  const std::string files = "$PIP_CACHE_DIR/left ~/.cache/left";
  ASSERT_EQ(Inside("mkdir -p $PIP_CACHE_DIR ~/.cache && touch " + files).exit_code, 0);
  EXPECT_EQ(Inside("ls " + files).out, "/var/cache/cordon/pip/left\n");
  EXPECT_EQ(Inside("ls /var/cache/cordon || echo none",
                   {"-p", SaveProfile("[filesystem]\ncache = false")})
                .out,
            "none\n");
}

TEST_F(Caches, LetNpmInstallOfflineWhatTheUserHasFetched) {
  Put(home / "dep/package/package.json", R"({"name": "dep", "version": "1.0.0"})");
  Put(home / "dep/package/index.js", "console.log('ran')");
  const std::string digest =
      Sh("cd ~/dep && tar czf dep.tgz package && npm cache add ./dep.tgz && "
         "openssl dgst -sha512 -binary dep.tgz | base64 -w0");
  const Json root = {{"dependencies", {{"dep", "1.0.0"}}}};
  const Json pinned = {{"version", "1.0.0"},
                       {"resolved", "http://127.0.0.1:1/dep-1.0.0.tgz"},
                       {"integrity", "sha512-" + digest}};
  Put(worktree / "package.json", Dump(root));
  Put(worktree / "package-lock.json",
      Dump({{"lockfileVersion", 3},
            {"packages", Json::object({{"", root}, {"node_modules/dep", pinned}})}}));

  const Finished finished = Inside("npm ci --offline --silent && node -e 'require(\"dep\")'");
  EXPECT_EQ(finished.out, "ran\n") << finished;
}

}  // namespace
}  // namespace cordon::test
