#pragma once

#include <string>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class Checked : public Workspace {
 protected:
  Finished Check(Words options = {}) const {
    options.insert(options.begin(), {"check", "--base", base});
    options.insert(options.end(), profile.begin(), profile.end());
    return Cordon(options);
  }

  // Each as "<rule> <path> <stage>".
  Words Findings(Words options = {}) const {
    options.emplace_back("--json");
    const Finished finished = Check(options);
    if (finished.exit_code > 1) throw std::runtime_error(finished.err);
    const Json outcome = Json::parse(finished.out);
    Words found;
    for (const Json& finding : outcome["findings"]) {
      found.push_back(fmt::format("{} {} {}", StringMember(finding, "rule"),
                                  StringMember(finding, "path"), StringMember(finding, "stage")));
    }
    EXPECT_EQ(finished.exit_code, found.empty() ? 0 : 1);
    return found;
  }

  void Use(std::string_view toml) { profile = {"-p", SaveProfile(toml)}; }
  void OnlySrc() { Use("worktree.writable = ['src']"); }

  void Commit(const std::string& script) const {
    Sh(script + " && git add -A && git commit -qm change");
  }
  void CommitOnMain(const std::string& script) const {
    Commit(fmt::format("cd {} && {}", checkout, script));
  }
  // A commit that both branches have.
  void Given(const std::string& script) const {
    CommitOnMain(script);
    Sh("git merge -q main");
  }

  std::string base = "main";
  Words profile;
};

}  // namespace cordon::test
