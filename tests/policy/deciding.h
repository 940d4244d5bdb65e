#pragma once

#include <fcntl.h>

#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "cordon/policy/policy.h"
#include "support/files.h"

namespace cordon::policy {

inline Call Bash(std::string line) {
  return {.tool = "Bash",
          .action = Action::kShell,
          .input = {{"command", line}},
          .command_lines = {std::move(line)}};
}

inline Call Write(std::string path) {
  return {.tool = "Write", .action = Action::kWrite, .targets = {{std::move(path)}}};
}

inline Call Read(std::string path) {
  return {
      .tool = "Read", .action = Action::kRead, .targets = {{std::move(path), shell::Use::kRead}}};
}

inline Call Fetch(std::string url) {
  return {.tool = "WebFetch", .action = Action::kFetch, .urls = {std::move(url)}};
}

// A worker at /srv/wt in a made-up file system, whose calls are decided one after another.
class Deciding : public testing::Test {
 protected:
  profile::Profile LoadProfile(std::string_view toml) const {
    test::Put(files / "p.toml", toml);
    return test::Must(profile::Load({.names = {files / "p.toml"}}, {}));
  }

  void Use(std::string_view toml) {
    policy = test::Must(Policy::Compile(LoadProfile(toml), scope));
    state = Json::object();
  }

  void Link(const Path& link, const Path& target) const {
    std::filesystem::create_directories((files / link).parent_path());
    std::filesystem::create_symlink(target, files / link);
  }

  Event Examined(Call call) const {
    const paths::DirectoryView view(top.get());
    return Examine(std::move(call), scope, scope.flavor == paths::Flavor::kPosix ? &view : nullptr);
  }

  // As "deny:rule". An ask is refused.
  std::string Ruling(const Event& event, const std::vector<Opinion>& outside = {}) {
    if (!policy) Use("");
    last = policy->Decide(event, state, outside);
    Apply(state, last.changes, last.deciding.verdict == Verdict::kAllow);
    const std::string verdict(Name(last.deciding.verdict));
    return verdict == "allow" ? verdict : verdict + ":" + last.deciding.rule;
  }
  std::string Ruling(Call call, const std::vector<Opinion>& outside = {}) {
    return Ruling(Examined(std::move(call)), outside);
  }

  void Observe(const ToolResult& result) {
    last = policy->Observe(result, state);
    Apply(state, last.changes, /*allowed=*/true);
  }

  test::TempDirectory files;
  Fd top = test::Must(Open(files.path(), O_PATH | O_DIRECTORY));
  Scope scope{.root = "/srv/wt", .home = "/home/me", .writable = {"/tmp", "/dev/null"}};
  std::optional<Policy> policy;
  State state;
  Decision last;
};

}  // namespace cordon::policy
