#include "readings.h"

#include <algorithm>
#include <array>

#include "cordon/base/file.h"
#include "cordon/base/percent.h"

namespace cordon::harness {
namespace {

constexpr std::size_t kMaxSpellings = 16;

// Codex trims a header of everything that Unicode calls white space, so ".envrc\u00a0" is ".envrc".
constexpr auto kUnicodeSpaces = std::to_array<std::string_view>(
    {" ",      "\t",     "\r",     "\v",     "\f",     "\u00a0", "\u1680", "\u2000",
     "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007", "\u2008",
     "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"});
// Rust and JavaScript each count one more.
constexpr std::string_view kRustSpace = "\u0085";
constexpr std::string_view kJavaScriptSpace = "\ufeff";

std::string_view TrimSpacesAnd(std::string_view also, std::string_view text) {
  const auto strip = [&text](std::string_view space) {
    if (text.starts_with(space)) text.remove_prefix(space.size());
    if (text.ends_with(space)) text.remove_suffix(space.size());
  };
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    std::ranges::for_each(kUnicodeSpaces, strip);
    strip(also);
  }
  return text;
}

std::string WithoutPrefix(std::string_view path) {
  if (path.starts_with('@')) {
    return std::string(path.substr(std::min(path.find_first_not_of("/\\", 1), path.size())));
  }
  if (path.starts_with("file://")) path.remove_prefix(std::min(path.find('/', 7), path.size()));
  return std::string(path);
}

std::string Unescaped(std::string_view path) {
  constexpr std::string_view kSpecial = " \t()[]{};|*?$`'\"#&<>!~,";
  std::string plain;
  for (; !path.empty(); path.remove_prefix(1)) {
    const bool escape =
        path.size() >= 2 && path[0] == '\\' && kSpecial.find(path[1]) != std::string_view::npos;
    if (!escape) plain += path[0];
  }
  return plain;
}

std::string WithoutDotDot(std::string_view path) {
  if (path.find("/..") == std::string_view::npos) return std::string(path);
  return Path(path).lexically_normal();
}

}  // namespace

std::string_view TrimUnicode(std::string_view text) {
  return TrimSpacesAnd(kRustSpace, text);
}

void AddReadings(std::string_view written, shell::Use use, std::vector<shell::Target>& targets) {
  const std::size_t first = targets.size();
  const auto add = [&](std::string path) {
    if (path.starts_with('~')) path.insert(0, "./");  // no shell expands it
    for (std::size_t i = first; i < targets.size(); ++i) {
      if (targets[i].path == path) return;
    }
    targets.push_back({.path = std::move(path), .use = use});
  };
  for (const std::string_view path :
       {written, TrimUnicode(written), TrimSpacesAnd(kJavaScriptSpace, written)}) {
    add(std::string(path));
    add(WithoutDotDot(path));
  }
}

Result<std::vector<std::string>> LenientSpellings(std::string written) {
  std::vector<std::string> spellings = {std::move(written)};
  for (std::size_t i = 0; i < spellings.size(); ++i) {
    for (const auto respell : {WithoutPrefix, PercentDecoded, Unescaped, WithoutDotDot}) {
      std::string other = respell(TrimUnicode(spellings[i]));
      if (other.empty() || std::ranges::count(spellings, other) > 0) continue;
      if (spellings.size() == kMaxSpellings) return Fail("a path can be read in too many ways");
      spellings.push_back(std::move(other));
    }
  }
  return spellings;
}

}  // namespace cordon::harness
