#pragma once

#include <string>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

class GitRun : public Workspace {
 protected:
  // A script under `cordon exec`, every command of which must succeed. Its trimmed output.
  std::string Work(const std::string& script, std::string_view profile = {}) {
    const Words options =
        profile.empty() ? Words()
                        : Words{"-p", SaveProfile("extends = 'exec'\n" + std::string(profile))};
    const Finished finished = Inside("set -e\n" + script, options);
    EXPECT_EQ(finished.exit_code, 0) << finished;
    summary = finished.err;
    return std::string(Trim(finished.out));
  }

  // The rules behind the last run's denied `git` decisions.
  Words Denied() const {
    Words rules;
    for (const Json& record : Records("decision")) {
      if (record["kind"] == "git" && record["verdict"] == "deny") rules.push_back(record["rule"]);
    }
    return rules;
  }

  Path RunDirectory() const { return LastJournal().parent_path(); }
  std::string Kept(const std::string& name) const {
    return fmt::format("refs/cordon/{}/{}", RunDirectory().filename(), name);
  }
  std::string Subject(const std::string& revision) const {
    return Sh("git log -1 --format=%s " + revision + " --");
  }
  std::string Status() const { return Sh("git status --porcelain"); }

  void CommitOnMain(const std::string& script) const {
    Sh(fmt::format("cd {} && {} && git add -A && git commit -qm upstream", checkout, script));
  }

  std::string summary;
};

}  // namespace cordon::test
