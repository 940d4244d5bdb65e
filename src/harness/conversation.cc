#include "cordon/harness/conversation.h"

#include <sys/stat.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>

#include "cordon/base/units.h"
#include "listing.h"
#include "recipe.h"

namespace cordon::harness {
namespace {

constexpr std::size_t kMaxConversationFiles = 1000;
constexpr std::size_t kMaxSessionName = 128;

Result<std::vector<Path>> ExpandBeneath(int home, const Path& wildcard) {
  std::vector<Path> paths = {Path()};
  for (const Path& step : wildcard) {
    std::vector<Path> longer;
    for (const Path& directory : paths) {
      for (const DirectoryEntry& entry : ListBeneath(home, directory)) {
        if (!MatchesName(step, entry.name)) continue;
        if (longer.size() == kMaxConversationFiles) {
          return Fail("it has more than {} files", kMaxConversationFiles);
        }
        longer.push_back(directory / entry.name);
      }
    }
    paths = std::move(longer);
  }
  return paths;
}

// Nothing for what is not a regular file. Without O_NONBLOCK, opening a pipe would never return.
Fd OpenRegular(int home, const Path& path) {
  Result<Fd> file = OpenBeneath(home, path, O_RDONLY | O_NONBLOCK);
  struct stat status{};
  if (!file || ::fstat(file->get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  return std::move(*file);
}

bool IsConversationFile(const profile::Harness& harness, const Path& path) {
  return std::ranges::any_of(harness.conversation, [&](const std::string& wildcard) {
    return std::ranges::equal(InHome(wildcard, ""), path, [](const Path& step, const Path& name) {
      return name != ".." && name != "/" && MatchesName(step, name);
    });
  });
}

}  // namespace

bool IsSessionName(std::string_view name) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '-' || c == '_'; };
  return !name.empty() && name.size() <= kMaxSessionName && !name.starts_with('-') &&
         std::ranges::all_of(name, plain);
}

// Each file is its path, a NUL, its size in decimal, a NUL, and its content.
Result<std::string> PackConversation(const profile::Harness& harness, int home) {
  std::string packed;
  for (const std::string& wildcard : harness.conversation) {
    const std::vector<Path> paths = CORDON_TRY(ExpandBeneath(home, InHome(wildcard, "")));
    for (const Path& path : paths) {
      const Fd file = OpenRegular(home, path);
      if (!file) continue;
      const Result<std::string> content = ReadAll(file.get(), kMaxConversationBytes);
      if (!content && content.error().code != EFBIG) return Failure(content.error());
      if (content) packed += fmt::format("{1}{0}{2}{0}{3}", '\0', path, content->size(), *content);
      if (!content || packed.size() > kMaxConversationBytes) {
        return Fail("it is larger than {}", FormatSize(kMaxConversationBytes));
      }
    }
  }
  if (packed.empty()) return Fail("{} left no transcript", harness.name);
  return packed;
}

Result<std::vector<GeneratedFile>> UnpackConversation(const profile::Harness& harness,
                                                      std::string_view packed, const Path& home) {
  const auto take = [&packed](std::size_t size) {
    const std::string_view taken = packed.substr(0, size);
    packed.remove_prefix(taken.size());
    return std::string(taken);
  };
  const auto take_field = [&] {
    std::string field = take(packed.find('\0'));
    take(1);
    return field;
  };
  std::vector<GeneratedFile> files;
  while (!packed.empty()) {
    const Path path = take_field();
    const std::size_t size = std::strtoull(take_field().c_str(), nullptr, 10);
    if (!IsConversationFile(harness, path)) {
      return Fail("it holds a file that this profile's [harness] conversation does not cover");
    }
    files.push_back({home / path, take(size), /*writable=*/true});
  }
  return files;
}

}  // namespace cordon::harness
