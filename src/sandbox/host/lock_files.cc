#include "host/lock_files.h"

#include <algorithm>
#include <cctype>

#include "cordon/base/base64.h"
#include "cordon/base/text.h"

namespace cordon::sandbox::host {
namespace {

// Far past any real project's. The rest of a longer file is ignored.
constexpr std::size_t kMaxPackages = 20'000;
constexpr std::size_t kMaxVersionsOfACrate = 32;

bool IsPlainWord(std::string_view text) {
  return !text.empty() && text[0] != '.' && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.' || c == '+';
  });
}

Path CrateIndexEntry(std::string_view crate) {
  const std::string name = AsciiLower(crate);
  if (name.size() < 3) return fmt::format(".cache/{}/{}", name.size(), name);
  if (name.size() == 3) return fmt::format(".cache/3/{}/{}", name[0], name);
  return fmt::format(".cache/{}/{}/{}", name.substr(0, 2), name.substr(2, 2), name);
}

}  // namespace

std::set<Path> NpmArchives(std::string_view package_lock) {
  constexpr std::string_view kMarker = "\"sha512-";
  std::set<Path> archives;
  for (auto at = package_lock.find(kMarker);
       at != std::string_view::npos && archives.size() < kMaxPackages;
       at = package_lock.find(kMarker, at + 1)) {
    const std::string digest =
        DecodeBase64(package_lock.substr(at + kMarker.size(), 88)).value_or("");
    if (digest.size() != 64) continue;
    const std::string hex = Hex({reinterpret_cast<const unsigned char*>(digest.data()), 64});
    archives.emplace(fmt::format("_cacache/content-v2/sha512/{}/{}/{}", hex.substr(0, 2),
                                 hex.substr(2, 2), hex.substr(4)));
  }
  return archives;
}

// Cargo writes the file itself: a key to a line, and the checksum after the name and version.
std::map<Path, CrateVersions> Crates(std::string_view cargo_lock) {
  std::map<Path, CrateVersions> crates;
  std::string_view name;
  std::string_view version;
  // A list of all the lines could take sixteen times the memory of the file.
  while (!cargo_lock.empty()) {
    const std::string_view line = cargo_lock.substr(0, cargo_lock.find('\n'));
    cargo_lock.remove_prefix(std::min(cargo_lock.size(), line.size() + 1));
    if (std::ranges::count(line, '"') != 2) continue;
    const std::vector<std::string_view> pieces = Split(line, '"');
    if (pieces[0] == "name = ") name = pieces[1];
    if (pieces[0] == "version = ") version = pieces[1];
    if (pieces[0] != "checksum = " || pieces[1].size() != 64) continue;
    if (pieces[1].find_first_not_of("0123456789abcdef") != std::string_view::npos) continue;
    if (!IsPlainWord(name) || name.find('.') != std::string_view::npos) continue;
    if (!IsPlainWord(version)) continue;
    CrateVersions& versions = crates[CrateIndexEntry(name)];
    if (versions.size() < kMaxVersionsOfACrate) {
      versions.emplace(pieces[1], fmt::format("{}-{}.crate", name, version));
    }
    if (crates.size() == kMaxPackages) break;
  }
  return crates;
}

}  // namespace cordon::sandbox::host
