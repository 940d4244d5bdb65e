#include <gmock/gmock.h>

#include "cordon/base/environment.h"
#include "cordon/base/subprocess.h"
#include "cordon/base/text.h"
#include "cordon/paths/glob.h"
#include "support/dice.h"
#include "tree.h"

namespace cordon::paths {
namespace {

class Windows : public Tree {
 protected:
  Windows() {
    context.flavor = Flavor::kWindows;
    context.root = R"(E:\work\tree)";
    context.home = R"(C:\Users\ann)";
  }

  void ExpectUnsafe(std::string_view reason, std::initializer_list<std::string_view> spellings) {
    for (const std::string_view spelling : spellings) {
      EXPECT_THAT(Of(spelling),
                  testing::AllOf(testing::StartsWith("unsafe"), testing::HasSubstr(reason)))
          << spelling;
    }
  }

  // The oracle reads spellings, one a line, and prints where each leads from the root.
  void ExpectAgreement(const std::vector<std::string>& oracle);
};

std::string RandomWindowsSpelling(test::Dice& dice) {
  return dice.Pick({"", "", "", R"(\)", "/", R"(E:\)", "e:/", R"(E:\work\tree\)", "E:/WORK/Tree/",
                    R"(D:\)", "E:", R"(\\host\share\)", "//host/share/"}) +
         dice.Pick({"a", "..", "."}) +
         dice.Chain(6, {R"(\a)", "/B", R"(\..)", "/..", R"(\.)", "/", R"(\)", R"(\tree)",
                        R"(\work)", "/é", R"(\a b)", R"(\.git)", R"(\x.y)", ".", " "});
}

void Windows::ExpectAgreement(const std::vector<std::string>& oracle) {
  test::Dice dice;
  std::vector<std::string> spellings(test::Dice::Rounds(4000));
  for (std::string& spelling : spellings) spelling = RandomWindowsSpelling(dice);
  const std::string input = Join(spellings, "\n");
  const Finished finished = test::Must(
      RunSubprocess({.argv = oracle, .environment = CurrentEnvironment(), .input = input}));
  const std::vector<std::string_view> answers = Split(finished.out, '\n');
  ASSERT_EQ(answers.size(), spellings.size() + 1) << finished.err;

  int compared = 0;
  for (std::size_t index = 0; index < spellings.size(); ++index) {
    const Normal normal = Normalize(spellings[index], context);
    if (!normal.problem.empty()) {
      ASSERT_THAT(normal.problem, testing::ContainsRegex("ends in a dot or space|of drive E:"));
      continue;
    }
    ++compared;
    const std::string answer = AsciiLower(answers[index]);
    ASSERT_EQ(AsciiLower(normal.path), answer) << spellings[index];
    ASSERT_EQ(normal.relative.has_value(), (answer + '\\').starts_with(R"(e:\work\tree\)"));
  }
  EXPECT_GT(compared, 2000);
}

TEST_F(Windows, AgreesWithPythonsNtpath) {
  ExpectAgreement({"python3", "-Ic", R"(import ntpath, sys
for line in sys.stdin.read().split("\n"): print(ntpath.normpath(ntpath.join(r"E:\work\tree", line))))"});
}

TEST_F(Windows, AgreesWithNodesWin32) {
  ExpectAgreement({"node", "-e", R"(for (const line of fs.readFileSync(0, "utf8").split("\n"))
fs.writeSync(1, path.win32.resolve("E:\\work\\tree", line) + "\n"))"});
}

TEST_F(Windows, TheArmFollowsTheRoot) {
  EXPECT_EQ(FlavorOf("c:/a"), Flavor::kWindows);
  EXPECT_EQ(FlavorOf(R"(\\host\share)"), Flavor::kWindows);
  EXPECT_EQ(FlavorOf("/mnt/c/a"), Flavor::kPosix);
  EXPECT_EQ(Of("/etc/passwd"), R"(out E:\etc\passwd)");
}

TEST_F(Windows, EverySpellingOfAFileIsInside) {
  for (const char* spelling :
       {R"(lib\a.c)", "lib/a.c", R"(x/..\lib\\.\a.c)", R"(..\tree\lib\a.c)",
        R"(e:/WORK/Tree/lib/a.c)", R"(\work\tree\lib\a.c)", R"(\\?\E:\work\tree\lib\a.c)",
        R"(\??\E:\work\tree\lib\a.c)", R"(\\.\E:\work\x\..\tree\lib\a.c)",
        "//?/E:/work/tree/lib/a.c", "/mnt/e/work/tree/lib/a.c",
        R"(\\wsl$\Debian\mnt\e\work\tree\lib\a.c)"}) {
    EXPECT_EQ(Of(spelling), "in lib/a.c") << spelling;
  }
}

TEST_F(Windows, OtherPlacesAreOutside) {
  EXPECT_EQ(Of(R"(..\..\..\..\a)"), R"(out E:\a)");
  EXPECT_EQ(Of(R"(E:\work\tree2)"), R"(out E:\work\tree2)");
  EXPECT_EQ(Of(R"(D:\work\tree)"), R"(out D:\work\tree)");
  EXPECT_EQ(Of(R"(\\?\UNC\host\share\a)"), R"(out \\host\share\a)");
  EXPECT_EQ(Of("//host/share/../../a"), R"(out \\host\share\a)");
  EXPECT_EQ(Of(R"(~\a)"), R"(out C:\Users\ann\a)");
}

TEST_F(Windows, WhatIsAmbiguousIsUnsafe) {
  ExpectUnsafe("current directory of drive", {"E:a", "E:", R"(D:..\a)"});
  ExpectUnsafe("ends in a dot or space", {"a.", "a ", R"(.git.\hooks)", R"(a\.. \b)", "..."});
  ExpectUnsafe("reserved device", {"nul", R"(lib\Aux.c)", "PRN .txt", "lpt9", "COM²", "CONOUT$"});
  ExpectUnsafe("data stream", {"ab:c", "lib/a::$DATA", R"(.\D:\a)", "é:/a"});
}

TEST_F(Windows, DevicesAndMalformedPrefixesAreUnsafe) {
  ExpectUnsafe("device", {R"(\\.\pipe\a)", R"(\\?\E:)", R"(\\?\GLOBALROOT\Device\a)"});
  ExpectUnsafe("verbatim", {R"(\\?\E:\work\tree\..\a)", R"(\\?\E:\work/tree)"});
  ExpectUnsafe("climbs out", {R"(\\.\E:\..\work\tree)", "/mnt/e/../work/tree"});
  ExpectUnsafe("server and a share", {R"(\\host)", R"(\\\a)"});
  ExpectUnsafe("forbids", {"a*", "a<b", "a\tb"});
  ExpectUnsafe("differently", {R"(/mnt/e/a\..\work\tree)"});
}

TEST_F(Windows, ShortNamesAreUnsafeExceptInTheRoot) {
  ExpectUnsafe("8.3", {R"(git~1\config)", "SETTIN~2.JSO", R"(lib\GI7EBA~1)", R"(E:\WORK~1\tree)"});
  for (const std::string name : {"console.c", "com10", "a.c~", "a.c~1", "long-name~1.c", "a~b"}) {
    EXPECT_EQ(Of(name), "in " + name);
  }
  context.root = R"(C:\Users\RUNNER~1\tree)";
  EXPECT_EQ(Of("a"), "in a");
}

TEST_F(Windows, FoldsCaseOnlyAsNtfsDoes) {
  context.root = R"(C:\Émile\disk)";
  EXPECT_EQ(Of(R"(c:\éMILE\DISK\a)"), "in a");
  EXPECT_EQ(Of("C:\\Émile\\di\u017fk"), "out C:\\Émile\\di\u017fk");
  EXPECT_EQ(Of("C:\\Émile\\dis\u212a"), "out C:\\Émile\\dis\u212a");
}

TEST_F(Windows, RootsMayBeSharesOrInWsl) {
  context.root = R"(\\Host\Share\tree)";
  EXPECT_EQ(Of(R"(\\?\unc\host\share\TREE\a)"), "in a");
  context.root = R"(\\wsl.localhost\Debian\home\ann\tree)";
  Link("/home/ann/tree/etc", "/etc");
  EXPECT_EQ(Of(R"(\\WSL$\debian\home\ann\tree\a)"), "in a");
  EXPECT_EQ(Of("/home/ann/tree/a"), "in a");
  EXPECT_EQ(Of(R"(..\TREE\a)"), R"(out \\wsl$\Debian\home\ann\TREE\a)");
  EXPECT_EQ(Of(R"(etc\a)"), R"(out \\wsl$\Debian\etc\a)");
}

TEST_F(Windows, ReadsLinksThroughTheDriveMounts) {
  Link("/mnt/e/work/tree/junction", "/mnt/d/data");
  Link("/mnt/e/work/tree/linux", "/etc");
  Link("/mnt/e/work/tree/short", "GIT~1");
  EXPECT_EQ(Of(R"(junction\a)"), R"(out D:\data\a)");
  EXPECT_EQ(Of(R"(junction\..\a)"), "in a");
  EXPECT_EQ(Of("junction", LastLink::kKeep), "in junction");
  ExpectUnsafe("disagree", {"/mnt/e/work/tree/junction/../a"});
  ExpectUnsafe("off the Windows drives", {R"(linux\a)"});
  ExpectUnsafe("8.3", {"short/config"});
  EXPECT_THAT(test::Must(Expand("j*", context)), testing::ElementsAre("junction"));
}

TEST_F(Windows, NormalFormsAreFixedPoints) {
  test::Dice dice;
  for (int round = 0; round < test::Dice::Rounds(2000); ++round) {
    const Normal normal = Normalize(RandomWindowsSpelling(dice), context);
    if (!normal.problem.empty()) continue;
    ASSERT_EQ(Of(normal.path), Verdict(normal));
    if (!normal.relative) continue;
    ASSERT_EQ(Of(*normal.relative), Verdict(normal));
  }
}

TEST_F(Windows, NoAliasReachesAProtectedNameUnnoticed) {
  const Glob protect = test::Must(Glob::Compile(".git/**"));
  test::Dice dice;
  for (int round = 0; round < test::Dice::Rounds(2000); ++round) {
    std::string alias =
        dice.Pick({"", "./", R"(a\..\)", R"(\\?\e:\Work\tree\)", "/mnt/e/work/tree/"});
    alias += dice.Pick({".git", ".GiT", "GIT~1", "git~4", "GI3F2A~1"});
    alias += dice.Pick({"", "", ".", " ", ". .", "::$INDEX_ALLOCATION", ":$I30:$INDEX_ALLOCATION"});
    alias += dice.Pick({"", "/config", R"(\hooks\a)"});
    const Normal normal = Normalize(alias, context);
    if (!normal.problem.empty()) continue;
    ASSERT_TRUE(normal.folds_case && protect.Covers(normal.relative.value(), Case::kFolded))
        << alias;
  }
}

}  // namespace
}  // namespace cordon::paths
