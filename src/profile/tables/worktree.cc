#include "cordon/base/text.h"
#include "cordon/paths/glob.h"
#include "tables/tables.h"

namespace cordon::profile {
namespace {

// "./src/" means "src".
std::string WorktreeEntry(const Value& item) {
  const std::string text = item.Pattern();
  if (text.starts_with('/') || text == "~" || text.starts_with("~/")) {
    item.Reject(fmt::format(R"(takes paths relative to the worktree, and "{}" is not one)", text));
  }
  std::vector<std::string> components;
  for (const std::string_view component : Split(text, '/')) {
    if (component == "..") item.Reject(fmt::format(R"(cannot have ".." in "{}")", text));
    if (!component.empty() && component != ".") components.emplace_back(component);
  }
  return components.empty() ? "." : Join(components, "/");
}

// The kernel grants directories, so "src/**" means "src" and no other glob has a meaning.
std::string WritableEntry(const Value& item) {
  std::string entry = WorktreeEntry(item);
  if (entry == "**") return ".";
  if (entry.ends_with("/**")) entry.resize(entry.size() - 3);
  if (entry.find('*') != std::string::npos) {
    item.Reject(fmt::format(R"(takes files and directories, not globs such as "{}")", entry));
  }
  return entry;
}

std::string GlobEntry(const Value& item) {
  std::string entry = WorktreeEntry(item);
  // Only these can make a glob malformed, and the shipped list is read at every start.
  if (entry.find_first_of("[\\") != std::string::npos) {
    paths::Glob glob;
    item.Take(paths::Glob::Compile(entry), glob);
  }
  return entry;
}

void ReadWorktreeEntries(Table& table, std::string_view key, std::string (*read)(const Value&),
                         std::vector<std::string>& entries) {
  const std::optional<Value> list = table.Find(key);
  if (!list) return;
  entries.clear();
  for (const Value& item : list->Items()) entries.push_back(read(item));
}

}  // namespace

void ReadWorktree(Table& top, Profile& profile) {
  top.Nested("worktree", [&worktree = profile.worktree](Table& table) {
    ReadWorktreeEntries(table, "writable", WritableEntry, worktree.writable);
    ReadWorktreeEntries(table, "protect", GlobEntry, worktree.protect);
    ReadWorktreeEntries(table, "unprotect", GlobEntry, worktree.unprotect);
    table.Read("commit", worktree.commit);
  });
}

}  // namespace cordon::profile
