#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cordon/policy/policy.h"
#include "protection.h"

namespace cordon::worktree::check {

Refusal RefuseUnvetted(const std::string& path);

// What a profile says of a path, by its name alone: nothing here looks at the working files.
class Judge {
 public:
  // `obeyed` are protected besides the profile's list. `unvetted` are files of the profile that the
  // base lacks, and so may say anything, even that they are exempt.
  struct Extras {
    std::vector<std::string> obeyed;
    std::vector<std::string> unvetted;
  };

  Judge() = default;
  Judge(const Judge&) = delete;
  Judge& operator=(const Judge&) = delete;
  ~Judge() = default;

  Status Compile(const profile::Profile& profile, const Path& root, Extras extras,
                 const Environment& environment);
  void Obey(std::string path) { bounds_.obeyed.push_back(std::move(path)); }

  const Protection& protection() const { return *protection_; }
  const std::vector<std::string>& unvetted() const { return unvetted_; }

  // `mode` is what the path comes to hold, and `before` what the base has there.
  std::optional<Refusal> Change(const std::string& path, std::uint32_t mode,
                                std::uint32_t before) const;
  // Whether a mere change of content would be refused.
  bool Guards(const std::string& path) const;

 private:
  Status CompileRules(const profile::Profile& profile, const Environment& environment);
  std::optional<Refusal> ApplyRules(const std::string& path) const;

  Path root_;
  Bounds bounds_;
  std::optional<Protection> protection_;
  std::vector<paths::Glob> hidden_;
  std::vector<std::string> unvetted_;
  std::optional<policy::Policy> rules_;
};

}  // namespace cordon::worktree::check
