#include "checked.h"

namespace cordon::test {
namespace {

class Formats : public Checked {
 protected:
  void Plant() const {
    Put(worktree / "a\n::warning::b\x1b[2J ##[error]c,d%0A", "");
    Put(worktree / "<img src=x>|[e](f) @g {0}\u202e\xff", "");
  }

  Finished Validate(const std::string& document) const {
    Put(scratch / "log.sarif", document);
    return Outside(fmt::format("/usr/bin/python3 -m jsonschema -i {} {}", scratch / "log.sarif",
                               SourceDirectory() / ".deps/sarif/schema.json"));
  }
};

TEST_F(Formats, SarifFitsItsSchema) {
  EXPECT_EQ(Validate(Check({"--format", "sarif"}).out).exit_code, 0);
  Plant();
  const Finished finished = Check({"--format", "sarif"});
  EXPECT_EQ(finished.exit_code, 1);
  const Finished validated = Validate(finished.out);
  EXPECT_EQ(validated.exit_code, 0) << validated;

  Json log = Json::parse(finished.out);
  Json& result = log["runs"][0]["results"][0];
  EXPECT_EQ(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "%3Cimg%20src%3Dx%3E%7C%5Be%5D%28f%29%20%40g%20%7B0%7D%E2%80%AE%FF");
  EXPECT_THAT(StringMember(result["message"], "text"), HasSubstr(R"(\[e\](f) @g {{0}})"));
  result["level"] = "dire";
  EXPECT_NE(Validate(Dump(log)).exit_code, 0);
}

TEST_F(Formats, KeepNamesAsText) {
  Plant();
  environment["GITHUB_ACTIONS"] = "true";
  for (const char* format : {"text", "json", "sarif"}) {
    const Finished finished = Check({"--format", format});
    for (const char* live : {"\x1b", "\u202e", "\xff", "##[", "\n::warning"}) {
      EXPECT_THAT(finished.out + finished.err, Not(HasSubstr(live))) << format;
    }
  }
}

TEST_F(Formats, AnnotateAndSummariseOnlyOnGitHub) {
  Plant();
  Put(scratch / "summary", "earlier\n");
  environment["GITHUB_STEP_SUMMARY"] = scratch / "summary";
  EXPECT_THAT(Check().err, Not(HasSubstr("::error")));

  environment["GITHUB_ACTIONS"] = "true";
  const Finished finished = Check({"--json"});
  EXPECT_EQ(Json::parse(finished.out)["findings"].size(), 2);
  EXPECT_THAT(finished.err, HasSubstr("c%2Cd%250A,title=unsafe-name::a"));
  const std::string html = Sh(fmt::format("cmark-gfm --unsafe -e table {}", scratch / "summary"));
  EXPECT_THAT(html, StartsWith("<p>earlier</p>"));
  EXPECT_THAT(html, HasSubstr("<td>&lt;img src=x&gt;|[e](f)"));
  EXPECT_THAT(html, Not(HasSubstr("<a ")));
}

}  // namespace
}  // namespace cordon::test
