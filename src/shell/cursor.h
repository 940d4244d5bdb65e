#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "budget.h"
#include "characters.h"

namespace cordon::shell {

// A place in a script. Bash drops a backslash and newline before it looks for tokens, even within
// an operator or a name, and so does everything here but rest() and Skip().
class Cursor {
 public:
  explicit Cursor(std::string_view text) : text_(text) {}

  // NUL at the end; a script holds none.
  char Peek() {
    while (at_ + 1 < text_.size() && text_[at_] == '\\' && text_[at_ + 1] == '\n') at_ += 2;
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool Take(std::string_view token) {
    if (Peek() != token.front()) return false;
    Cursor ahead = *this;
    for (const char character : token) {
      if (ahead.Peek() != character) return false;
      ahead.Skip(1);
    }
    *this = ahead;
    return true;
  }

  bool At(std::string_view token) const { return Cursor(*this).Take(token); }

  bool AtWordEnd() {
    const char next = Peek();
    return next == '\0' || (IsOneOf(next, " \t\n;&|()<>") && !At("<(") && !At(">("));
  }

  // Takes `word` only if it stands alone and unquoted.
  bool TakeKeyword(std::string_view word) {
    Cursor ahead = *this;
    if (!ahead.Take(word) || !ahead.AtWordEnd()) return false;
    *this = ahead;
    return true;
  }

  bool AtKeyword(std::string_view word) const { return Cursor(*this).TakeKeyword(word); }

  // Letters, digits and underscores.
  std::string_view TakeName(Budget& budget) {
    Peek();
    const std::size_t start = at_;
    std::size_t end = at_;
    while (IsNameCharacter(Peek())) end = ++at_;
    const std::string_view written = text_.substr(start, end - start);
    if (!Contains(written, "\\")) return written;
    std::string name(written);
    std::erase_if(name, [](char character) { return !IsNameCharacter(character); });
    return budget.Keep(std::move(name));
  }

  // Spaces and tabs, and a comment after them.
  void SkipBlanks() {
    while (Peek() == ' ' || Peek() == '\t') Skip(1);
    if (Peek() == '#') Skip(rest().find('\n'));
  }

  std::string_view Skip(std::size_t count) {
    const std::string_view skipped = text_.substr(at_, count);
    at_ += skipped.size();
    return skipped;
  }

  std::string_view rest() const { return text_.substr(at_); }
  std::string_view Since(const Cursor& earlier) const {
    return text_.substr(earlier.at_, at_ - earlier.at_);
  }

 private:
  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace cordon::shell
