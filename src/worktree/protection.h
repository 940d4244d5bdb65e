#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/paths/glob.h"
#include "manifest.h"

namespace cordon::worktree {

// Why something did not land.
struct Refusal {
  std::string rule;
  std::string reason;
  std::string remedy;  // the profile line that would permit it
};

// A glob that matches just this path.
std::string EscapeGlob(std::string_view path);
Refusal RefuseProtected(std::string_view path);
Refusal RefuseHidden(std::string_view path);

// Answers questions about paths in the worktree. Protected names are matched in any case, because
// the tree may lie on a file system that folds it, or be cloned to one.
class Protection {
 public:
  // `bounds` must outlive it.
  static Result<Protection> Compile(const Bounds& bounds);

  // A quick test, for walks: a path matches no `protect` glob unless one of its names passes.
  bool IsNotable(std::string_view name) const;

  // `mode` is the file's. A link counts also where it stands in for a directory on the way to a
  // protected path.
  bool IsProtected(std::string_view path, std::uint32_t mode) const;
  bool IsExempt(std::string_view path) const;
  bool IsWritable(std::string_view path) const;
  bool IsHidden(std::string_view path) const;

  // Why a commit or the index may not change `path`, if it may not.
  std::optional<Refusal> JudgeChange(std::string_view path, std::uint32_t mode) const;

 private:
  explicit Protection(const Bounds& bounds) : bounds_(&bounds) {}

  Status NoteFirstName(std::string_view pattern);
  bool LeadsToProtected(std::string_view path) const;

  const Bounds* bounds_;
  std::vector<paths::Glob> protect_;
  std::vector<paths::Glob> unprotect_;
  // The first component of each `protect` glob that is not "**".
  std::set<std::string, std::less<>> first_names_;
  std::bitset<256> first_letters_;
  std::vector<std::string> first_suffixes_;
  std::vector<paths::Glob> first_patterns_;
};

}  // namespace cordon::worktree
