#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cordon {

enum class Newlines { kEscape, kKeep };

// Text that a terminal shows and does not obey: control characters, bidirectional overrides and
// bytes that are not UTF-8 become visible escapes. kKeep spares tabs too.
std::string Printable(std::string_view text, Newlines newlines = Newlines::kEscape);

// At most `limit` bytes, cut between characters, followed by "..." if anything was cut.
std::string Abbreviate(std::string_view text, std::size_t limit);

// Words that a POSIX shell reads back unchanged.
std::string ShellQuote(std::string_view word);
std::string ShellJoin(std::span<const std::string> words);

// The pieces between separators, empty ones included.
std::vector<std::string_view> Split(std::string_view text, char separator);
std::string Join(std::span<const std::string> pieces, std::string_view separator);
std::string_view Trim(std::string_view text);
std::string AsciiLower(std::string_view text);
std::string Hex(std::span<const unsigned char> bytes);

}  // namespace cordon
