#include "batches.h"

namespace cordon::test {
namespace {

using ExportedBatch = Batches;

TEST_F(ExportedBatch, VerifiesElsewhereAndRemovesNoWorktreeThere) {
  ASSERT_EQ(Batch(Task("one", kCommit) + Task("two", kCommit)).exit_code, 0);
  const std::string parent = Runs().front().at("id");
  ASSERT_EQ(Cordon({"export", parent, "-o", scratch / "out"}).exit_code, 0);
  const Words prune = {"prune", "--worktrees", "--dry-run"};
  EXPECT_THAT(Cordon(prune).out, HasSubstr("would remove"));

  environment["CORDON_STATE_DIR"] = scratch / "elsewhere";
  const std::string key = scratch / "out/key.pem";
  EXPECT_THAT(Cordon({"verify", scratch / "out" / parent / "journal.jsonl", "--key", key}).out,
              HasSubstr("2 other journals, all intact"));
  ASSERT_EQ(Cordon({"import", scratch / "out", "--key", key}).exit_code, 0);
  EXPECT_THAT(Cordon({"verify", parent}).out, HasSubstr("2 other journals, all intact"));
  EXPECT_EQ(Cordon(prune).out, "");
}

}  // namespace
}  // namespace cordon::test
