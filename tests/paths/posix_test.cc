#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/dice.h"
#include "tree.h"

namespace cordon::paths {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Posix = Tree;

TEST_F(Posix, PlacesPathsByWholeComponents) {
  EXPECT_EQ(Of("lib//./new/file.c"), "in lib/new/file.c");
  EXPECT_EQ(Of("/w/tree/lib"), "in lib");
  EXPECT_EQ(Of("../tree/"), "in .");
  EXPECT_EQ(Of("..cache"), "in ..cache");
  EXPECT_EQ(Of("/w/tree2/a"), "out /w/tree2/a");
  EXPECT_EQ(Of("lib/../../a"), "out /w/a");
  EXPECT_EQ(Of("../../../.."), "out /");
  context.cwd = "/w/tree/lib";
  EXPECT_EQ(Of("../a"), "in a");
}

TEST_F(Posix, WindowsSpellingsAreOrdinaryNames) {
  for (const std::string name : {R"(D:\a)", R"(..\..\a)", "AUX", "a.", "a:b", "GIT~1", ".GIT"}) {
    EXPECT_EQ(Of(name), "in " + name);
  }
}

TEST_F(Posix, RefusesWhatIsMalformedOrTooLarge) {
  EXPECT_EQ(Of(""), "unsafe: it is empty");
  EXPECT_THAT(Of(std::string("a\0b", 3)), HasSubstr("NUL"));
  EXPECT_THAT(Of(std::string(256, 'a')), HasSubstr("longer than 255"));
  EXPECT_THAT(Of(std::string(5000, '/')), HasSubstr("longer than 4095"));
  EXPECT_THAT(Of(Join(std::vector<std::string>(300, "a"), "/")), HasSubstr("256 levels"));
}

TEST_F(Posix, TildeIsHome) {
  EXPECT_EQ(Of("~"), "out /home/ann");
  EXPECT_EQ(Of("~/../../w/tree/a"), "in a");
  EXPECT_EQ(Of("./~draft"), "in ~draft");
  EXPECT_THAT(Of("~bob/a"), HasSubstr("another user's home"));
  context.home = {};
  EXPECT_THAT(Of("~/a"), HasSubstr("unknown"));
}

TEST_F(Posix, FollowsLinksBeforeDotDot) {
  Directory("/data/sets");
  Link("/w/tree/sets", "/data/sets");
  Link("/w/tree/dangling", "../missing/file");
  Link("/w/entry", "tree");
  EXPECT_EQ(Of("sets/new"), "out /data/sets/new");
  EXPECT_EQ(Of("sets/../new"), "out /data/new");
  EXPECT_EQ(Of("not-yet/../sets/new"), "out /data/sets/new");
  EXPECT_EQ(Of("dangling"), "out /w/missing/file");
  EXPECT_EQ(Of("/w/entry/a"), "in a");
}

TEST_F(Posix, KeepsALastLinkOnlyWithoutASlash) {
  Link("/w/tree/sets", "/data");
  EXPECT_EQ(Of("sets", LastLink::kKeep), "in sets");
  EXPECT_EQ(Of("sets/", LastLink::kKeep), "out /data");
  EXPECT_EQ(Of("sets/.", LastLink::kKeep), "out /data");
}

TEST_F(Posix, LoopsAreUnsafe) {
  Link("/w/tree/ping", "pong");
  Link("/w/tree/pong", "ping");
  EXPECT_THAT(Of("ping/a"), HasSubstr("loop"));
}

TEST_F(Posix, LinksNeverLeadOutOfTheView) {
  const test::TempDirectory host;
  std::filesystem::create_symlink("/w/tree", host / "back");
  Link("/w/tree/up", "../../../../../.." + host.path().native());
  EXPECT_EQ(Of("up/back/a"), "out " + (host / "back/a").native());
  EXPECT_EQ(view.ReadLink("/w/tree/up/back"), std::nullopt);
}

TEST_F(Posix, NeverOpensAFifo) {
  Directory("/w/tree");
  ASSERT_EQ(::mkfifo(Host("/w/tree/pipe").c_str(), 0600), 0);
  EXPECT_EQ(Of("pipe/a"), "in pipe/a");
  EXPECT_FALSE(IsDirectory("pipe", context));
  EXPECT_THAT(test::Must(Expand("pipe/*", context)), ElementsAre("pipe/*"));
}

TEST_F(Posix, DescriptorsAreTheWorkersOwn) {
  Link("/dev/stdout", "/w/tree/misleading");
  Link("/proc/self", "/w/tree");
  Link("/w/tree/log", "/dev/stderr");
  for (const char* path : {"/dev/stdout", "/dev/fd/7", "/proc/self/fd/1", "log"}) {
    const Normal normal = Normalize(path, context);
    EXPECT_TRUE(normal.descriptor) << path;
    EXPECT_THAT(Verdict(normal), testing::StartsWith("out /dev/"));
  }
  EXPECT_EQ(Of("/proc/self/status"), "out /proc/self/status");
  for (const char* path : {"/dev/fd/3/a", "/dev/stdin/a", "/proc/self/root/w/tree/a",
                           "/proc/1/cwd/a", "/proc/1/fd/3", "/dev/fd/../../w/tree/a"}) {
    EXPECT_THAT(Of(path), testing::StartsWith("unsafe")) << path;
  }
}

class FoldingView final : public View {
 public:
  explicit FoldingView(std::string_view from) : from_(from) {}
  std::optional<std::string> ReadLink(const std::string&) const override { return std::nullopt; }
  bool FoldsCase(const std::string& directory) const override {
    return directory.starts_with(from_);
  }

