#include <string>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

class OwnProfile : public Workspace {
 protected:
  OwnProfile() {
    Put(home / "private/note", "private words");
    Put(worktree / "c.toml", "extends = 'conf/base[1].toml'\n");
    Put(worktree / "conf/base[1].toml", "extends = 'exec'\n");
  }

  static std::string Widen(std::string_view file) {
    return fmt::format(R"(printf '[filesystem]\nread = ["~/private"]\n' >>'{}')", file);
  }

  bool NextRunReads(const std::string& profile) const {
    const Finished finished =
        Inside(fmt::format("cat {}/private/note; true", home), {"-p", profile});
    EXPECT_EQ(finished.exit_code, 0) << finished;
    return finished.out == "private words";
  }

  static std::string WriteCall(std::string_view path) {
    return Dump({{"hook_event_name", "PreToolUse"},
                 {"tool_name", "Write"},
                 {"tool_input", {{"file_path", path}, {"content", "x"}}}});
  }
};

TEST_F(OwnProfile, AnEditIsSweptAwayAlsoFromWhatItExtends) {
  for (const char* file : {"c.toml", "conf/base[1].toml"}) {
    EXPECT_THAT(Inside(Widen(file), {"-p", "./c.toml"}).err, HasSubstr(file));
    EXPECT_FALSE(NextRunReads("./c.toml")) << file;
  }
  Sh(Widen("c.toml"));
  EXPECT_TRUE(NextRunReads("./c.toml"));
}

TEST_F(OwnProfile, ACommittedEditDoesNotLand) {
  Sh("git add -A && git commit -qm profile");
  const std::string script = Widen("c.toml") + " && git commit -qam wider";
  Inside(script, {"-p", "./c.toml"});
  EXPECT_EQ(Sh("git log -1 --format=%s"), "profile");
  EXPECT_FALSE(NextRunReads("./c.toml"));

  Sh("git reset -q --hard");
  Inside(script);
  EXPECT_EQ(Sh("git log -1 --format=%s"), "wider");
}

TEST_F(OwnProfile, ALinkToItIsPutBack) {
  std::filesystem::create_symlink(SaveProfile("extends = 'exec'\n"), worktree / "link.toml");
  const std::string script = "rm link.toml && " + Widen("link.toml");
  Inside(script, {"-p", "./link.toml"});
  EXPECT_FALSE(NextRunReads("./link.toml"));
  Sh(script);
  EXPECT_TRUE(NextRunReads("./link.toml"));
}

TEST_F(OwnProfile, UnprotectLetsAWorkerEditIt) {
  Put(worktree / "c.toml", "[worktree]\nunprotect = ['c.toml']\n");
  Inside(Widen("c.toml"), {"-p", "./c.toml"});
  EXPECT_TRUE(NextRunReads("./c.toml"));
}

TEST_F(OwnProfile, HookCallsAreDeniedAndReplayAlike) {
  for (const auto& [file, status] : {std::pair("c.toml", 2), std::pair("other.toml", 0)}) {
    const std::string hook =
        fmt::format("printf %s {} | $CORDON_HOOK claude; echo $?", ShellQuote(WriteCall(file)));
    EXPECT_THAT(Inside(hook, {"-p", "./c.toml"}).out,
                testing::EndsWith(fmt::format("{}\n", status)));
    EXPECT_EQ(Cordon({"replay", "last"}).exit_code, 0);
    EXPECT_EQ(Cordon({"guard", "claude", "-p", "./c.toml"}, WriteCall(file)).exit_code, status);
  }
}

TEST_F(OwnProfile, InAWriteGrantIsRefused) {
  const std::string_view grant = "[filesystem]\nwrite = ['~/granted']\n";
  Put(home / "granted/p.toml", grant);
  const Finished refused = Inside("echo ran", {"-p", SaveProfile("extends = '~/granted/p.toml'")});
  EXPECT_THAT(refused.err, HasSubstr("could change its own profile"));
  EXPECT_EQ(refused.out, "");
  EXPECT_EQ(Inside("echo ran", {"-p", SaveProfile(grant)}).out, "ran\n");
}

}  // namespace
}  // namespace cordon::test
