#include "windows_names.h"

#include <algorithm>
#include <array>
#include <string>

#include "cordon/base/text.h"
#include "unicode.h"

namespace cordon::paths {
namespace {

constexpr std::size_t kMaxNameLength = 255;

std::size_t CountCharacters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) TakeCharacter(text);
  return count;
}

// Before Windows 11 an extension, and spaces before it, do not stop a name from being a device.
bool IsDeviceName(std::string_view name) {
  static constexpr auto kDevices =
      std::to_array<std::string_view>({"con", "prn", "aux", "nul", "conin$", "conout$"});
  static constexpr auto kPorts = std::to_array<std::string_view>(
      {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "¹", "²", "³"});
  name = name.substr(0, name.find('.'));
  const std::string stem = AsciiLower(name.substr(0, name.find_last_not_of(' ') + 1));
  if (stem.starts_with("com") || stem.starts_with("lpt")) {
    return std::ranges::count(kPorts, std::string_view(stem).substr(3)) != 0;
  }
  return std::ranges::count(kDevices, stem) != 0;
}

// After four collisions NTFS builds the stem from a hash, so any stem may stand for any name.
bool IsShortName(std::string_view name) {
  const std::string_view stem = name.substr(0, name.find('.'));
  const std::string_view extension = name.substr(std::min(stem.size() + 1, name.size()));
  const std::size_t tilde = stem.find_last_not_of("0123456789");
  return tilde != std::string_view::npos && stem[tilde] == '~' && tilde + 1 < stem.size() &&
         stem[tilde + 1] != '0' && CountCharacters(stem) <= 8 && CountCharacters(extension) <= 3 &&
         extension.find('.') == std::string_view::npos;
}

Status CheckNotTrimmed(std::string_view name) {
  if (!name.ends_with('.') && !name.ends_with(' ')) return {};
  return Fail("'{}' ends in a dot or space, which Windows may drop, naming another file", name);
}

}  // namespace

Status CheckWindowsName(std::string_view name) {
  if (CountCharacters(name) > kMaxNameLength) {
    return Fail("a name in it is longer than {} characters", kMaxNameLength);
  }
  if (name.find(':') != std::string_view::npos) {
    return Fail("the colon in '{}' names a data stream or a misplaced drive", name);
  }
  if (name.find_first_of("<>\"|?*\\") != std::string_view::npos ||
      std::ranges::any_of(name, [](unsigned char byte) { return byte < ' '; })) {
    return Fail("'{}' holds a wildcard or another character that Windows forbids", name);
  }
  if (IsDeviceName(name)) return Fail("'{}' is a reserved device name", name);
  return CheckNotTrimmed(name);
}

Status CheckNotAlias(std::string_view name) {
  if (!IsShortName(name)) return CheckNotTrimmed(name);
  return Fail("'{}' may be the 8.3 short name of a protected file; use the long name", name);
}

}  // namespace cordon::paths
