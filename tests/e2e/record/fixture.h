#pragma once

#include <gmock/gmock.h>

#include "journal/sample.h"
#include "support/workspace.h"

namespace cordon::journal::sample {

using test::Get;
using test::Put;
using test::Words;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Syntax of terminals, HTML and Markdown, and bytes that are not UTF-8.
inline constexpr const char* kHostile =
    "\x1b]0;title\x07\x1b[2J\r\xc2\x9b\xe2\x80\xae\xff</td></dd></title></style>--><script>"
    "document.title='ran'</script><img src=x onerror=\"document.title='ran'\"> \\| a | b\n\n"
    "# heading\n[link](http://example.com) ![image](x) **bold** `code` www.example.com "
    "dev@example.com &lt; ~~gone~~";

class RecordTest : public test::Workspace {
 public:
  // The output of a command that must succeed.
  std::string Out(const Words& arguments) const {
    const Finished finished = Cordon(arguments);
    EXPECT_EQ(finished.exit_code, 0) << finished;
    return finished.out;
  }

  // One member of each object that a command lists.
  std::vector<Json> Column(Words arguments, std::string_view key) const {
    arguments.emplace_back("--json");
    const std::string out = Out(arguments);
    std::vector<Json> values;
    for (const std::string_view line : Split(out, '\n')) {
      if (!line.empty()) values.push_back(Member(Json::parse(line), key));
    }
    return values;
  }

  StateDirectory records = StateAt(state);
  // For damage, since the journals in `state` are validated afterwards.
  StateDirectory UseThrowawayState() {
    environment["CORDON_STATE_DIR"] = scratch / "throwaway";
    return StateAt(scratch / "throwaway");
  }
};

}  // namespace cordon::journal::sample
