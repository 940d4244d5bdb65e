#include "gateway/json_text.h"

#include <random>

#include "gateway_test.h"

namespace cordon::test {
namespace {

std::string Rewritten(std::string_view text) {
  return net::Serialize(Must(net::ParseNode(text)));
}

TEST(JsonText, HasOneSpellingOfEachString) {
  EXPECT_EQ(Rewritten(R"( ["\u0041\/\u00e9\uD83D\ude00", "\"\\\b\f\n\r\t\u0000\u001F\u000a"] )"),
            R"(["A/é😀","\"\\\b\f\n\r\t\u0000\u001f\n"])");
  EXPECT_EQ(Rewritten(R"({"a": 1, "\u0061": {"b": null, "b": false}})"), R"({"a":{"b":false}})");
}

TEST(JsonText, KeepsEveryNumbersValueAndKind) {
  const std::string numbers =
      "[0,-1,18446744073709551615,-9223372036854775808,1.0,0.7,0.30000000000000004,1e+300,5e-324]";
  EXPECT_EQ(Rewritten(numbers), numbers);
  EXPECT_EQ(Rewritten("1E2"), "100.0");
}

TEST(JsonText, RefusesWhatServersCouldReadInTwoWays) {
  for (const char* text : {"",
                           "{",
                           "[1,]",
                           "[,1]",
                           "[1 2]",
                           R"({"a":1,})",
                           R"({"a"})",
                           "{1:1}",
                           "[}",
                           "1 1",
                           "01",
                           "-",
                           "+1",
                           "1.",
                           ".5",
                           "1e",
                           "1e999",
                           "NaN",
                           "nul",
                           "\xef\xbb\xbf[]",
                           "\"",
                           "\"\\",
                           "\"\n\"",
                           R"("\x41")",
                           R"("\u12")",
                           R"("\u+123")",
                           R"("\ud800")",
                           R"("\udc00\ud800")",
                           R"("\ud800\u0041")",
                           "\"\xc0\x80\"",
                           "\"\xed\xa0\x80\"",
                           "\"\xf4\x90\x80\x80\"",
                           "\"\xc3\""}) {
    EXPECT_THAT(ErrorOf(net::ParseNode(text)), HasSubstr("not valid JSON")) << text;
  }
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_TRUE(net::ParseNode(nested(kMaxJsonDepth)));
  EXPECT_THAT(ErrorOf(net::ParseNode(nested(kMaxJsonDepth + 1))), HasSubstr("too deep"));
}

TEST(JsonText, AgreesWithAnotherLibraryWhereverAnEscapeFalls) {
  const std::vector<std::string> pieces = {"a",  "plain text", " ",    "\"", "\\", "/",
                                           "\n", "\x01",       "\x7f", "é",  "€",  "😀"};
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): repeatable
  for (int round = 0; round < 400; ++round) {
    std::string content;
    const std::size_t size = round % 20 == 0 ? 4000 + round : round % 40;
    while (content.size() < size) content += pieces[random() % pieces.size()];
    const Json value = content;
    ASSERT_EQ(Rewritten(value.dump(-1, ' ', /*ensure_ascii=*/round % 3 == 0)), value.dump());
  }
  const std::string all_escapes = Json(std::string(5000, '\1')).dump();
  EXPECT_EQ(Rewritten(all_escapes), all_escapes);
}

}  // namespace
}  // namespace cordon::test
