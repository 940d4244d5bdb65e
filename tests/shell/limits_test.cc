#include "summary.h"
#include "support/dice.h"

namespace cordon::shell {
namespace {

std::string Repeated(std::string_view text, std::size_t times) {
  std::string repeated;
  for (; times > 0; --times) repeated += text;
  return repeated;
}

TEST(Limits, LongLinesAreExaminedToTheEnd) {
  for (const std::string& start :
       {Repeated("a b && c | d; ", 10'000), Repeated("a|", 50'000), Repeated("x=1 ", 20'000),
        "cat <<E\n" + std::string(1 << 20, 'x') + "\nE\n"}) {
    EXPECT_EQ(CommandsOf(start + "git push").back(), "git push");
  }
  EXPECT_THAT(test::ErrorOf(Analyze(std::string(kMaxLineSize + 1, 'a'))),
              testing::HasSubstr("4 MiB"));
}

TEST(Limits, DeepNestingIsRefused) {
  EXPECT_THAT(CommandsOf(Repeated("a $(", 50) + "b" + Repeated(")", 50)), testing::Contains("b"));
  for (const std::string_view opener :
       Lines{"$(", "( ", "{ ", "${a:-", "\"$(", "$((", "a=(", "if ", "f() { ", "<(", "env ",
             "eval ", "command ", "case a in a) ", "find -exec ", "a <<E\n$("}) {
    EXPECT_THAT(test::ErrorOf(Analyze(Repeated(opener, 5000))),
                testing::ContainsRegex("nested more than 100|expands to too much"))
        << opener;
  }
}

TEST(Limits, ExponentialExpansionIsRefused) {
  std::string calls = "f0() { a; };";
  for (int level = 0; level < 30; ++level) {
    calls += fmt::format("f{1}() {{ f{0}; f{0}; }};", level, level + 1);
  }
  for (const std::string& line : {calls + "f30", "x=ab;" + Repeated("x=$x$x;", 60),
                                  Repeated("$((", 40) + "a" + Repeated(") )", 40)}) {
    EXPECT_THAT(test::ErrorOf(Analyze(line)), testing::HasSubstr("expands to too much")) << line;
  }
}

TEST(Limits, NestedLoopsCostOnlyExactness) {
  const std::string line =
      Repeated("for x in 1 2 3 4 5 6 7 8; do ", 12) + "git push;" + Repeated(" done;", 12);
  EXPECT_THAT(CommandsOf(line), testing::Contains("git push"));
}

// None of these lines is run.
TEST(Limits, AnyTextGetsAWellFormedAnswer) {
  test::Dice dice;
  for (int round = 0; round < test::Dice::Rounds(10'000); ++round) {
    const std::string line =
        dice.Pick({"",       "",         "cp ",         "mv ",       "ln ",   "sed ",   "awk ",
                   "tar ",   "git ",     "git config ", "env ",      "find ", "xargs ", "sh ",
                   "cd ",    "declare ", "dd ",         "printf ",   "trap ", "alias ", "rsync ",
                   "flock ", "read ",    "python ",     "for x in ", "curl ", "set "}) +
        dice.Chain(10,
                   {" ",  " ",  " ", " ",  "a",  "x=",    "$x", "$@", "-", "--", "-c",  "-I",
                    "-t", "-S", "=", "/",  "..", "~",     "*",  "[",  "]", "{",  "}",   ",",
                    "{}", "''", "'", "\"", "\\", "$",     "$(", "(",  ")", "`",  "<<",  ">",
                    "&",  "|",  ";", "\n", "#",  "-exec", "${", "$'", "s", "w",  "of=", "\xff"});
    for (const Command& command : test::Must(Analyze(line)).commands) {
      ASSERT_FALSE(command.words.empty()) << line;
      ASSERT_LE(command.certain.value_or(0), Join(command.words, " ").size()) << line;
    }
  }
}

}  // namespace
}  // namespace cordon::shell
