#include "cordon/harness/screen.h"

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/dice.h"

namespace cordon::harness {
namespace {

std::string ScreenAfter(std::string_view output) {
  Screen screen;
  screen.Feed(output);
  return screen.Text();
}

std::string Times(std::size_t count, std::string_view text) {
  std::string repeated;
  while (count-- > 0) repeated += text;
  return repeated;
}

TEST(Screen, ShowsWhatIsLeftAfterRedrawing) {
  EXPECT_EQ(ScreenAfter("one\r\n\r\n  two  \r\n"), "one\n  two\n");
  EXPECT_EQ(ScreenAfter("kept\r\nProceed?\r\n1. Yes\x1b[2K\x1b[1A\x1b[2K\x1b[Gdone"),
            "kept\ndone\n");
  EXPECT_EQ(ScreenAfter("\x1b[9;3Hlow\x1b[2;1Hhigh\x1b[2Cer"), "high  er\n  low\n");
  EXPECT_EQ(ScreenAfter("a\r\nb\r\nc\x1b[1;2r\x1b[S\x1b[r"), "b\nc\n");
  EXPECT_EQ(ScreenAfter("a\r\nb\x1b[H\x1b[Lz\x1b[2;1H\x1b[@"), "z\n a\nb\n");
  EXPECT_EQ(ScreenAfter("Proceed?\x1b[?1049h\x1b[Hother"), "other\n");
}

TEST(Screen, PlacesCharactersByTheirWidth) {
  EXPECT_EQ(ScreenAfter("❯ 日本e\u0301\x1b[9G|"), "❯ 日本e |\n");
  EXPECT_EQ(ScreenAfter(Times(Screen::kColumns + 1, "─")), Times(Screen::kColumns, "─") + "\n─\n");
}

TEST(Screen, ShowsNothingOfTitlesColoursOrQueries) {
  EXPECT_EQ(ScreenAfter("\x1b]0;Proceed?\r\n1. Yes\a\x1b[38;2;1;2;3ma\x1b[6n\x1b[c\x1b(0b"
                        "\x1bP$qm\x1b\\c\x1b]8;;http://example.com\x1b\\d\x1b[>4;2m"),
            "abcd\n");
}

TEST(Screen, KeepsOnlyTheEndOfAFlood) {
  const std::string text = ScreenAfter("first\r\n" + Times(3000, "again\r\n") + "last");
  EXPECT_EQ(text, Times(Screen::kRows - 1, "again\n") + "last\n");
  EXPECT_EQ(ScreenAfter("\x1b]0;" + Times(1 << 20, "t") + "\aafter"), "after\n");
}

TEST(Screen, IgnoresSequencesThatBreakEmulators) {
  for (const std::string& hostile :
       {"\x1b[" + Times(5000, "1;") + "H", "\x1b[" + Times(5000, "9") + "L",
        std::string("\u0301\x1b[2147483647b"), Times(5000, "\u0301"), std::string("\x1b];\x1b\\"),
        std::string("\x1b[8;9999;9999t\x1b#6\x1b[?69h\x1b[9;2s"), std::string("\x1b[9999;1r"),
        std::string("\xc2\x9b\xff\xf4\x90\x80\x80\xed\xa0\x80\xe2\x94")}) {
    EXPECT_EQ(ScreenAfter(hostile + "sound"), "sound\n") << Printable(hostile.substr(0, 40));
  }
}

TEST(Screen, IsTheSameHoweverRandomOutputIsSplit) {
  test::Dice dice;
  for (int round = 0; round < test::Dice::Rounds(100); ++round) {
    std::string output;
    for (int piece = 0; piece < 60; ++piece) {
      output += dice.OneIn(2) ? "\x1b[" + dice.Pick({"", "0", "1", "2", "160", "200", "9999"}) +
                                    dice.Pick({"", "", ";0", ";1", ";160", ";200", ";9999"}) +
                                    static_cast<char>('@' + dice.Below(63))
                              : dice.Chain(4, {"a", "日", "\u0301", "\xe2", "\r", "\n", "\b", "\t",
                                               "\a", "\x1b", "7", "8", "M", "D", "E", "c", "]"});
    }
    Screen piecemeal;
    for (const char byte : output) piecemeal.Feed({&byte, 1});
    const std::string text = ScreenAfter(output);
    ASSERT_EQ(piecemeal.Text(), text) << Printable(output);
    ASSERT_EQ(Printable(text, Newlines::kKeep), text);
  }
}

}  // namespace
}  // namespace cordon::harness
