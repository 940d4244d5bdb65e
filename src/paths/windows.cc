#include "windows.h"

#include <algorithm>

#include "cordon/base/text.h"
#include "posix.h"
#include "unicode.h"
#include "windows_names.h"
#include "windows_syntax.h"

namespace cordon::paths {
namespace {

// WSL shows the drives below /mnt. Of the distributions, only the root's is taken to be this one.
std::optional<std::string> UnderWsl(const WindowsPath& path, const WindowsPath& root) {
  std::string spelling;
  if (path.OnDrive()) {
    spelling = "/mnt/" + AsciiLower(path.volume.substr(0, 1));
  } else if (!path.OnWsl() || !EqualOnWindows(path.volume, root.volume)) {
    return std::nullopt;
  }
  for (const std::string& name : path.names) spelling.append("/").append(name);
  return spelling.empty() ? "/" : spelling;
}

Result<WindowsPath> FollowWslLinks(const std::string& spelling, const WindowsPath& root,
                                   const View& view, LastLink last_link) {
  const Normal resolved = ResolvePosix(spelling, &view, last_link);
  if (!resolved.problem.empty()) return Fail("{}", resolved.problem);
  if (resolved.path.find('\\') != std::string::npos) {
    return Fail("a link in it has a target that WSL could not translate");
  }
  if (!IsDriveMount(resolved.path) && !root.OnWsl()) {
    return Fail("a link in it leads off the Windows drives, to {}", resolved.path);
  }
  return ParseWindows(resolved.path, &root);
}

Result<WindowsPath> ResolveWindows(std::string_view spelling, const WindowsPath& root,
                                   const Context& context, LastLink last_link) {
  const bool from_home = spelling.starts_with('~');
  const WindowsPath base = CORDON_TRY(ParseWindows(from_home ? context.home : context.cwd, &root));
  WindowsPath path = CORDON_TRY(ParseWindows(
      from_home ? "." + std::string(spelling.substr(1)) : std::string(spelling), &base));
  const std::optional<std::string> in_view = UnderWsl(path, root);
  if (context.view == nullptr || !in_view) return path;

  const bool trailing = spelling.ends_with('/') || spelling.ends_with('\\');
  if (trailing) last_link = LastLink::kFollow;
  path = CORDON_TRY(FollowWslLinks(*in_view, root, *context.view, last_link));
  // Win32 drops ".." as text, but a program that says /mnt/c may have Linux follow links first.
  if (IsDriveMount(spelling) &&
      CORDON_TRY(FollowWslLinks(std::string(spelling), root, *context.view, last_link))
              .Spelling() != path.Spelling()) {
    return Fail("WSL and Windows disagree about where '..' leads after a link");
  }
  return path;
}

Result<Normal> PlaceWindows(std::string_view spelling, const Context& context, LastLink last_link) {
  const Result<WindowsPath> root = ParseWindows(context.root, nullptr);
  if (!root) return Fail("the root is unusable: {}", root.error().message);
  const WindowsPath path = CORDON_TRY(ResolveWindows(spelling, *root, context, last_link));

  Normal normal{.path = path.Spelling(), .folds_case = !path.OnWsl()};
  const bool same_volume = EqualOnWindows(path.volume, root->volume);
  const auto [below, root_left] = std::ranges::mismatch(
      path.names, root->names, [&](const std::string& a, const std::string& b) {
        return same_volume && (normal.folds_case ? EqualOnWindows(a, b) : a == b);
      });
  // A short name that the root itself is spelt with is the operator's, and hides nothing.
  for (auto name = below; normal.folds_case && name != path.names.end(); ++name) {
    CORDON_TRY(CheckNotAlias(*name));
  }
  if (same_volume && root_left == root->names.end()) {
    normal.relative = below == path.names.end() ? "." : Join({below, path.names.end()}, "/");
  }
  return normal;
}

}  // namespace

Normal NormalizeWindows(std::string_view spelling, const Context& context, LastLink last_link) {
  Result<Normal> normal = PlaceWindows(spelling, context, last_link);
  if (normal) return std::move(*normal);
  return {.path = std::string(spelling), .problem = normal.error().message, .folds_case = true};
}

std::optional<std::string> WindowsPathInView(std::string_view path, const Context& context) {
  const Result<WindowsPath> root = ParseWindows(context.root, nullptr);
  const Result<WindowsPath> parsed = ParseWindows(path, nullptr);
  return root && parsed ? UnderWsl(*parsed, *root) : std::nullopt;
}

}  // namespace cordon::paths
