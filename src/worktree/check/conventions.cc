#include "check/conventions.h"

#include <tuple>

#include "cordon/base/text.h"

namespace cordon::worktree::check {
namespace {

bool IsConvention(const std::string& path) {
  const std::string name = NameOf(path);
  return name == ".gitignore" || name == ".gitattributes";
}

// As git reads a path on a line of its own.
std::string QuotedLine(std::string_view path) {
  std::string line = "\"";
  for (const unsigned char byte : path) {
    if (byte < ' ' || byte == '"' || byte == '\\') {
      line += fmt::format("\\{:03o}", byte);
    } else {
      line += static_cast<char>(byte);
    }
  }
  return line + "\"\n";
}

}  // namespace

Result<Conventions> Conventions::Of(const TreeListing& base, Mirror& mirror) {
  const Path place = mirror.scratch() / "tree";
  CORDON_TRY(MakeDirectories(place));
  Tree tree = CORDON_TRY(Tree::At(place));
  TreeListing files;
  ObjectIds ids;
  for (const auto& [path, version] : base) {
    if (!S_ISREG(version.mode) || !IsConvention(path)) continue;
    files.emplace(path, version);
    ids.insert(version.id);
  }
  CORDON_TRY(mirror.Prefetch(ids));
  for (const auto& [path, version] : files) {
    CORDON_TRY(tree.Create(path, 0600, CORDON_TRY(mirror.Require(version.id, path))));
  }
  // check-ignore refuses literal pathspecs, and a leading "./" does as well as they.
  Git git = mirror.git().In(place).With("GIT_WORK_TREE", place).With("GIT_LITERAL_PATHSPECS", "0");
  return Conventions(std::move(tree), std::move(git), mirror.root());
}

Result<std::set<std::string>> Conventions::Ignored(const std::vector<DirectoryEntry>& entries) {
  // Git fails when nothing is ignored, so one path always is.
  constexpr std::string_view kAlways = ".git";
  const Path excludes = tree_.path().parent_path() / "excludes";
  CORDON_TRY(WriteFile(excludes, kAlways));
  std::string input = fmt::format("./{}{}", kAlways, '\0');
  for (const auto& [path, type] : entries) {
    // For patterns that match only directories. One that cannot be made is merely not ignored.
    if (type == FileType::kDirectory) std::ignore = tree_.MakeDirectory(path);
    input.append("./").append(path).push_back('\0');
  }
  const std::string output = CORDON_TRY(git_.Run({"-c", "core.excludesFile=" + excludes.native(),
                                                  "check-ignore", "--no-index", "--stdin", "-z"},
                                                 {.input = input}));
  std::set<std::string> ignored;
  for (const std::string_view path : RecordsOf(output, '\0')) ignored.emplace(path.substr(2));
  return ignored;
}

Result<std::vector<std::string>> Conventions::ConvertedIds(const std::vector<std::string>& paths) {
  std::string input;
  for (const std::string& path : paths) {
    // Git picks attributes by the name that it is given, and reads the file through the link.
    const bool linked = !IsConvention(path) && tree_.Create(path, S_IFLNK, (root_ / path).native());
    input += QuotedLine(linked ? path : (root_ / path).native());
  }
  if (input.empty()) return std::vector<std::string>();
  const std::string output =
      CORDON_TRY(git_.Run({"hash-object", "--stdin-paths"}, {.input = input}));
  const std::vector<std::string_view> ids = RecordsOf(output, '\n');
  if (ids.size() != paths.size()) return Fail("git hash-object was cut short");
  return std::vector<std::string>(ids.begin(), ids.end());
}

}  // namespace cordon::worktree::check
