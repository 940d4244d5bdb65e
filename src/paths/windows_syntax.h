#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/result.h"

namespace cordon::paths {

// An absolute Windows path with no "." or "..".
struct WindowsPath {
  // "C:", "\\server\share", or "\\wsl$\distribution".
  std::string volume;
  std::vector<std::string> names;

  bool OnDrive() const { return volume.ends_with(':'); }
  bool OnWsl() const { return volume.starts_with(R"(\\wsl$\)"); }
  std::string Spelling() const;
};

// Reads a spelling by Win32's rules, as text alone. Relative and rooted forms need a `base`.
Result<WindowsPath> ParseWindows(std::string_view spelling, const WindowsPath* base);

// Whether a spelling is WSL's name for a drive or something on it, such as /mnt/c/src.
bool IsDriveMount(std::string_view spelling);

}  // namespace cordon::paths
