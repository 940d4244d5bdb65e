#include "posix.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "components.h"
#include "unicode.h"
#include "windows_names.h"

namespace cordon::paths {
namespace {

constexpr int kMaxLinks = 40;  // the kernel's MAXSYMLINKS
// Each lookup walks from the root, so these bound the work that one crafted path can cause.
constexpr int kMaxLookups = 1024;
constexpr int kMaxLevels = 256;

bool IsNumber(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

bool IsStandardStream(std::string_view path) {
  return path == "/dev/stdin" || path == "/dev/stdout" || path == "/dev/stderr";
}

class Resolver {
 public:
  Resolver(std::string_view absolute, const View* view, LastLink last_link)
      : pending_(absolute), rest_(pending_), view_(view), last_link_(last_link) {}

  Normal Run() && {
    const Status walked = Walk();
    if (!walked) normal_.problem = walked.error().message;
    if (!walked && !rest_.empty()) normal_.path.append("/").append(rest_);
    if (normal_.path.empty()) normal_.path = "/";
    return std::move(normal_);
  }

 private:
  Status Walk() {
    // /proc is never asked: its links would answer for this process.
    if (view_ != nullptr && pending_.find("/..") == std::string::npos &&
        pending_.find("/proc/") == std::string::npos &&
        !CORDON_TRY(view_->MayHoldLinks(pending_))) {
      view_ = nullptr;
    }
    for (auto name = TakeComponent(rest_); !name.empty(); name = TakeComponent(rest_)) {
      CORDON_TRY(name == ".." ? Leave() : Enter(name));
    }
    return {};
  }

  bool InProcessTree() const {
    return normal_.path.starts_with("/proc/") || normal_.path.starts_with("/dev/fd/") ||
           normal_.path == "/dev/fd" || IsStandardStream(normal_.path);
  }

  Status Leave() {
    if (InProcessTree()) return Fail("where '..' leads from there depends on the process");
    if (normal_.path.empty()) return {};
    normal_.path.resize(normal_.path.rfind('/'));
    --levels_;
    return {};
  }

  Status Enter(std::string_view name) {
    normal_.path.append("/").append(name);
    if (name.size() > NAME_MAX) return Fail("a name in it is longer than {} bytes", NAME_MAX);
    if (normal_.path.size() >= PATH_MAX) return Fail("it is longer than {} bytes", PATH_MAX - 1);
    if (++levels_ > kMaxLevels) return Fail("it is more than {} levels deep", kMaxLevels);
    if (normal_.descriptor || InProcessTree()) return EnterProcessTree(name);
    // A trailing slash makes even unlink and lstat follow the link before it.
    const bool last = rest_.empty() && pending_.back() != '/';
    if (view_ == nullptr || (last && last_link_ == LastLink::kKeep)) return {};
    if (++lookups_ > kMaxLookups) return Fail("resolving it takes over {} steps", kMaxLookups);
    const std::optional<std::string> target = view_->ReadLink(normal_.path);
    return target ? Follow(*target, last) : Status();
  }

  Status EnterProcessTree(std::string_view name) {
    std::string& path = normal_.path;
    if (std::exchange(normal_.descriptor, false)) {
      return Fail("it leads through an open descriptor, which could be any directory");
    }
    const std::string_view parent(path.data(), path.size() - name.size());
    if (parent == "/proc/self/fd/" || parent == "/proc/thread-self/fd/" || parent == "/dev/fd/") {
      normal_.descriptor = IsNumber(name);
      path = "/dev/fd/" + std::string(name);
      return {};
    }
    normal_.descriptor = IsStandardStream(path);
    if (name == "cwd" || name == "root" || parent.ends_with("/fd/") ||
        parent.ends_with("/map_files/")) {
      return Fail("it leads through a link in /proc, whose target depends on the process");
    }
    return {};
  }

  Status Follow(const std::string& target, bool last) {
    if (++links_ > kMaxLinks) return Fail("its symbolic links form a loop, or over {}", kMaxLinks);
    CORDON_TRY(Leave());
    if (target.starts_with('/')) {
      normal_.path.clear();
      levels_ = 0;
    }
    pending_ = last ? target : target + '/' + std::string(rest_);
    rest_ = pending_;
    return {};
  }

  std::string pending_;
  std::string_view rest_;  // of pending_
  const View* view_;
  LastLink last_link_;
  Normal normal_;
  int levels_ = 0;
  int links_ = 0;
  int lookups_ = 0;
};

// What follows the root in `path`, if that begins with the root in a spelling the volume accepts.
std::optional<std::string_view> BelowRoot(std::string_view path, const Context& context) {
  std::string_view rest = path;
  std::string_view root = context.root;
  std::string directory;
  for (auto wanted = TakeComponent(root); !wanted.empty(); wanted = TakeComponent(root)) {
    const std::string_view name = TakeComponent(rest);
    if (name != wanted && (context.view == nullptr || FoldName(name) != FoldName(wanted) ||
                           !context.view->FoldsCase(directory.empty() ? "/" : directory) ||
                           !context.view->SameFile(directory + '/' + std::string(name),
                                                   directory + '/' + std::string(wanted)))) {
      return std::nullopt;
    }
    directory.append("/").append(wanted);
  }
  return rest.starts_with('/') ? rest.substr(1) : rest;
}

// ext4, f2fs and tmpfs set folding for each directory and pass it on to new ones, so the two ends
// answer for those between.
bool FoldsOnTheWay(std::string_view root, std::string_view below, const View& view) {
  if (view.FoldsCase(std::string(root))) return true;
  const std::size_t slash = below.rfind('/');
  return slash != std::string_view::npos &&
         view.FoldsCase(fmt::format("{}/{}", root, below.substr(0, slash)));
}

std::string AbsolutePosix(std::string_view spelling, const Context& context) {
  if (spelling.starts_with('/')) return std::string(spelling);
  if (spelling.starts_with('~')) return fmt::format("{}{}", context.home, spelling.substr(1));
  if (context.cwd.starts_with('/')) return fmt::format("{}/{}", context.cwd, spelling);
  return fmt::format("{}/{}/{}", context.root, context.cwd, spelling);
}

}  // namespace

Normal ResolvePosix(std::string_view absolute, const View* view, LastLink last_link) {
  return Resolver(absolute, view, last_link).Run();
}

Normal NormalizePosix(std::string_view spelling, const Context& context, LastLink last_link) {
  Normal normal = ResolvePosix(AbsolutePosix(spelling, context), context.view, last_link);
  if (!normal.problem.empty() || normal.descriptor) return normal;
  const std::optional<std::string_view> below = BelowRoot(normal.path, context);
  if (!below) return normal;

  normal.folds_case = context.view != nullptr && FoldsOnTheWay(context.root, *below, *context.view);
  // FAT, NTFS and their shares keep Windows' other aliases under Linux too.
  for (std::string_view rest = *below; normal.folds_case && !rest.empty();) {
    if (const Status plain = CheckNotAlias(TakeComponent(rest)); !plain) {
      normal.problem = plain.error().message;
      return normal;
    }
  }
  normal.relative = below->empty() ? "." : *below;
  return normal;
}

}  // namespace cordon::paths
