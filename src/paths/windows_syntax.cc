#include "windows_syntax.h"

#include <algorithm>
#include <cctype>

#include "cordon/base/text.h"
#include "unicode.h"
#include "windows_names.h"

namespace cordon::paths {
namespace {

// What becomes of "." and "..".
enum class Dots {
  kStopAtVolume,  // as in C:\..
  kMayLeave,      // as in \\.\C:\..\D:, where they climb to other volumes
  kVerbatim,      // as in \\?\C:\.., where the file system gets them as names
};

bool IsLetter(char character) {
  return std::isalpha(static_cast<unsigned char>(character)) != 0;
}

bool HasDrive(std::string_view text) {
  return text.size() >= 2 && IsLetter(text[0]) && text[1] == ':';
}

WindowsPath Drive(char letter) {
  return {.volume = {static_cast<char>(std::toupper(letter)), ':'}};
}

std::string_view TakeName(std::string_view& text) {
  const std::string_view name = text.substr(0, text.find('\\'));
  text.remove_prefix(std::min(name.size() + 1, text.size()));
  return name;
}

Result<WindowsPath> Descend(WindowsPath path, std::string_view rest, Dots dots) {
  while (!rest.empty()) {
    const std::string_view name = TakeName(rest);
    if (!name.empty() && name != "." && name != "..") {
      CORDON_TRY(CheckWindowsName(name));
      path.names.emplace_back(name);
    } else if (dots == Dots::kVerbatim) {
      return Fail("Windows does not resolve '.', '..' or doubled separators in a verbatim path");
    } else if (name == ".." && !path.names.empty()) {
      path.names.pop_back();
    } else if (name == ".." && dots == Dots::kMayLeave) {
      return Fail("its '..' climbs out of the volume");
    }
  }
  return path;
}

Result<WindowsPath> ParseShare(std::string_view rest, Dots dots) {
  std::string_view server = TakeName(rest);
  const std::string_view share = TakeName(rest);
  if (server.empty() || share.empty()) return Fail("a UNC path needs a server and a share");
  CORDON_TRY(CheckWindowsName(server));
  CORDON_TRY(CheckWindowsName(share));
  if (EqualOnWindows(server, "wsl$") || EqualOnWindows(server, "wsl.localhost")) server = "wsl$";
  return Descend({.volume = fmt::format(R"(\\{}\{})", server, share)}, rest, dots);
}

// What follows \\?\, \\.\ or \??\.
Result<WindowsPath> ParseDevice(std::string_view rest, Dots dots) {
  if (HasDrive(rest) && rest.substr(2).starts_with('\\')) {
    return Descend(Drive(rest[0]), rest.substr(3), dots);
  }
  if (EqualOnWindows(TakeName(rest), "UNC")) return ParseShare(rest, dots);
  return Fail("it names a device, or a volume by something other than its drive letter");
}

Result<WindowsPath> ParseForm(std::string_view spelling, const WindowsPath* base) {
  std::string backslashed(spelling);
  std::ranges::replace(backslashed, '/', '\\');
  const std::string_view text = backslashed;

  if (IsDriveMount(spelling)) {
    if (spelling.find('\\') != std::string_view::npos) {
      return Fail("WSL and Windows read a backslash below /mnt differently");
    }
    return Descend(Drive(text[5]), text.substr(6), Dots::kMayLeave);
  }
  if (spelling.starts_with(R"(\\?\)") || text.starts_with(R"(\??\)")) {
    if (text != spelling) return Fail("'/' is not a separator in a verbatim path");
    return ParseDevice(text.substr(4), Dots::kVerbatim);
  }
  if (text.starts_with(R"(\\?\)") || text.starts_with(R"(\\.\)")) {
    return ParseDevice(text.substr(4), Dots::kMayLeave);
  }
  if (text.starts_with(R"(\\)")) return ParseShare(text.substr(2), Dots::kStopAtVolume);
  if (HasDrive(text)) {
    if (!text.substr(2).starts_with('\\')) {
      return Fail("it is relative to the current directory of drive {}:, which is unknown",
                  text[0]);
    }
    return Descend(Drive(text[0]), text.substr(3), Dots::kStopAtVolume);
  }
  if (base == nullptr) return Fail("it is not an absolute Windows path");
  if (text.starts_with('\\')) return Descend({.volume = base->volume}, text, Dots::kStopAtVolume);
  return Descend(*base, text, Dots::kStopAtVolume);
}

}  // namespace

std::string WindowsPath::Spelling() const {
  return volume + '\\' + Join(names, "\\");
}

bool IsDriveMount(std::string_view spelling) {
  return spelling.size() >= 6 && spelling.starts_with("/mnt/") && spelling[5] >= 'a' &&
         spelling[5] <= 'z' && (spelling.size() == 6 || spelling[6] == '/');
}

Result<WindowsPath> ParseWindows(std::string_view spelling, const WindowsPath* base) {
  WindowsPath path = CORDON_TRY(ParseForm(spelling, base));
  if (!path.OnWsl() || path.names.size() < 2 ||
      !IsDriveMount('/' + path.names[0] + '/' + path.names[1])) {
    return path;
  }
  WindowsPath on_drive = Drive(path.names[1][0]);
  on_drive.names.assign(path.names.begin() + 2, path.names.end());
  return on_drive;
}

}  // namespace cordon::paths
