#include <sys/socket.h>

#include <gtest/gtest.h>

#include "cordon/base/channel.h"
#include "cordon/base/directory.h"
#include "cordon/base/links.h"
#include "cordon/base/subprocess.h"
#include "support/files.h"

namespace cordon::test {
namespace {

TEST(File, OpenBeneathFollowsNoLink) {
  const TempDirectory directory;
  Put(directory / "real/file", "x");
  std::filesystem::create_directory_symlink("real", directory / "link");
  const Fd root = Must(Open(directory.path(), O_PATH));
  EXPECT_TRUE(OpenBeneath(root.get(), "real/file", O_RDONLY));
  EXPECT_TRUE(OpenAt(root.get(), "link/file", O_RDONLY));
  EXPECT_FALSE(OpenBeneath(root.get(), "link/file", O_RDONLY));
  EXPECT_FALSE(OpenBeneath(root.get(), "..", O_RDONLY));
}

TEST(File, ReadingStopsAtTheLimit) {
  EXPECT_EQ(ReadFile("/dev/zero", 100'000).error().code, EFBIG);
}

TEST(File, IsWithinComparesWholeComponents) {
  EXPECT_TRUE(IsWithin("/a/b", "/a"));
  EXPECT_TRUE(IsWithin("/a", "/a"));
  EXPECT_TRUE(IsWithin("/a", "/"));
  EXPECT_FALSE(IsWithin("/ab", "/a"));
}

TEST(Links, AreFollowedAsTheKernelDoesAndPastWhatIsMissing) {
  const TempDirectory directory;
  Put(directory / "a/b/file", "x");
  std::filesystem::create_symlink("a/b", directory / "near");
  std::filesystem::create_symlink(directory / "near", directory / "far");
  std::filesystem::create_symlink("loop", directory / "loop");
  const auto follow = [&](const char* path) {
    return FollowLinks((directory / path).native(), DestinationOf);
  };
  EXPECT_EQ(follow("far/./../b//file").path, directory / "a/b/file");
  EXPECT_EQ(follow("missing/../far/new/").path, directory / "a/b/new");
  EXPECT_FALSE(follow("far").looped);
  EXPECT_TRUE(follow("loop/file").looped);
  EXPECT_EQ(FollowLinks("/..", DestinationOf).path, "/");
}

TEST(Directory, AScratchOneIsListedAndGoesWithAllThatItHolds) {
  const TempDirectory parent;
  {
    const ScratchDirectory scratch = Must(ScratchDirectory::In(parent.path(), "scratch"));
    Path deep = scratch.path();
    for (int level = 0; level < 100; ++level) deep /= "d";
    Put(deep / "file", "x");
    Put(scratch.path() / "file", "x");
    const auto count = [&](std::size_t limit) {
      return Must(ListDirectory(Must(Open(scratch.path(), O_RDONLY)).get(), limit)).size();
    };
    EXPECT_EQ(count(1), 1);
    EXPECT_EQ(count(10), 2);
  }
  EXPECT_TRUE(PathsIn(parent.path()).empty());
}

TEST(Channel, CarriesABodyAndDescriptorsThenEnds) {
  auto [left, right] = Must(MakeSocketPair(SOCK_STREAM));
  Pipe pipe = Must(MakePipe());
  Must(SendMessage(left.get(), "hello", std::array{pipe.read.get()}));
  left.Reset();
  Must(WriteAll(pipe.write.get(), "through"));
  pipe.write.Reset();

  const std::optional<Message> message = Must(ReceiveMessage(right.get()));
  ASSERT_TRUE(message);
  EXPECT_EQ(message->body, "hello");
  EXPECT_EQ(Must(ReadAll(message->descriptors.at(0).get(), 100)), "through");
  EXPECT_FALSE(Must(ReceiveMessage(right.get())));
}

TEST(Subprocess, GetsOnlyWhatItIsGiven) {
  const Finished finished = Must(RunSubprocess({.argv = {"sh", "-c", "cat; pwd; echo $A$HOME >&2"},
                                                .environment = {{"A", "b"}},
                                                .directory = "/usr",
                                                .input = "in\n"}));
  EXPECT_EQ(finished.out, "in\n/usr\n");
  EXPECT_EQ(finished.err, "b\n");
  EXPECT_EQ(Must(RunSubprocess({.argv = {"env"}})).out, "");
}

TEST(Subprocess, OneThatOutlastsItsPatienceIsKilled) {
  EXPECT_EQ(RunSubprocess({.argv = {"sleep", "1d"}, .patience = Duration(1)}).error().code,
            ETIMEDOUT);
  EXPECT_EQ(Must(RunSubprocess({.argv = {"false"}, .patience = std::chrono::hours(1)})).exit_code,
            1);
}

TEST(Subprocess, TellsAnExitFromASignalAndFromNoProgram) {
  EXPECT_EQ(Must(RunSubprocess({.argv = {"sh", "-c", "exit 9"}})).exit_code, 9);
  EXPECT_EQ(Must(RunSubprocess({.argv = {"sh", "-c", "kill -9 $$"}})).exit_code, 137);
  EXPECT_EQ(RunSubprocess({.argv = {"/no/such/program"}}).error().code, ENOENT);
}

}  // namespace
}  // namespace cordon::test
