#include <set>

#include <gmock/gmock.h>

#include "fuzz/targets/targets.h"
#include "support/files.h"
#include "support/locations.h"

namespace cordon::test {
namespace {

// An input that once broke a promise is kept among the seeds.
TEST(Seeds, EveryTargetHasSomeAndKeepsItsPromisesOnThem) {
  const Path seeds = SourceDirectory() / "tests/fuzz/seeds";
  std::set<Path> unused(std::filesystem::directory_iterator(seeds), {});
  for (const fuzz::Target& target : fuzz::Targets()) {
    ASSERT_EQ(unused.erase(seeds / target.name), 1) << target.name;
    for (const auto& seed : std::filesystem::directory_iterator(seeds / target.name)) {
      EXPECT_NO_THROW(target.run(Get(seed))) << seed;
    }
    EXPECT_NO_THROW(target.run("")) << target.name;
  }
  EXPECT_THAT(unused, testing::IsEmpty());
}

}  // namespace
}  // namespace cordon::test
