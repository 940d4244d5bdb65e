#include <gmock/gmock.h>

#include "cordon/base/clock.h"
#include "cordon/base/json.h"
#include "cordon/base/sha256.h"
#include "cordon/base/units.h"
#include "support/files.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

TEST(Units, ReadsDurationsAsPeopleWriteThem) {
  for (const char* text : {"1h30m", "90m", "1.5h", "1 hour 30 minutes", " 5400S "}) {
    EXPECT_EQ(Must(ParseDuration(text)), std::chrono::minutes(90)) << text;
  }
  for (const char* text : {"", "30", "-1s", "1,5h", "h", "1e3s", "99999999d"}) {
    EXPECT_FALSE(ParseDuration(text)) << text;
  }
  EXPECT_EQ(FormatDuration(std::chrono::minutes(90)), "1h30m");
}

TEST(Units, ReadsSizesAsPeopleWriteThem) {
  for (const char* text : {"512M", "512MiB", "512 mb", "0.5G", "536870912"}) {
    EXPECT_EQ(Must(ParseSize(text)), 512U << 20U) << text;
  }
  for (const char* text : {"", "4X", "1G1M", "-4G", "inf"}) EXPECT_FALSE(ParseSize(text)) << text;
  EXPECT_EQ(FormatSize(1536), "1.5 KiB");
}

TEST(Clock, ReadsWhatItWritesAndOtherOffsets) {
  EXPECT_EQ(FormatTime(*ParseTime("2024-02-29T23:59:58.000120Z")), "2024-02-29T23:59:58.000120Z");
  EXPECT_EQ(ParseTime("2024-03-01T02:00:00+02:00"), ParseTime("2024-03-01"));
  for (const char* text : {"2023-02-29", "2024-03-01T02:00:00", "yesterday"}) {
    EXPECT_FALSE(ParseTime(text)) << text;
  }
}

TEST(JsonText, RefusesDeepNestingButNotBracketsInStrings) {
  const std::string brackets(100'000, '[');
  EXPECT_THAT(ErrorOf(ParseJson(brackets)), HasSubstr("nested deeper"));
  EXPECT_TRUE(ParseJson("\"\\\"" + brackets + "\""));
}

TEST(JsonText, RefusesTooManyValues) {
  std::string list = "[0";
  for (int i = 0; i < 1'000'000; ++i) list += ",0";
  EXPECT_THAT(ErrorOf(ParseJson(list + "]")), HasSubstr("more than"));
}

TEST(JsonText, DumpsBytesThatAreNotUtf8) {
  EXPECT_EQ(Dump("a\xff"), "\"a\xef\xbf\xbd\"");
}

TEST(Sha256, MatchesThePublishedVector) {
  EXPECT_EQ(Sha256Hex("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

}  // namespace
}  // namespace cordon::test
