#include "field.h"

#include <algorithm>
#include <utility>

#include "characters.h"

namespace cordon::shell {
namespace {

bool IsText(const Piece& piece) {
  return piece.kind == Piece::Kind::kLiteral || piece.kind == Piece::Kind::kBare;
}

// A "[" with no "]" after it is an ordinary character, as in the command `[`.
bool HasWildcard(const Pieces& pieces) {
  bool bracket = false;
  for (const Piece& piece : pieces) {
    if (piece.kind != Piece::Kind::kBare) continue;
    for (const char character : piece.text) {
      if (character == '*' || character == '?' || (bracket && character == ']')) return true;
      if (character == '[') bracket = true;
    }
  }
  return false;
}

std::string_view JoinText(const Pieces& pieces, Budget& budget) {
  if (pieces.size() == 1) return pieces.front().text;
  std::string text;
  for (const Piece& piece : pieces) {
    if (!budget.Spend(piece.text.size())) break;
    text += piece.text;
  }
  return budget.Keep(std::move(text));
}

}  // namespace

Field::Field(Pieces pieces, Budget& budget) {
  budget.Spend(kObjectCost + pieces.size());
  text_ = JoinText(pieces, budget);
  if (!budget.Spend(text_.size())) {
    text_ = {};
    return;
  }
  if (!HasWildcard(pieces)) {
    if (std::ranges::all_of(pieces, IsText)) return;
    for (Piece& piece : pieces) {
      if (IsText(piece)) piece.kind = Piece::Kind::kLiteral;
    }
  }
  std::erase_if(pieces, [](const Piece& piece) { return IsText(piece) && piece.text.empty(); });
  pieces_ = std::move(pieces);
}

Field Field::Unknown(std::string_view source, bool splits) {
  Field field(source);
  field.pieces_ = {{.kind = Piece::Kind::kUnknown, .text = source, .splits = splits}};
  return field;
}

bool Field::Has(Piece::Kind kind) const {
  return std::ranges::find(pieces_, kind, &Piece::kind) != pieces_.end();
}

bool Field::Splits() const {
  return std::ranges::any_of(pieces_, [](const Piece& piece) {
    return piece.kind == Piece::Kind::kUnknown && piece.splits;
  });
}

std::string_view Field::Lead() const {
  std::size_t length = 0;
  for (const Piece& piece : pieces_) {
    if (!IsText(piece)) return text_.substr(0, length);
    const std::size_t wildcard = piece.text.find_first_of("*?[");
    if (piece.kind == Piece::Kind::kBare && wildcard != std::string_view::npos) {
      return text_.substr(0, length + wildcard);
    }
    length += piece.text.size();
  }
  return text_;
}

std::string_view Field::Certain() const {
  std::size_t length = 0;
  for (const Piece& piece : pieces_) {
    if (piece.kind == Piece::Kind::kUnknown) return text_.substr(0, length);
    length += piece.text.size();
  }
  return text_;
}

std::optional<std::string_view> Field::BaseName() const {
  const std::string_view name = text_.substr(text_.rfind('/') + 1);
  std::size_t covered = 0;
  for (auto piece = pieces_.rbegin(); piece != pieces_.rend() && covered <= name.size(); ++piece) {
    if (!IsText(*piece)) return std::nullopt;
    covered += piece->text.size();
  }
  if (Has(Piece::Kind::kBare) && name.find_first_of("*?[") != std::string_view::npos) {
    return std::nullopt;
  }
  return name;
}

std::string_view Field::Within() const {
  const bool unknown = !literal() && pieces_.front().kind == Piece::Kind::kUnknown;
  return unknown ? pieces_.front().path : std::string_view();
}

Field Field::After(std::size_t count) const {
  Field rest(text_.substr(count));
  for (Piece piece : pieces_) {
    const std::size_t dropped = std::min(count, piece.text.size());
    count -= dropped;
    piece.text.remove_prefix(dropped);
    if (!IsText(piece) || !piece.text.empty()) rest.pieces_.push_back(piece);
  }
  return rest;
}

std::optional<FileName> Field::AsFileName() const {
  FileName name{.pattern = Has(Piece::Kind::kBare) || Has(Piece::Kind::kMatch)};
  // A tilde that bash left alone is part of a file's name.
  if (Lead().starts_with('~')) name.path = "./";
  if (literal()) name.path += text_;
  bool at_boundary = false;
  for (const Piece& piece : pieces_) {
    const bool text = IsText(piece);
    const bool leads = piece.kind == Piece::Kind::kPlace || piece.kind == Piece::Kind::kMatch;
    // What is added to a name that is not known makes another that is not known.
    if (text ? at_boundary && !piece.text.starts_with('/') : !leads || !name.path.empty()) {
      return std::nullopt;
    }
    at_boundary = leads && !piece.path.ends_with('/');
    name.anchored |= piece.kind == Piece::Kind::kPlace;
    const std::string_view value = text ? piece.text : piece.path;
    const bool active = piece.kind == Piece::Kind::kBare || piece.kind == Piece::Kind::kMatch;
    name.path += name.pattern && !active ? EscapePattern(value) : value;
  }
  name.anchored |= name.path.starts_with('/') || name.path.starts_with('~');
  return name;
}

Field JoinFields(Fields fields, Budget& budget) {
  Pieces joined;
  for (const Field& field : fields) {
    if (&field != fields.data()) joined.push_back({.text = " "});
    std::ranges::copy(field.pieces(), std::back_inserter(joined));
  }
  return {std::move(joined), budget};
}

std::string EscapePattern(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (IsOneOf(character, "*?[]\\")) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

}  // namespace cordon::shell
