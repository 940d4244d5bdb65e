#include "cordon/base/text.h"
#include "tables/tables.h"

namespace cordon::profile {
namespace {

// "./src/" means "src".
std::string WorktreeEntry(const Value& item) {
  const std::string text = item.Text();
  if (text.empty()) item.Reject(R"(has an empty entry; the whole worktree is ".")");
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

void ReadWorktreeEntries(Table& table, std::string_view key, std::vector<std::string>& entries) {
  const std::optional<Value> list = table.Find(key);
  if (!list) return;
  entries.clear();
  for (const Value& item : list->Items()) entries.push_back(WorktreeEntry(item));
}

}  // namespace

void ReadWorktree(Table& top, Profile& profile) {
  top.Nested("worktree", [&worktree = profile.worktree](Table& table) {
    ReadWorktreeEntries(table, "writable", worktree.writable);
    ReadWorktreeEntries(table, "protect", worktree.protect);
    ReadWorktreeEntries(table, "unprotect", worktree.unprotect);
    table.Read("commit", worktree.commit);
  });
}

}  // namespace cordon::profile
