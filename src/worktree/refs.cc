#include "refs.h"

#include <unistd.h>

#include <algorithm>

#include "cordon/base/text.h"

namespace cordon::worktree {
namespace {

constexpr std::size_t kMaxPackedRefsSize = 256 << 20;
constexpr std::size_t kMaxRefName = 1024;
constexpr std::string_view kSymbolicPrefix = "ref: ";

std::string ReadRefValue(int fd) {
  char block[kMaxRefName + 16];
  const ssize_t size = ::read(fd, block, sizeof block);
  const std::string_view text(block, std::max<ssize_t>(size, 0));
  const std::string_view value = Trim(text.substr(0, text.find('\n')));
  return std::string(IsObjectId(value) || IsRefName(TargetOf(value)) ? value : "");
}

Result<std::string> ReadPackedRefs(Tree& git_directory) {
  auto text = git_directory.Read("packed-refs", kMaxPackedRefsSize);
  return !text && text.error().code == ENOENT ? "" : std::move(text);
}

Status ReadLooseRefs(Tree& git_directory, const std::string& path, Refs& refs) {
  const auto directory = git_directory.OpenDirectory(path);
  if (!directory) return IsAbsence(directory.error()) ? Status() : Failure(directory.error());
  // A directory that `git pack-refs` has just removed cannot be listed.
  for (const auto& entry :
       ListDirectory(directory->get()).value_or(std::vector<DirectoryEntry>())) {
    std::string name = Below(path, entry.name);
    if (name.size() > kMaxRefName) continue;
    if (entry.type == FileType::kDirectory) {
      CORDON_TRY(ReadLooseRefs(git_directory, name, refs));
    } else if (entry.type == FileType::kRegular && IsRefName(name)) {
      const Fd file(::openat(directory->get(), entry.name.c_str(),
                             O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
      std::string value = file ? ReadRefValue(file.get()) : ReadRefFile(git_directory, name);
      if (!value.empty()) refs.emplace(std::move(name), std::move(value));
    }
  }
  return {};
}

}  // namespace

bool IsObjectId(std::string_view text) {
  return (text.size() == 40 || text.size() == 64) && std::ranges::all_of(text, [](char c) {
           return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
         });
}

bool IsRefName(std::string_view name) {
  if (!name.starts_with("refs/") || name.size() > kMaxRefName || name.ends_with('/') ||
      name.ends_with('.') || name.ends_with(".lock")) {
    return false;
  }
  char previous = '\0';
  for (const char c : name) {
    if (static_cast<unsigned char>(c) <= ' ' || c == '\x7f' || c == '~' || c == '^' || c == ':' ||
        c == '?' || c == '*' || c == '[' || c == '\\' || (previous == '@' && c == '{') ||
        (previous == '/' && c == '/') || ((previous == '/' || previous == '.') && c == '.')) {
      return false;
    }
    previous = c;
  }
  return name.find(".lock/") == std::string_view::npos;
}

std::string_view TargetOf(std::string_view value) {
  return value.starts_with(kSymbolicPrefix) ? value.substr(kSymbolicPrefix.size()) : "";
}

std::string ValueOf(const Refs& refs, std::string_view name) {
  const auto found = refs.find(name);
  return found == refs.end() ? "" : found->second;
}

std::string Resolve(const Refs& refs, std::string_view value) {
  constexpr int kMaxHops = 5;  // as in git
  std::string current(value);
  for (int hops = 0; hops < kMaxHops && !TargetOf(current).empty(); ++hops) {
    current = ValueOf(refs, TargetOf(current));
  }
  return IsObjectId(current) ? current : "";
}

std::string ReadRefFile(Tree& git_directory, const std::string& path) {
  const auto file = git_directory.OpenFile(path);
  return file ? ReadRefValue(file->get()) : "";
}

Result<std::string> ReadRef(Tree& git_directory, const std::string& name) {
  if (std::string loose = ReadRefFile(git_directory, name); !loose.empty()) return loose;
  const std::string packed = CORDON_TRY(ReadPackedRefs(git_directory));
  const std::size_t end = packed.find(' ' + name + '\n');
  if (end == std::string::npos) return "";
  const std::size_t start = packed.rfind('\n', end) + 1;
  const std::string id = packed.substr(start, end - start);
  return IsObjectId(id) ? id : "";
}

Result<Refs> ReadRefs(Tree& git_directory) {
  // `git pack-refs` writes the packed file before it removes loose ones, so this order misses none.
  Refs refs;
  CORDON_TRY(ReadLooseRefs(git_directory, "refs", refs));
  Refs packed = ParsePackedRefs(CORDON_TRY(ReadPackedRefs(git_directory)));
  if (refs.empty()) return packed;
  refs.merge(packed);
  return refs;
}

Refs ParsePackedRefs(std::string_view text) {
  Refs refs;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const std::size_t space = line.find(' ');
    const std::string_view id = line.substr(0, space);
    const std::string_view name = line.substr(space + 1);
    if (IsObjectId(id) && IsRefName(name)) refs.emplace_hint(refs.end(), name, id);
  }
  return refs;
}

std::string FormatPackedRefs(const Refs& refs) {
  std::string text = "# pack-refs with: sorted \n";
  for (const auto& [name, value] : refs) {
    if (TargetOf(value).empty()) text.append(value).append(" ").append(name).append("\n");
  }
  return text;
}

}  // namespace cordon::worktree
