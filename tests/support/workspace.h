#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <gtest/gtest.h>

#include "cordon/base/json.h"
#include "support/files.h"
#include "support/locations.h"
#include "support/process.h"

namespace cordon::test {

using Words = std::vector<std::string>;

// A made-up user: a home with a git identity, a repository on `main` with one commit, and a linked
// worktree on the branch `work`, where commands run.
class Workspace : public testing::Test {
 public:
  Workspace();
  // Hands the journals that the test produced to scripts/test.sh, which validates them.
  ~Workspace() override;

 protected:
  Subprocess CordonCommand(const Words& arguments) const;
  Finished Cordon(const Words& arguments, std::string_view input = {}) const;

  // A shell script under `cordon exec`, and the same with no sandbox, as its control.
  Finished Inside(const std::string& script, const Words& options = {}) const;
  Finished Outside(const std::string& script) const;
  // Outside, for set-up and inspection: the trimmed output, and a failure fails the test.
  std::string Sh(const std::string& script) const;

  // Saves a profile outside the worktree and returns its path.
  std::string SaveProfile(std::string_view toml);

  // The latest run's journal, and its records of one type, or all.
  Path LastJournal() const;
  std::vector<Json> Records(std::string_view type = {}) const;
  Json RunEnded() const;

  TempDirectory scratch;
  Path home = scratch / "home";
  Path state = scratch / "state";
  Path checkout = home / "project";
  Path worktree = home / "work";
  Path cwd = worktree;
  Environment environment;
  // For every `exec` and `run`. With CORDON_TEST_BACKEND=landlock they choose that back end.
  Words launch_options;
  // The command through which Cordon is started, if any.
  Words wrapper;

 private:
  int profiles_ = 0;
};

}  // namespace cordon::test
