#include <sys/socket.h>

#include <gtest/gtest.h>

#include "cordon/base/channel.h"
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

TEST(Subprocess, TellsAnExitFromASignalAndFromNoProgram) {
  EXPECT_EQ(Must(RunSubprocess({.argv = {"sh", "-c", "exit 9"}})).exit_code, 9);
  EXPECT_EQ(Must(RunSubprocess({.argv = {"sh", "-c", "kill -9 $$"}})).exit_code, 137);
  EXPECT_EQ(RunSubprocess({.argv = {"/no/such/program"}}).error().code, ENOENT);
}

}  // namespace
}  // namespace cordon::test
