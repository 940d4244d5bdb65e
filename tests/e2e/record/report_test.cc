#include <unistd.h>

#include <set>

#include "fixture.h"

namespace cordon::journal::sample {
namespace {

// The names of the elements in serialised HTML, where every "<" of text is an entity.
std::set<std::string> ElementsIn(std::string_view html) {
  std::set<std::string> names;
  for (const std::string_view tag : Split(html, '<')) {
    const std::string_view name = tag.substr(0, tag.find_first_of(" >\n"));
    if (!name.empty() && std::isalpha(name.front()) != 0) names.emplace(name);
  }
  return names;
}

class Report : public RecordTest {
 public:
  // The document once a browser has loaded the page and run whatever it would.
  std::string Browse(const std::string& page) const {
    Put(cwd / "page.html", page);
    return Sh(fmt::format(
        "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync "
        "--disable-background-networking --disable-component-update {} "
        "--user-data-dir=\"$HOME/browser\" --dump-dom page.html",
        ::geteuid() == 0 ? "--no-sandbox" : ""));
  }

  std::string RenderMarkdown(const std::string& text) const {
    Put(cwd / "page.md", text);
    return Sh("cmark-gfm --unsafe -e table -e autolink -e strikethrough page.md");
  }
};

TEST_F(Report, HoldsTheWholeStory) {
  FullRun(records);
  for (const char* format : {"html", "markdown"}) {
    const std::string page = Out({"report", "last", "--format", format});
    for (const char* expected :
         {"stopped", "Journal verified", "waived", "ended the run", "npm publish", "auto-accepted",
          "2.75", "src/parser.js", "ci.toml:12", "refs/cordon/1/before"}) {
      EXPECT_THAT(page, HasSubstr(expected)) << format;
    }
  }
  EXPECT_EQ(Out({"report", "last", "-o", "out.md"}), "");
  EXPECT_TRUE(Get(cwd / "out.md").starts_with("# Cordon run"));
}

TEST_F(Report, HostileTextStaysTextInABrowser) {
  FullRun(records);
  const std::set<std::string> ordinary = ElementsIn(Out({"report", "last"}));
  FullRun(records, kHostile);
  std::string page = Out({"report", "last"});
  EXPECT_EQ(Printable(page, Newlines::kKeep), page);
  // Without the content security policy, so that the escaping alone is on trial.
  page.erase(page.find("Content-Security-Policy"), 1);

  const std::string document = Browse(page);
  std::set<std::string> elements = ElementsIn(document);
  for (const char* implied : {"head", "body", "tbody"}) elements.erase(implied);
  EXPECT_EQ(elements, ordinary);
  EXPECT_THAT(document, HasSubstr("<title>Cordon run"));
  EXPECT_THAT(document, HasSubstr("&lt;script&gt;document.title='ran'"));
  EXPECT_THAT(Browse(page + kHostile), HasSubstr("<title>ran"));
}

TEST_F(Report, HostileTextStaysTextInMarkdown) {
  const auto rendered = [&](const std::string& text) {
    FullRun(records, text);
    return RenderMarkdown(Out({"report", "last", "--format", "markdown"}));
  };
  const std::string ordinary = rendered("");
  const std::string hostile = rendered(kHostile);
  EXPECT_EQ(ElementsIn(hostile), ElementsIn(ordinary));
  EXPECT_THAT(hostile, HasSubstr(R"(\| a | b<br><br># heading)"));
  EXPECT_THAT(hostile, HasSubstr("**bold** `code`"));
  EXPECT_THAT(ElementsIn(RenderMarkdown(kHostile)), testing::IsSupersetOf({"script", "img", "a"}));
}

}  // namespace
}  // namespace cordon::journal::sample
