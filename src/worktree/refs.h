#pragma once

#include <map>
#include <string>
#include <string_view>

#include "tree.h"

// Git's "files" ref storage, read without starting git.
namespace cordon::worktree {

inline constexpr std::string_view kBranchPrefix = "refs/heads/";
inline constexpr std::string_view kKeptPrefix = "refs/cordon/";

// By full name. A value is an object id, or "ref: <name>".
using Refs = std::map<std::string, std::string, std::less<>>;

bool IsObjectId(std::string_view text);
// The rules of git-check-ref-format(1), for a name below "refs/".
bool IsRefName(std::string_view name);

// The name that a symbolic value holds; empty for any other.
std::string_view TargetOf(std::string_view value);
// Empty when there is no such ref.
std::string ValueOf(const Refs& refs, std::string_view name);
// The object that a value stands for; empty on a branch with no commits.
std::string Resolve(const Refs& refs, std::string_view value);

// The value in a file such as HEAD; empty if it is absent or malformed.
std::string ReadRefFile(Tree& git_directory, const std::string& path);
// The same for one ref, loose or packed.
Result<std::string> ReadRef(Tree& git_directory, const std::string& name);
// Malformed refs are left out, as git leaves them out.
Result<Refs> ReadRefs(Tree& git_directory);

Refs ParsePackedRefs(std::string_view text);
// Symbolic refs cannot be packed, and are left out.
std::string FormatPackedRefs(const Refs& refs);

}  // namespace cordon::worktree
