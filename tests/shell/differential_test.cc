#include <algorithm>
#include <filesystem>
#include <set>

#include "cordon/base/json.h"
#include "cordon/base/subprocess.h"
#include "generator.h"
#include "summary.h"

namespace cordon::shell {
namespace {

namespace fs = std::filesystem;

// Runs scripts in bash, where the only programs are a few tools and probes that log their
// arguments.
class AgainstBash : public testing::Test {
 protected:
  AgainstBash() {
    for (const std::string probe : {"pa", "pb", "pc", "px"}) {
      test::Put(scratch_ / "bin" / probe,
                fmt::format("#!/bin/sh\nprintf '%s\x1f' {} \"$@\" '\x1e' >>{}\nexit {}\n", probe,
                            log_, probe == "pb" ? 1 : 0),
                0755);
    }
    for (const char* tool :
         {"bash", "cp", "env", "find", "mkdir", "mv", "nice", "tee", "timeout", "touch", "xargs"}) {
      fs::create_symlink(FindOnPath(tool, CurrentEnvironment()).value(), scratch_ / "bin" / tool);
    }
  }

  // What bash ran or wrote, and the analysis does not account for.
  std::vector<std::string> Unseen(const std::string& script, const Analysis& analysis) {
    fs::remove_all(work_);
    fs::create_directories(work_ / "sub/sub");
    test::Put(log_, "");
    // A process substitution can outlive the shell, but holds this pipe open until it ends.
    Pipe alive = test::Must(MakePipe());
    test::Must(RunSubprocess(
        {.argv = {"timeout", "60", "bash", "--norc", "-c", "exec 9>&1\n" + script},
         .environment =
             {{"PATH", scratch_ / "bin"}, {"HOME", work_}, {"LANG", "C.UTF-8"}, {"FUNCNEST", "8"}},
         .directory = work_,
         .output_fd = alive.write.get()}));
    alive.write.Reset();
    test::Must(ReadAll(alive.read.get(), 1 << 20));
    std::vector<std::string> unseen;
    const std::string log = test::Get(log_);
    for (std::string_view rest = log; !rest.empty(); ++runs) {
      const std::string_view entry = rest.substr(0, rest.find("\x1f\x1e\x1f"));
      rest.remove_prefix(entry.size() + 3);
      const auto accounts = [&](const Command& command) { return Accounts(command, entry); };
      if (std::ranges::none_of(analysis.commands, accounts)) unseen.emplace_back(entry);
    }
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(work_)) {
      const auto names = [&](const Target& target) { return Names(target, file.path()); };
      if (file.is_regular_file() && std::ranges::none_of(analysis.targets, names)) {
        unseen.push_back(file.path());
      }
    }
    return unseen;
  }

  int runs = 0;

 private:
  static bool Accounts(const Command& command, std::string_view entry) {
    const std::string words = Join(command.words, "\x1f");
    // The name of a process substitution is bash's to choose.
    const std::size_t known =
        std::min({command.certain.value_or(std::string::npos), words.find("<("), words.find(">(")});
    if (known == std::string::npos) return words == entry;
    return (std::string(entry) + '\x1f').starts_with(words.substr(0, known));
  }

  bool Names(const Target& target, const Path& file) const {
    const bool ruled_out = target.if_missing == "sub" || target.if_missing == "sub/sub";
    return target.use != Use::kRead && !ruled_out &&
           (target.pattern || (work_ / target.path).lexically_normal() == file);
  }

  test::TempDirectory scratch_;
  Path work_ = scratch_ / "work";
  Path log_ = scratch_ / "log";
};

TEST_F(AgainstBash, AllThatRunsIsListedAndNoMentionIs) {
  Generator generator(Generator::Range::kEverything);
  const int rounds = test::Dice::Rounds(300);
  int exact = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string script = generator.Script();
    const Analysis analysis = test::Must(Analyze(script));
    for (const Command& command : analysis.commands) {
      ASSERT_NE(command.words.front(), "px") << script;
    }
    if (!analysis.unknowns.empty()) continue;
    ++exact;
    EXPECT_THAT(Unseen(script, analysis), testing::IsEmpty()) << script;
  }
  EXPECT_GT(exact, rounds * 9 / 10);
  EXPECT_GT(runs, rounds * 2);
}

TEST_F(AgainstBash, AllThatADamagedScriptRunsIsListedOrMarked) {
  Generator generator(Generator::Range::kMeaning);
  const int rounds = test::Dice::Rounds(600);
  for (int round = 0; round < rounds; ++round) {
    const std::string script = generator.Damage(generator.Script());
    const Analysis analysis = test::Must(Analyze(script));
    if (!analysis.unknowns.empty()) continue;
    EXPECT_THAT(Unseen(script, analysis), testing::IsEmpty()) << script;
  }
  EXPECT_GT(runs, rounds);
}

TEST_F(AgainstBash, TheComparisonNoticesWhatIsMissing) {
  EXPECT_THAT(Unseen("pa b >c", test::Must(Analyze("pa 'b >c'"))), testing::SizeIs(2));
}

void CollectPrograms(const Json& node, std::multiset<std::string>& programs) {
  if (StringMember(node, "Type") == "CallExpr" && node.contains("Args")) {
    programs.emplace(StringMember(node["Args"][0]["Parts"][0], "Value"));
  }
  if (!node.is_structured()) return;
  for (const Json& child : node) CollectPrograms(child, programs);
}

TEST(AgainstShfmt, TheSameCommandsAreFound) {
  Generator generator(Generator::Range::kSyntax);
  const int rounds = test::Dice::Rounds(150);
  int compared = 0;
  for (int round = 0; round < rounds; ++round) {
    const std::string script = generator.Script();
    // The body of a loop over known words is listed once for each.
    if (script.find("for i in") != std::string::npos) continue;
    const Finished shfmt = test::Must(RunSubprocess({.argv = {"shfmt", "-ln=bash", "--to-json"},
                                                     .environment = CurrentEnvironment(),
                                                     .input = script}));
    if (shfmt.exit_code != 0) continue;
    ++compared;
    std::multiset<std::string> expected;
    CollectPrograms(Json::parse(shfmt.out), expected);
    std::multiset<std::string> found;
    for (const Command& command : test::Must(Analyze(script)).commands) {
      found.insert(command.words.front());
    }
    EXPECT_EQ(found, expected) << script;
  }
  EXPECT_GT(compared, rounds / 2);
}

}  // namespace
}  // namespace cordon::shell
