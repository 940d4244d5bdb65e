#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {

using testing::HasSubstr;
using testing::Not;

inline constexpr const char* kCommit = "echo new >>made && git add -A && git commit -qm made";
// Commits, and then waits to be stopped. A second attempt finishes.
inline constexpr const char* kStall =
    "test -e ready && exit; git commit -qm half --allow-empty; touch ready; exec sleep 600";

class Batches : public Workspace {
 protected:
  static std::string Task(std::string_view name, std::string_view script,
                          std::string_view more = "") {
    return fmt::format("[[task]]\nname = '{}'\ncommand = ['sh', '-c', {}]\n{}\n", name,
                       Dump(script), more);
  }

  Subprocess BatchCommand(std::string_view toml, Words options = {}) const {
    Put(file, toml);
    options.insert(options.begin(), {"batch", file});
    return CordonCommand(options);
  }

  Finished Batch(std::string_view toml, const Words& options = {}) const {
    return Must(RunSubprocess(BatchCommand(toml, options)));
  }

  static std::vector<Json> JsonLines(const std::string& text) {
    std::vector<Json> lines;
    for (const std::string_view line : Split(Trim(text), '\n')) {
      if (!line.empty()) lines.push_back(Json::parse(line));
    }
    return lines;
  }

  static std::map<std::string, Json> ByTask(const Finished& batch) {
    std::map<std::string, Json> results;
    for (const Json& result : JsonLines(batch.out)) results[result.at("task")] = result;
    return results;
  }

  std::vector<Json> Runs() const { return JsonLines(Cordon({"runs", "--json"}).out); }
  Json Explained() const { return Json::parse(Cordon({"explain", "last", "--json"}).out); }
  Path PlaceOf(const std::string& task) const {
    return home / "project.worktrees" / ("cordon-" + task);
  }
  Path JournalOf(const Json& result) const {
    return state / "runs" / StringMember(result, "run") / "journal.jsonl";
  }
  static bool Exists(const Path& path) { return std::filesystem::exists(path); }

  int CommitsOn(std::string_view task) const {
    return std::stoi(Sh(fmt::format("git rev-list --count main..cordon/{}", task)));
  }

  bool AwaitReady(const Words& tasks) const {
    return Eventually([&] {
      return std::ranges::all_of(tasks,
                                 [&](auto& task) { return Exists(PlaceOf(task) / "ready"); });
    });
  }

  void ExpectTreeVerifies() const {
    const Finished verified = Cordon({"verify", "last"});
    EXPECT_EQ(verified.exit_code, 0) << verified;
    EXPECT_THAT(verified.out, HasSubstr("all intact"));
  }

  Path file = home / "plans/tasks.toml";
};

}  // namespace cordon::test
