#include "cordon/base/visit_all.h"

#include <mutex>
#include <set>
#include <stdexcept>

#include <gtest/gtest.h>

namespace cordon::test {
namespace {

// A tree of 111,111 paths, which takes long enough to be shared out.
std::vector<std::string> TenBelow(const std::string& path) {
  std::vector<std::string> below;
  for (char digit = '0'; digit <= '9' && path.size() < 5; ++digit) below.push_back(path + digit);
  return below;
}

TEST(VisitAll, VisitsEachPathOnce) {
  std::mutex mutex;
  std::multiset<std::string> visited;
  EXPECT_TRUE(VisitAll({""}, [&](const std::string& path) {
    const std::scoped_lock lock(mutex);
    visited.insert(path);
    return TenBelow(path);
  }));
  EXPECT_EQ(visited.size(), 111'111);
  EXPECT_EQ(std::set(visited.begin(), visited.end()).size(), visited.size());
}

TEST(VisitAll, EndsWithTheErrorOfAVisitThatFailsOrThrows) {
  for (const bool throws : {false, true}) {
    const Status walked =
        VisitAll({""}, [&](const std::string& path) -> Result<std::vector<std::string>> {
          if (path != "123") return TenBelow(path);
          if (throws) throw std::runtime_error("unreadable");
          return Fail("unreadable");
        });
    ASSERT_FALSE(walked);
    EXPECT_EQ(walked.error().message, "unreadable");
  }
}

}  // namespace
}  // namespace cordon::test
