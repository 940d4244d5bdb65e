#include <latch>
#include <set>
#include <thread>

#include "journal/fixture.h"

namespace cordon::journal::sample {
namespace {

using StateDirectoryTest = JournalTest;

TEST_F(StateDirectoryTest, FollowsTheEnvironment) {
  const auto at = [](const Environment& environment) {
    return Must(StateDirectory::Locate(environment)).path();
  };
  EXPECT_EQ(at({{"CORDON_STATE_DIR", "/a/b/"}, {"XDG_STATE_HOME", "/x"}}), "/a/b");
  EXPECT_EQ(at({{"XDG_STATE_HOME", "/x"}, {"HOME", "/h"}}), "/x/cordon");
  EXPECT_EQ(at({{"XDG_STATE_HOME", "relative"}, {"HOME", "/h"}}), "/h/.local/state/cordon");
  EXPECT_THAT(ErrorOf(StateDirectory::Locate({})), HasSubstr("CORDON_STATE_DIR"));
  EXPECT_FALSE(std::filesystem::exists(state.path()));
}

TEST_F(StateDirectoryTest, IsPrivate) {
  using std::filesystem::perms;
  FullRun(state);
  GuardSession(state, 1);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(scratch.path())) {
    EXPECT_EQ(entry.status().permissions() & ~perms::owner_all, perms::none) << entry.path();
  }
}

TEST_F(StateDirectoryTest, FindsByIdPrefixOrLast) {
  EXPECT_THAT(ErrorOf(state.Find("last")), HasSubstr("no runs"));
  const auto first = Recording(state).Seal();
  const auto second = Recording(state).Seal();
  EXPECT_EQ(Must(state.Find("last")).id, second.id);
  EXPECT_EQ(Must(state.Find(first.id)).id, first.id);
  EXPECT_EQ(Must(state.Find(first.id.substr(0, first.id.size() - 3))).id, first.id);
  EXPECT_THAT(ErrorOf(state.Find("2")), HasSubstr("2 runs"));
  EXPECT_THAT(ErrorOf(state.Find("..")), HasSubstr("no run"));
}

TEST_F(StateDirectoryTest, ARunIsAbandonedWhenTheLastCopyOfItsLockCloses) {
  LiveRun live = Must(state.Begin(state.NameRun()));
  Fd keepers = Must(Duplicate(live.lock.get()));
  live.lock.Reset();
  EXPECT_THAT(state.LiveIds(), testing::ElementsAre(live.run.id));
  EXPECT_TRUE(state.ClaimAbandoned().empty());

  keepers.Reset();
  const std::vector<LiveRun> claimed = state.ClaimAbandoned();
  ASSERT_EQ(claimed.size(), 1U);
  EXPECT_FALSE(claimed[0].earlier_boot);
  EXPECT_TRUE(state.ClaimAbandoned().empty());
  state.Retire(claimed[0]);
  EXPECT_TRUE(state.LiveIds().empty());
}

TEST_F(StateDirectoryTest, TellsARunFromAnEarlierBoot) {
  const Path marker = Must(state.Begin(state.NameRun())).marker;
  std::filesystem::rename(marker, marker.native() + "-before");
  EXPECT_TRUE(state.ClaimAbandoned().at(0).earlier_boot);
}

TEST_F(StateDirectoryTest, ForgetsALiveRunThatWasRemovedByHand) {
  std::filesystem::remove_all(Must(state.Begin(state.NameRun())).run.directory);
  EXPECT_TRUE(state.ClaimAbandoned().empty());
  EXPECT_TRUE(state.LiveIds().empty());
}

TEST_F(StateDirectoryTest, RacingFirstRunsAgreeOnOneKey) {
  std::vector<std::string> keys(8);
  std::latch start(std::ssize(keys));
  std::vector<std::jthread> threads;
  threads.reserve(keys.size());
  for (std::string& key : keys) {
    threads.emplace_back([&] {
      start.arrive_and_wait();
      Must(EnsureKey(state));
      key = ToPem(*Must(OwnPublicKey(state)));
    });
  }
  threads.clear();
  EXPECT_EQ(std::set(keys.begin(), keys.end()).size(), 1U);
  EXPECT_EQ(ToPem(Must(PublicKeyFromPem(keys[0]))), keys[0]);
}

}  // namespace
}  // namespace cordon::journal::sample
