#include <random>

#include "config_filter.h"
#include "index.h"
#include "refs.h"
#include "staged_run.h"

namespace cordon::worktree {
namespace {

using Formats = StagedRun;

TEST_F(Formats, ConfigReadsAsGitReadsIt) {
  const std::string text =
      "\xef\xbb\xbf# note\n[User] Name = A  B ; note\r\n\temail=\" a#b \"\n[a \"S.\\\"x\"]\nflag\n"
      "empty =\nlong = one \\\n two\\t\\n\\\\\n[old.Style]\nk = v";
  Put(scratch / "config", text);
  const auto settings = Must(ParseConfig(text));
  std::string listed;
  for (const Setting& setting : settings) listed += setting.Key() + '=' + setting.value + '\n';
  Put(scratch / "again", FormatConfig(settings));

  EXPECT_EQ(Trim(listed), Sh("git config -l -f ../../config | sed 's/flag$/flag=true/'"));
  EXPECT_EQ(Trim(listed), Sh("git config -l -f ../../again"));
}

TEST_F(Formats, MalformedConfigIsAnError) {
  for (const char* text :
       {"[a", "[a \"b]\n", "[a]\nk = \"open\n", "[a]\nk = \\q", "[a]\n=v", "[]"}) {
    EXPECT_THAT(ErrorOf(ParseConfig(text)), HasSubstr("bad syntax")) << text;
  }
}

TEST_F(Formats, OnlyConfigThatRunsNothingIsInert) {
  EXPECT_TRUE(IsInertConfig(Get(checkout / ".git/config")));
  EXPECT_TRUE(IsInertConfig("[remote \"origin\"]\nurl = git@example.com:a/b.git\n"));
  for (const char* text : {"[core]\nfsmonitor = x", "[core] worktree = /", "[include]\npath = x",
                           "[remote \"o\"]\nurl = ext::sh", "[alias]\nst = !x", "[core"}) {
    EXPECT_FALSE(IsInertConfig(text)) << text;
  }
}

TEST_F(Formats, RefNamesAreJudgedAsGitJudgesThem) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
  const Words pieces = {"a", "b", "c", "/", "/", ".", ".lock", "@", "{", "~", " ", "é", "-", "*"};
  std::string script;
  std::string expected;
  for (int i = 0; i < 150; ++i) {
    std::string name = "refs/";
    for (auto n = 1 + (random() % 4); n > 0; --n) name += pieces[random() % pieces.size()];
    script += fmt::format("git check-ref-format {0} && echo {0}.\n", ShellQuote(name));
    if (IsRefName(name)) expected += name + ".\n";
  }
  EXPECT_EQ(Outside(script).out, expected);
}

TEST_F(Formats, IndexOfEachVersionIsReadAndWrittenBack) {
  cwd = checkout;
  Sh("mkdir -p deep/er && echo 1 >deep/er/one && echo 2 >deep/er/only && ln -s x link && "
     "git add -A && git update-index --assume-unchanged link");
  for (const int version : {2, 4, 3}) {
    if (version == 3) {
      Sh("echo >later && git add -N later && git update-index --skip-worktree README.md");
    }
    Sh(fmt::format("git update-index --index-version {}", version));
    const std::string listing = Sh("git ls-files -sv && git status --porcelain");
    const std::string text = Get(checkout / ".git/index");
    Put(checkout / ".git/index", FormatIndex(Must(ParseIndex(text, 20)), 20));
    EXPECT_EQ(Sh("git fsck 2>&1 && git ls-files -sv && git status --porcelain"), listing);
  }
}

TEST_F(Formats, DamagedIndexIsAnErrorAndNeverAFault) {
  const std::string text = Get(checkout / ".git/index");
  for (std::size_t size = 1; size < 170; ++size) EXPECT_FALSE(ParseIndex(text.substr(0, size), 20));
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): repeatable
  for (int i = 0; i < 2000; ++i) {
    std::string damaged = text;
    damaged[7] = static_cast<char>(2 + (i % 3));
    damaged[random() % damaged.size()] = static_cast<char>(random());
    if (const auto index = ParseIndex(damaged, 20)) {
      EXPECT_LE(index->entries.size(), 3U);
    }
  }
}

}  // namespace
}  // namespace cordon::worktree
