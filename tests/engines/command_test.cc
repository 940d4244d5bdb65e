#include <csignal>

#include "consulting.h"
#include "support/process.h"

namespace cordon::net {
namespace {

using testing::HasSubstr;

class Commands : public Consulting {
 protected:
  // A shell script that runs `body` for each question, with the question in $line and its id in
  // $id.
  void Serve(std::string_view body, std::string_view timeout = "1m") {
    test::Put(scratch / "engine",
              fmt::format(R"sh(#!/bin/bash
say() {{ echo "{{\"verdict\": \"$1\"${{2:+, \"id\": $2}}}}"; }}
while read -r line; do
  [[ $line =~ \"id\":([0-9]+) ]] && id=${{BASH_REMATCH[1]}}
  {}
done
)sh",
                          body),
              0755);
    ASSERT_EQ(Start(Entry("'~/engine'") + fmt::format("timeout = '{}'", timeout)), "");
  }
  static std::string Entry(std::string_view words) {
    return fmt::format("[[engine]]\ntype = 'command'\ncommand = [{}]\n", words);
  }
};

TEST_F(Commands, OneProcessHearsEveryEventWithTheState) {
  Serve(R"(echo "$line" > ~/heard
           echo "{\"verdict\": \"ask\", \"reason\": \"$((++n)) in $PWD\", \"state_updates\":" \
                "[{\"op\": \"increment\", \"key\": \"n\", \"value\": 1}]}")");
  state = {{"n", 7}};
  Consult("ls");
  const policy::Opinion opinion = Consult("pwd").opinions.at(0);
  EXPECT_EQ(opinion.verdict, Verdict::kAsk);
  EXPECT_EQ(opinion.layer, policy::Layer::kEngine);
  EXPECT_EQ(opinion.reason, "2 in /");
  EXPECT_EQ(opinion.changes.at(0).operation, policy::Operation::kIncrement);
  const Json heard = Json::parse(test::Get(scratch / "heard"));
  EXPECT_EQ(heard["input"]["command"], "pwd");
  EXPECT_EQ(heard["state"], state);
}

TEST_F(Commands, AnswersWithIdsMayOvertake) {
  Serve(R"(case $line in
             *slow*) held=$id ;;
             *release*) say deny $held; say allow $id ;;
             *) say allow $id ;;
           esac)");
  const Pending slow = Begin("slow");
  EXPECT_EQ(OutcomeOf("ls"), "allow");
  EXPECT_FALSE(slow->has_value());
  EXPECT_EQ(OutcomeOf("release"), "allow");
  EXPECT_EQ(Outcome(Await(slow)), "deny");
}

TEST_F(Commands, AnswersWithoutIdsKeepTheirOrder) {
  Serve("[[ $line == *bad* ]] && say deny || say allow");
  for (int round = 0; round < 2; ++round) {
    std::vector<Pending> pending;
    pending.reserve(20);
    for (int i = 0; i < 20; ++i) pending.push_back(Begin(i % 3 == 0 ? "bad" : "good"));
    for (int i = 0; i < 20; ++i) {
      EXPECT_EQ(Outcome(Await(pending[i])), i % 3 == 0 ? "deny" : "allow");
    }
  }
}

TEST_F(Commands, ASkippedQuestionDoesNotGetTheNextOnesAnswer) {
  Serve("[[ $line == *second* ]] && say allow", "200ms");
  const Pending first = Begin("first");
  EXPECT_EQ(OutcomeOf("second"), "timeout");
  EXPECT_EQ(Outcome(Await(first)), "timeout");
}

TEST_F(Commands, AStrayLineDoesNotShiftAnswers) {
  Serve("[[ $line == *good* ]] && { echo debugging; say allow; } || say deny");
  const Pending good = Begin("good");
  const Pending bad = Begin("bad");
  EXPECT_EQ(Outcome(Await(good)), "unintelligible");
  EXPECT_EQ(Outcome(Await(bad)), "unintelligible");
}

TEST_F(Commands, AnEngineWithIdsRecoversFromJunk) {
  Serve("[[ $line == *junk* ]] && echo junk || say allow $id");
  EXPECT_EQ(OutcomeOf("junk"), "unintelligible");
  EXPECT_EQ(OutcomeOf("ls"), "allow");
}

TEST_F(Commands, AProgramThatHasEndedDenies) {
  Serve("exit");
  EXPECT_EQ(OutcomeOf("ls"), "unreachable");
  EXPECT_EQ(OutcomeOf("ls"), "unreachable");
}

TEST_F(Commands, AnEndlessLineDenies) {
  Serve("exec cat /dev/zero");
  EXPECT_EQ(OutcomeOf("ls"), "unintelligible");
}

TEST_F(Commands, AProgramThatDoesNotReadBlocksNothing) {
  ASSERT_EQ(Start(Entry("'sleep', '1000'") + "timeout = '50ms'"), "");
  EXPECT_EQ(OutcomeOf(std::string(1 << 20, 'x')), "timeout");
  EXPECT_EQ(OutcomeOf("ls"), "timeout");
}

TEST_F(Commands, ItsChildrenEndWithIt) {
  Serve(R"(sleep 1000 & echo "{\"verdict\": \"allow\", \"reason\": \"$!\"}")");
  const pid_t child = std::stoi(Consult("ls").opinions.at(0).reason);
  ASSERT_EQ(::kill(child, 0), 0);
  engines.reset();
  EXPECT_TRUE(test::Eventually([&] { return ::kill(child, 0) != 0; }));
}

TEST_F(Commands, NothingOfItComesFromTheWorktree) {
  test::Put(worktree / "bin/planted", "#!/bin/sh\n", 0755);
  std::filesystem::create_symlink("/bin/cat", worktree / "out");
  std::filesystem::create_symlink(worktree, scratch / "in");
  environment["PATH"] = fmt::format("{}/bin:/usr/bin:/bin", worktree);
  EXPECT_THAT(Start(Entry("'planted'")), HasSubstr("not on PATH outside the worktree"));
  EXPECT_THAT(Start(Entry("'bin/planted'")), HasSubstr("is relative"));
  for (const char* words :
       {"'~/work/bin/planted'", "'~/in/bin/planted'", "'~/work/out'", "'sh', '~/work/policy.sh'"}) {
    EXPECT_THAT(Start(Entry(words)), HasSubstr("a worker could change")) << words;
  }
  EXPECT_THAT(Start(Entry("'~/out/engine'") + "[filesystem]\nwrite = ['~/out']"),
              HasSubstr("a worker could change"));

  Serve(R"(echo "{\"verdict\": \"allow\", \"reason\": \"$PATH\"}")");
  EXPECT_EQ(Consult("ls").opinions.at(0).reason, "/usr/bin:/bin");
}

}  // namespace
}  // namespace cordon::net
