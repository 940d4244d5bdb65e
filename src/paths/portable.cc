#include "cordon/paths/portable.h"

#include "unicode.h"
#include "windows_names.h"

namespace cordon::paths {

Status CheckPortableName(std::string_view name) {
  constexpr char32_t kLastCharacter = 0x10ffff;
  for (std::string_view rest = name; !rest.empty();) {
    if (TakeCharacter(rest) > kLastCharacter) {
      return Fail("'{}' is not UTF-8, which macOS requires", name);
    }
  }
  if (FoldName(name).empty()) return Fail("it has a name with nothing visible in it");
  return CheckWindowsName(name).and_then([&] { return CheckNotAlias(name); });
}

std::string CollisionKey(std::string_view path) {
  return FoldName(path);
}

}  // namespace cordon::paths
