#include "e2e/batch/batches.h"
#include "model/model.h"

namespace cordon::test {
namespace {

TEST_F(Batches, TheParentSealsItsChildren) {
  auto results = ByTask(Batch(Task("a", kCommit) + Task("b", kCommit), {"--json"}));
  const Path journal = JournalOf(results["b"]);
  const std::string intact = Get(journal);
  EXPECT_EQ(JsonLines(intact).at(0)["parent"], Json({{"run", Runs().at(0)["id"]}, {"task", "b"}}));
  ExpectTreeVerifies();

  std::string edited = intact;
  edited.replace(edited.find("echo new"), 8, "echo old");
  for (const std::string& damaged : {edited, Get(JournalOf(results["a"]))}) {
    Put(journal, damaged);
    const Finished verified = Cordon({"verify", "last"});
    EXPECT_EQ(verified.exit_code, 1);
    EXPECT_THAT(verified.out, HasSubstr("of task b, fails"));
  }
  std::filesystem::remove_all(journal.parent_path());
  EXPECT_EQ(Cordon({"verify", Runs().at(0)["journal"]}).exit_code, 1);
}

TEST_F(Batches, ExplainAndReportCoverEveryRunOfTheFile) {
  ASSERT_EQ(Batch(Task("early", kCommit)).exit_code, 0);
  Batch(Task("early", kCommit) + Task("tagger", "git tag v1; echo '<b>'; exit 4"));
  for (const char* verb : {"explain", "report"}) {
    const std::string text = Cordon({verb, "last"}).out;
    EXPECT_THAT(text, HasSubstr("cordon/early"));
    EXPECT_THAT(text, HasSubstr("1 of 2 tasks completed"));
    EXPECT_THAT(text, HasSubstr("refs/tags/v1"));
  }
  EXPECT_THAT(Cordon({"report", "last"}).out, Not(HasSubstr("<b>")));
  EXPECT_EQ(Explained()["totals"]["denials"], 1);
  EXPECT_EQ(Cordon({"replay", "last"}).exit_code, 0);
}

TEST_F(Batches, PruneTakesATreeWholeOrNotAtAll) {
  Batch(Task("a", kCommit));
  Batch(Task("a", kCommit) + Task("planter", "echo evil >.envrc"));
  EXPECT_THAT(Cordon({"prune", "--max-size", "1"}).out, HasSubstr("of one tree with"));
  EXPECT_EQ(Runs().size(), 4);
  ExpectTreeVerifies();

  Sh(fmt::format("rm -r {0}/runs/*/set-aside; rm -rf {0}/caches", state));
  const std::string size = Sh(fmt::format("du -sB1 {}/runs | cut -f1", state));
  Cordon({"prune", "--max-size", std::to_string(std::stol(size) * 3 / 4)});
  EXPECT_TRUE(Runs().empty());
}

TEST_F(Batches, CleaningUpLosesNoWork) {
  Sh("cd ../project; echo build/ >.gitignore; git add -A; git commit -qm ignore; "
     "git config status.showUntrackedFiles no");
  cwd = checkout;
  const std::map<std::string, std::string> keepers = {
      {"untracked", "touch notes"},
      {"modified", "echo more >>README.md"},
      {"staged", "touch new; git add new"},
      {"ignored", "echo results >>.gitignore; git commit -qam hide; echo 42 >results"},
      {"detached", "git switch -q --detach; git commit -qm loose --allow-empty"},
      {"aside", "echo evil >.envrc"},
      {"failed", "false"}};
  std::string toml = Task("tidy", fmt::format("mkdir build; touch build/out; {}", kCommit));
  for (const auto& [name, script] : keepers) toml += Task(name, script);
  Batch(toml);

  EXPECT_THAT(Cordon({"prune", "--worktrees", "--dry-run"}).out, HasSubstr("would remove"));
  EXPECT_TRUE(Exists(PlaceOf("tidy")));
  Sh(fmt::format("cd {}; git update-index --assume-unchanged made; echo mine >made",
                 PlaceOf("tidy")));
  EXPECT_THAT(Cordon({"prune", "--worktrees"}).out, Not(HasSubstr("removed")));
  Sh(fmt::format("cd {}; git update-index --no-assume-unchanged made; git restore made",
                 PlaceOf("tidy")));
  const Finished pruned = Cordon({"prune", "--worktrees"});
  EXPECT_FALSE(Exists(PlaceOf("tidy"))) << pruned;
  EXPECT_EQ(CommitsOn("tidy"), 1);

  const Finished cleaned = Batch(toml + Task("added", kCommit), {"--clean"});
  EXPECT_FALSE(Exists(PlaceOf("added"))) << cleaned;
  EXPECT_THAT(cleaned.err, HasSubstr("uncommitted work, such as notes"));
  for (const auto& [name, script] : keepers) EXPECT_TRUE(Exists(PlaceOf(name))) << name;
}

TEST_F(Batches, NoFilterRunsOnWhatAWorkerLeft) {
  const Path trace = scratch / "trace";
  Sh(fmt::format("for key in clean smudge; do git config filter.tidy.$key 'touch {}; cat'; done",
                 trace));
  Sh("git config filter.tidy.required true");
  // The new time makes git compare the file's content.
  const std::string work =
      "echo '* filter=tidy' >.gitattributes; git add .gitattributes; git commit -qm rule; "
      "touch -d 2001-01-01 README.md";
  const std::string lax =
      fmt::format("profile = '{}'", SaveProfile("[worktree]\nunprotect = ['.gitattributes']"));
  const Finished cleaned = Batch(Task("a", work, lax), {"--clean"});
  EXPECT_FALSE(Exists(PlaceOf("a"))) << cleaned;
  EXPECT_EQ(Batch(Task("a", "test -e .gitattributes", lax)).exit_code, 0);
  EXPECT_FALSE(Exists(trace));
  Sh(fmt::format("cd {}; touch -d 2001-01-01 README.md; git status", PlaceOf("a")));
  EXPECT_TRUE(Exists(trace));
}

TEST_F(Batches, AFailedCheckoutLeavesNothingInTheWay) {
  Sh("echo '* filter=x' >.gitattributes; git add -A; git commit -qm rule; "
     "git config filter.x.smudge false; git config filter.x.required true");
  EXPECT_EQ(Batch(Task("a", "true")).exit_code, 1);
  Sh("git config --remove-section filter.x");
  const Finished again = Batch(Task("a", "true"));
  EXPECT_EQ(again.exit_code, 0) << again;
}

TEST_F(Batches, ATaskWithNoCommitsIsTriedAgainOnTheMendedCommit) {
  EXPECT_EQ(Batch(Task("a", "echo x >>left; test -e needed")).exit_code, 1);
  Sh("touch needed; git add needed; git commit -qm needed");
  EXPECT_EQ(Batch(Task("a", "echo x >>left; test -e needed")).exit_code, 0);
  EXPECT_EQ(Get(PlaceOf("a") / "left"), "x\nx\n");
}

TEST_F(Batches, OneCeilingHoldsOverAllTasksAndAllRuns) {
  model::ScriptedModel endpoint;
  environment["ANTHROPIC_BASE_URL"] = endpoint.url();
  environment["ANTHROPIC_API_KEY"] = "made-up-key-19c4e07a";
  // Each reply has 50 tokens, and so costs five cents.
  const std::string metered = SaveProfile(
      "[gateway]\nprovider = 'anthropic'\n[[price]]\nmodel = 'm'\ninput = 0\noutput = 1000");
  const std::string spend =
      R"(while curl -fsS "$ANTHROPIC_BASE_URL/v1/messages" -d '{"model": "m", "stream": true, )"
      R"("max_tokens": 50, "messages": [{"content": "hi"}]}'; do :; done; exit 1)";
  std::string tasks = Task("free", kCommit);
  for (const char* name : {"a", "b", "c"}) {
    tasks += Task(name, spend, fmt::format("profile = '{}'", metered));
  }

  auto results = ByTask(Batch("spend_usd = 0.3501\n" + tasks, {"--json"}));
  EXPECT_EQ(endpoint.requests().size(), 7);
  EXPECT_EQ(results["b"]["cause"]["code"], "spend_cap");
  EXPECT_EQ(results["free"]["outcome"], "completed");
  EXPECT_NEAR(Explained()["spend_usd"].get<double>(), 0.35, 1e-6);

  EXPECT_EQ(Batch("spend_usd = 0.3501\n" + tasks).exit_code, 1);
  EXPECT_EQ(endpoint.requests().size(), 7);
  EXPECT_THAT(Batch("spend_usd = 0.4501\n" + tasks).out, HasSubstr("for $0.4500"));
  EXPECT_EQ(endpoint.requests().size(), 9);
}

}  // namespace
}  // namespace cordon::test
