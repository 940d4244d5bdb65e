#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "budget.h"

namespace cordon::shell {

// A stretch of a word, after its substitutions.
struct Piece {
  enum class Kind {
    kLiteral,
    kBare,     // unquoted in the source: subject to braces, tildes and file name patterns
    kPlace,    // the directory `path`, whose absolute name is unknown: ~, $HOME, $PWD
    kMatch,    // one of the files that the pattern `path` matches
    kPipe,     // the name of a process substitution
    kUnknown,  // `path`, when set, is a directory that it lies in
    kBreak,    // between two words of "$@"
  };

  Kind kind = Kind::kLiteral;
  // The value if that is known, and otherwise the source text.
  std::string_view text;
  std::string_view path;
  // It is the result of an unquoted expansion, which bash splits into words.
  bool splits = false;
};
using Pieces = std::vector<Piece>;

// The file that a field names.
struct FileName {
  std::string path;
  bool pattern = false;
  // It does not depend on the current directory: it is absolute, or begins with a kPlace.
  bool anchored = false;
};

// One argument of a command. It views text that lives as long as the analysis.
class Field {
 public:
  Field() = default;
  explicit Field(std::string_view literal) : text_(literal) {}
  // Only those kBare pieces should be left that are subject to file name patterns.
  Field(Pieces pieces, Budget& budget);
  static Field Unknown(std::string_view source, bool splits);

  std::string_view text() const { return text_; }
  // The text is exactly what the program gets.
  bool literal() const { return pieces_.empty(); }
  bool Is(std::string_view word) const { return literal() && text_ == word; }
  bool Has(Piece::Kind kind) const;
  // It may stand for any number of words of unknown text.
  bool Splits() const;
  // The text before the first piece that is not literal.
  std::string_view Lead() const;
  // The text before the first unknown piece.
  std::string_view Certain() const;
  // The text after the last slash, if that is literal.
  std::optional<std::string_view> BaseName() const;
  // The directory that an unknown file is known to lie in, or empty.
  std::string_view Within() const;

  Pieces pieces() const { return literal() ? Pieces{{.text = text_}} : pieces_; }
  // Without its first `count` bytes, which must lie within Lead().
  Field After(std::size_t count) const;
  std::optional<FileName> AsFileName() const;

 private:
  std::string_view text_;
  Pieces pieces_;
};
using Fields = std::span<const Field>;

// The fields with spaces between them, as eval joins its arguments.
Field JoinFields(Fields fields, Budget& budget);

// With a backslash before each character that a file name pattern would act on.
std::string EscapePattern(std::string_view text);

}  // namespace cordon::shell
