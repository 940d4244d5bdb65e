#include "cordon/paths/glob.h"

#include <fnmatch.h>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "cordon/paths/wildcard.h"
#include "support/dice.h"
#include "support/files.h"

namespace cordon::paths {
namespace {

Glob Compiled(std::string_view pattern) {
  return test::Must(Glob::Compile(pattern));
}

TEST(Glob, IsAnchoredAndStaysWithinComponents) {
  EXPECT_TRUE(Compiled(".env").Matches(".env"));
  EXPECT_FALSE(Compiled(".env").Matches("app/.env"));
  EXPECT_TRUE(Compiled("*.pem").Matches(".pem"));
  EXPECT_FALSE(Compiled("*.pem").Matches("keys/a.pem"));
  EXPECT_TRUE(Compiled("caf?").Matches("café"));
  EXPECT_TRUE(Compiled(R"(app/\[id\]/*)").Matches("app/[id]/page"));
  EXPECT_TRUE(Compiled("v[[:digit:]][!a-c]").Matches("v1d"));
}

TEST(Glob, DoubleStarIsAnyNumberOfComponents) {
  for (const char* path : {".env", "a/.env", "a/b/c/.env", "/home/ann/.env"}) {
    EXPECT_TRUE(Compiled("**/.env").Matches(path)) << path;
  }
  EXPECT_TRUE(Compiled("ci/**").Matches("ci"));
  EXPECT_FALSE(Compiled("ci/**").Matches("circle"));
  EXPECT_FALSE(Compiled("/etc/**").Matches("etc/passwd"));
  EXPECT_FALSE(Compiled("etc/**").Matches("/etc/passwd"));
}

TEST(Glob, CoversWhatIsBelowAndPrunesWalks) {
  EXPECT_TRUE(Compiled("./docs/").Covers("docs/a/b"));
  EXPECT_TRUE(Compiled(".").Covers("anything"));
  EXPECT_FALSE(Compiled("docs/a").Covers("docs"));
  EXPECT_TRUE(Compiled("docs/*/a").MayMatchBelow("."));
  EXPECT_TRUE(Compiled("docs/*/a").MayMatchBelow("docs/x"));
  EXPECT_FALSE(Compiled("docs/*/a").MayMatchBelow("docs/x/a"));
  EXPECT_FALSE(Compiled("docs/*/a").MayMatchBelow("src"));
}

TEST(Glob, FoldsAsWidelyAsAnyVolume) {
  const Glob glob = Compiled(".Tool/config*");
  EXPECT_FALSE(glob.Matches(".tool/CONFIG"));
  for (const char* path : {".TOOL/CONFIG", ".tool/con\ufb01g", ".to\u200col/config"}) {
    EXPECT_TRUE(glob.Matches(path, Case::kFolded)) << path;
  }
  EXPECT_TRUE(Compiled("caf\u00e9").Matches("CAFE\u0301", Case::kFolded));
}

TEST(Glob, SaysWhatIsWrongWithAPattern) {
  using testing::HasSubstr;
  EXPECT_THAT(test::ErrorOf(Glob::Compile("")), HasSubstr("empty"));
  EXPECT_THAT(test::ErrorOf(Glob::Compile("a/[b")), HasSubstr("no ']'"));
  EXPECT_THAT(test::ErrorOf(Glob::Compile("../a")), HasSubstr("'..'"));
  EXPECT_THAT(test::ErrorOf(Glob::Compile("a\\")), HasSubstr("escapes nothing"));
  std::string deep = "a";
  for (int level = 1; level < 63; ++level) deep += "/a";
  EXPECT_TRUE(Compiled(deep).Matches(deep));
  EXPECT_THAT(test::ErrorOf(Glob::Compile(deep + "/a")), HasSubstr("63 components"));
}

bool MatchesByRecursion(std::span<const std::string_view> pattern,
                        std::span<const std::string_view> path) {
  if (pattern.empty()) return path.empty();
  if (pattern.front() == "**") {
    return MatchesByRecursion(pattern.subspan(1), path) ||
           (!path.empty() && MatchesByRecursion(pattern, path.subspan(1)));
  }
  return !path.empty() &&
         ::fnmatch(std::string(pattern.front()).c_str(), std::string(path.front()).c_str(), 0) ==
             0 &&
         MatchesByRecursion(pattern.subspan(1), path.subspan(1));
}

TEST(Glob, AgreesWithFnmatchOnEachComponent) {
  test::Dice dice;
  int matches = 0;
  for (int round = 0; round < test::Dice::Rounds(20'000); ++round) {
    const std::string pattern =
        dice.Pick({"a", "*", "**/*"}) +
        dice.Chain(4, {"a", "b", "*", "?", "[ab]", "[!a]", "[]a]", "\\*", "/*", "/**/?", "/a"});
    const std::string path = "a" + dice.Chain(5, {"a", "b", "*", "]", "/a", "/b"});
    const Glob glob = Compiled(pattern);
    const bool expected = MatchesByRecursion(Split(pattern, '/'), Split(path, '/'));
    ASSERT_EQ(glob.Matches(path), expected) << pattern << " on " << path;
    if (!expected) continue;
    ++matches;
    ASSERT_TRUE(glob.Covers(path + "/below")) << pattern << " on " << path;
    for (auto slash = path.find('/'); slash != std::string::npos;
         slash = path.find('/', slash + 1)) {
      ASSERT_TRUE(glob.MayMatchBelow(path.substr(0, slash))) << pattern << " on " << path;
    }
  }
  EXPECT_GT(matches, 500);
}

TEST(Wildcard, AgreesWithFnmatch) {
  test::Dice dice;
  for (int round = 0; round < test::Dice::Rounds(20'000); ++round) {
    const std::string pattern = dice.Chain(6, {"a", "b", " ", "/", "*", "*", "?"});
    const std::string text = dice.Chain(7, {"a", "a", "b", " ", "/", ""});
    const bool expected = ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
    ASSERT_EQ(MatchesWildcard(pattern, text), expected) << pattern << " on " << text;
    if (!expected) continue;
    ASSERT_TRUE(WildcardAdmitsPrefix(pattern, text.substr(0, dice.Below(text.size() + 1))));
  }
}

TEST(Wildcard, TakesBracketsAndBackslashesAsText) {
  EXPECT_TRUE(MatchesWildcard("[::1]:*", "[::1]:80"));
  EXPECT_TRUE(MatchesWildcard(R"(type C:\*)", R"(type C:\a)"));
  EXPECT_FALSE(WildcardAdmitsPrefix("git push*", "git commit -m "));
  EXPECT_FALSE(WildcardAdmitsPrefix("ls", "ls "));
}

TEST(Wildcard, FinishesOnTheWorstCaseForBacktracking) {
  EXPECT_FALSE(MatchesWildcard("*a*a*a*a*a*a*a*a*a?b*", std::string(200'000, 'a')));
}

}  // namespace
}  // namespace cordon::paths
