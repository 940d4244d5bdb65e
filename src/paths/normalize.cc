#include "cordon/paths/normalize.h"

#include <climits>
#include <filesystem>
#include <system_error>
#include <utility>

#include "cordon/base/text.h"
#include "posix.h"
#include "windows.h"
#include "windows_syntax.h"

namespace cordon::paths {
namespace {

Status CheckSpelling(std::string_view spelling, const Context& context) {
  if (spelling.empty()) return Fail("it is empty");
  if (spelling.size() >= PATH_MAX || context.cwd.size() >= PATH_MAX) {
    return Fail("it is longer than {} bytes", PATH_MAX - 1);
  }
  if (spelling.find('\0') != std::string_view::npos ||
      context.cwd.find('\0') != std::string_view::npos) {
    return Fail("it holds a NUL byte");
  }
  if (!spelling.starts_with('~')) return {};
  const std::string_view separators = context.flavor == Flavor::kWindows ? "/\\" : "/";
  if (spelling.size() > 1 && separators.find(spelling[1]) == std::string_view::npos) {
    return Fail("a tool may take it for another user's home; begin with './' to name a file");
  }
  if (context.home.empty() || FlavorOf(context.home) != context.flavor) {
    return Fail("it is in the home directory, whose place is unknown");
  }
  return {};
}

}  // namespace

Flavor FlavorOf(std::string_view root) {
  const bool drive = root.size() >= 2 && root[0] != '/' && root[1] == ':';
  return drive || root.starts_with('\\') ? Flavor::kWindows : Flavor::kPosix;
}

Normal Normalize(std::string_view spelling, const Context& context, LastLink last_link) {
  if (const Status checked = CheckSpelling(spelling, context); !checked) {
    return {.path = Abbreviate(spelling, PATH_MAX), .problem = checked.error().message};
  }
  return context.flavor == Flavor::kWindows ? NormalizeWindows(spelling, context, last_link)
                                            : NormalizePosix(spelling, context, last_link);
}

Result<std::string> NormalizeRoot(std::string_view spelling, Context context) {
  std::error_code gone;
  const bool windows = context.flavor == Flavor::kWindows;
  const std::string cwd = windows ? "" : std::filesystem::current_path(gone).native();
  if (windows) {
    const Result<WindowsPath> parsed = ParseWindows(spelling, nullptr);
    if (!parsed) return Fail("the root '{}' is unusable: {}", spelling, parsed.error().message);
  } else if (gone && !spelling.starts_with('/')) {
    return FailCode(gone.value(), "cannot find the current directory");
  }
  context.root = windows ? spelling : "/";
  context.cwd = cwd;
  Normal root = Normalize(spelling, context);
  if (!root.problem.empty()) return Fail("the root '{}' is unusable: {}", spelling, root.problem);
  return std::move(root.path);
}

}  // namespace cordon::paths
