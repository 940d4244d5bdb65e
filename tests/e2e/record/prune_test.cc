#include "cordon/journal/prune.h"

#include "fixture.h"

namespace cordon::journal::sample {
namespace {

using Pruning = RecordTest;
using std::filesystem::exists;

TEST_F(Pruning, RemovesByAge) {
  const auto run = FullRun(records);
  Out({"prune", "--older-than", "1h"});
  EXPECT_THAT(Out({"prune", "--older-than", "0s", "--dry-run"}), HasSubstr("would remove"));
  EXPECT_TRUE(exists(run.journal()));
  EXPECT_THAT(Column({"prune", "--older-than", "0s"}, "id"), ElementsAre(run.id));
  EXPECT_FALSE(exists(run.directory));
  EXPECT_TRUE(std::filesystem::is_empty(state / "trash"));
}

TEST_F(Pruning, MakesRoomFromCachesAndThenTheOldestRuns) {
  std::vector<std::string> ids;
  for (int i = 0; i < 3; ++i) {
    const auto run = FullRun(records);
    Put(run.directory / "bulk", std::string(1 << 20, 'x'));
    ids.push_back(run.id);
  }
  Put(state / "caches/key/npm/package", "cached");
  EXPECT_THAT(Column({"prune", "--max-size", "2.5M"}, "id"), ElementsAre("key", ids[0]));
  EXPECT_THAT(Column({"runs"}, "id"), ElementsAre(ids[1], ids[2]));
}

TEST_F(Pruning, NeverRemovesWorkOrWhatHasNotEnded) {
  const StateDirectory own = UseThrowawayState();
  const auto ordinary = FullRun(own);
  std::filesystem::create_directory(ordinary.directory / "set-aside");
  std::filesystem::create_directory(FullRun(own).directory / "git");
  Put(FullRun(own).directory / "set-aside/.envrc", "work");
  std::filesystem::resize_file(FullRun(own).journal(), 100);
  GuardSession(own, 1);
  const Recording live(own);
  Put(own.path() / "caches/key/file", "in use");

  Out({"prune", "--older-than", "0s", "--max-size", "0"});
  EXPECT_FALSE(exists(ordinary.directory));
  EXPECT_EQ(Must(own.Ids()).size(), 5U);
  EXPECT_TRUE(exists(own.path() / "caches/key/file"));
}

TEST_F(Pruning, RemovesAnIdleSessionWithItsFile) {
  const auto session = GuardSession(records, 1);
  Put(state / "sessions/one", Dump({{"run", session.id}}));
  const auto prune_in = [&](std::chrono::hours later) {
    const Time then = std::chrono::system_clock::now() + later;
    Must(Prune(records, Must(PlanPrune(records, {.age = Duration(0)}, then))));
    return exists(session.directory) || exists(state / "sessions/one");
  };
  EXPECT_TRUE(prune_in(std::chrono::hours(23)));
  EXPECT_TRUE(exists(state / "sessions/one"));
  EXPECT_FALSE(prune_in(std::chrono::hours(25)));
}

TEST_F(Pruning, RemovesAReadOnlyCacheWithoutFollowingItsLinks) {
  const Path locked = state / "caches/key/locked";
  Put(locked / "file", "cached");
  std::filesystem::create_directory_symlink(checkout, locked / "link");
  std::filesystem::permissions(locked, std::filesystem::perms::none);
  const auto before = std::filesystem::status(checkout).permissions();

  Out({"prune", "--older-than", "0s"});
  EXPECT_TRUE(std::filesystem::is_empty(state / "caches"));
  EXPECT_TRUE(std::filesystem::is_empty(state / "trash"));
  EXPECT_TRUE(exists(checkout / "README.md"));
  EXPECT_EQ(std::filesystem::status(checkout).permissions(), before);
}

}  // namespace
}  // namespace cordon::journal::sample
