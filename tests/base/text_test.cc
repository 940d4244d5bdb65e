#include "cordon/base/text.h"

#include <gtest/gtest.h>

#include "cordon/base/subprocess.h"
#include "support/files.h"

namespace cordon::test {
namespace {

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("a\x1b[2Jb\r\n"), "a\\x1b[2Jb\\x0d\\n");
  EXPECT_EQ(Printable("\xc2\x9b"), "\\u009b");
  EXPECT_EQ(Printable(std::string{'\xe2', '\x80', '\xae'}), "\\u202e");
  EXPECT_EQ(Printable("\xff\xc0\xaf\xe2\x82"), "\\xff\\xc0\\xaf\\xe2\\x82");
}

TEST(Printable, KeepsOrdinaryText) {
  EXPECT_EQ(Printable("café 日本 😀"), "café 日本 😀");
  EXPECT_EQ(Printable("a\n\tb", Newlines::kKeep), "a\n\tb");
}

TEST(Abbreviate, CutsBetweenCharacters) {
  EXPECT_EQ(Abbreviate("café", 5), "café");
  EXPECT_EQ(Abbreviate("café", 4), "caf...");
}

TEST(ShellQuote, SurvivesARealShell) {
  const std::vector<std::string> words = {"printf", "[%s]", "", "it's", "$HOME `x`", "a\nb", "*"};
  EXPECT_EQ(Must(RunSubprocess({.argv = {"sh", "-c", ShellJoin(words)}})).out,
            "[][it's][$HOME `x`][a\nb][*]");
}

}  // namespace
}  // namespace cordon::test