 private:
  std::string_view from_;
};

TEST_F(Posix, FoldsCaseWhereTheVolumeDoes) {
  EXPECT_EQ(Of("/w/TREE/a"), "out /w/TREE/a");
  const FoldingView volume("/w");
  context.view = &volume;
  EXPECT_EQ(Of("/w/TREE/A"), "in A");
  EXPECT_EQ(Of("/W/tree/a"), "out /W/tree/a");
  EXPECT_TRUE(Normalize(".GIT/config", context).folds_case);
  EXPECT_THAT(Of("GIT~1/config"), HasSubstr("8.3"));
  EXPECT_THAT(Of(".git./config"), HasSubstr("ends in a dot"));

  const FoldingView one_directory("/w/tree/lib");
  context.view = &one_directory;
  EXPECT_TRUE(Normalize("lib/a", context).folds_case);
  EXPECT_FALSE(Normalize("src/a", context).folds_case);
}

TEST_F(Posix, ExpandsPatternsAsAShellWould) {
  for (const char* file : {"a.c", "b.c", ".hidden.c", "~c.c", ".tool/rc", "x*y/z"}) {
    File(std::string("/w/tree/") + file);
  }
  const auto expand = [&](std::string_view pattern) {
    return test::Must(Expand(pattern, context));
  };
  EXPECT_THAT(expand("*.c"), ElementsAre("a.c", "b.c", "./~c.c"));
  EXPECT_THAT(expand(".t*/new"), ElementsAre(".tool/new"));
  EXPECT_THAT(expand("/w/t?ee/[a].c"), ElementsAre("/w/tree/a.c"));
  EXPECT_THAT(expand(R"(x\*y/*)"), ElementsAre("x*y/z"));
  EXPECT_THAT(expand("../*.o"), ElementsAre("../*.o"));
  for (int index = 0; index < 2001; ++index) File(fmt::format("/w/tree/many/{}", index));
  EXPECT_THAT(test::ErrorOf(Expand("many/*", context)), HasSubstr("over 2000 files"));
}

// Where the kernel says a path leads, with the scratch directory as its root.
Result<std::string> AskKernel(int root, const Path& top, const std::string& path, int flags) {
  open_how how{};
  how.flags = flags | O_CLOEXEC;
  how.mode = (flags & O_CREAT) != 0 ? 0600 : 0;
  how.resolve = RESOLVE_IN_ROOT;
  Fd file;
  // A rename or mount anywhere on the machine makes a walk through ".." ask to be repeated.
  do {
    file = Fd(static_cast<int>(::syscall(SYS_openat2, root, path.c_str(), &how, sizeof how)));
  } while (!file && errno == EAGAIN);
  if (!file) return FailErrno("openat2");
  const Path real = std::filesystem::read_symlink(fmt::format("/proc/self/fd/{}", file.get()));
  return real == top ? "/" : real.native().substr(top.native().size());
}

TEST_F(Posix, AgreesWithTheKernelOnRandomTrees) {
  test::Dice dice;
  const auto random_path = [&] {
    return dice.Pick({"/w/tree", "/w", ".", "..", "a", "k"}) +
           dice.Chain(4, {"/a", "/b", "/k", "/l", "/..", "/.", "/", "/new", ""});
  };
  int resolved = 0;
  int loops = 0;
  for (int tree = 0; tree < test::Dice::Rounds(40); ++tree) {
    for (const auto& entry : std::filesystem::directory_iterator(top.path())) remove_all(entry);
    for (const std::string directory : {"/w", "/w/a", "/w/tree", "/w/tree/a", "/w/tree/a/b"}) {
      Link(directory + "/k", random_path());
      Link(directory + "/l", dice.Pick({"a", "..", "../a", "l", "k", "new"}));
    }
    for (int round = 0; round < 150; ++round) {
      const std::string path = random_path();
      const std::string absolute = path.starts_with('/') ? path : "/w/tree/" + path;
      const auto flags = std::array{O_PATH, O_PATH | O_NOFOLLOW, O_CREAT | O_WRONLY}[dice.Below(3)];
      // Asked first, while what the kernel is about to create does not exist.
      const Normal normal =
          Normalize(path, context, (flags & O_NOFOLLOW) != 0 ? LastLink::kKeep : LastLink::kFollow);
      const Result<std::string> real = AskKernel(top_fd.get(), top.path(), absolute, flags);
      if (real) {
        ++resolved;
        ASSERT_EQ(normal.path + normal.problem, *real) << path;
        ASSERT_EQ(normal.relative.has_value(), IsWithin(*real, "/w/tree")) << path;
      } else if (real.error().code == ELOOP) {
        ++loops;
        ASSERT_THAT(normal.problem, HasSubstr("loop")) << path;
      }
    }
  }
  EXPECT_GT(resolved, 1000);
  EXPECT_GT(loops, 100);
}

}  // namespace
}  // namespace cordon::paths
