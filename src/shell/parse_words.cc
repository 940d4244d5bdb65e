#include <algorithm>
#include <utility>

#include "parser.h"

namespace cordon::shell {
namespace {

// One character, and those after it up to any of `stops`.
std::string_view TakeRun(Cursor& cursor, std::string_view stops) {
  const std::string_view rest = cursor.rest();
  std::size_t length = 1;
  while (length < rest.size() && (IsNameCharacter(rest[length]) || !IsOneOf(rest[length], stops))) {
    ++length;
  }
  return cursor.Skip(length);
}

bool EndsInPatternOperator(const Word& word) {
  if (word.parts.empty()) return false;
  const Part& last = word.parts.back();
  return last.kind == Part::Kind::kText && !last.quoted && IsOneOf(last.text.back(), "?*+@!");
}

}  // namespace

Word Parser::ParseWord(Position position) {
  Word word;
  if (cursor_.AtWordEnd()) Reject();
  TakeAssignedName(word, position);
  while (true) {
    if (const Cursor start = cursor_; EndsInPatternOperator(word) && cursor_.Take("(")) {
      word.parts.push_back(TakeEnclosed(Part::Kind::kComputed, '(', ')'));
      word.parts.back().text = cursor_.Since(start);
    }
    if (cursor_.AtWordEnd()) return word;
    if (!TakeSpecial(word)) word.parts.push_back({.text = TakeRun(cursor_, " \t\n;&|()<>\\'\"$`")});
  }
}

void Parser::TakeAssignedName(Word& word, Position position) {
  if (!IsNameStart(cursor_.Peek())) return;
  const Cursor start = cursor_;
  const std::string_view name = cursor_.TakeName(budget_);
  // Before the program, a subscript may hold spaces and operators.
  const bool subscripted = position == Position::kBeforeProgram && cursor_.Peek() == '[';
  if (!subscripted && !cursor_.At("=") && !cursor_.At("+=")) {
    cursor_ = start;
    return;
  }
  word.parts.push_back({.text = name});
  if (const Cursor bracket = cursor_; cursor_.Take("[")) {
    word.parts.push_back(TakeEnclosed(Part::Kind::kArithmetic, '[', ']'));
    word.parts.back().text = cursor_.Since(bracket);
  }
  const bool appends = cursor_.Take("+=");
  word.assigns = appends || cursor_.Take("=");
  if (!word.assigns) return;
  word.parts.push_back({.text = appends ? "+=" : "="});
  if (cursor_.Peek() == '(') TakeArray(word);
}

void Parser::TakeArray(Word& word) {
  const Budget::Level level(budget_);
  if (!level) Reject();
  const Cursor start = cursor_;
  cursor_.Skip(1);
  Node elements{.kind = Node::Kind::kExpression};
  for (SkipLines(); !error_ && !cursor_.Take(")"); SkipLines()) {
    if (cursor_.Take("[")) {
      elements.words.push_back({.parts = {TakeEnclosed(Part::Kind::kArithmetic, '[', ']')}});
      if (cursor_.AtWordEnd()) continue;
    }
    elements.words.push_back(ParseWord());
  }
  word.parts.push_back({.kind = Part::Kind::kComputed,
                        .text = cursor_.Since(start),
                        .inner = std::make_shared<Node>(std::move(elements))});
}

// Takes an escape, a quotation or an expansion, outside double quotes.
bool Parser::TakeSpecial(Word& word) {
  const char next = cursor_.Peek();
  const Cursor start = cursor_;
  if (next == '\\') {
    const std::string_view escape = cursor_.Skip(2);
    word.parts.push_back({.quoted = true, .text = escape.substr(escape.size() - 1)});
  } else if (next == '\'') {
    word.parts.push_back({.quoted = true, .text = TakeSingleQuoted()});
  } else if (cursor_.Take("\"") || cursor_.Take("$\"")) {
    TakeExpandingText(word, '"');
  } else if (cursor_.Take("$'")) {
    TakeAnsiC(word);
  } else if (next == '$') {
    TakeDollar(word, false);
  } else if (next == '`') {
    word.parts.push_back(TakeBackquoted(false));
  } else if (cursor_.Take("<(") || cursor_.Take(">(")) {
    word.parts.push_back(TakeSubstitution(Part::Kind::kPipe));
    word.parts.back().text = cursor_.Since(start);
  } else {
    return false;
  }
  return true;
}

std::string_view Parser::TakeSingleQuoted() {
  const std::size_t end = cursor_.rest().find('\'', 1);
  if (end == std::string_view::npos) {
    Reject();
    return {};
  }
  return cursor_.Skip(end + 1).substr(1, end - 1);
}

// The inside of double quotes and the quote that closes them, or with NUL all that is left.
void Parser::TakeExpandingText(Word& word, char closer) {
  const std::size_t parts_before = word.parts.size();
  for (char next = cursor_.Peek(); next != closer && next != '\0'; next = cursor_.Peek()) {
    const std::string_view rest = cursor_.rest();
    if (next == '$') {
      TakeDollar(word, true);
    } else if (next == '`') {
      word.parts.push_back(TakeBackquoted(closer == '"'));
      word.parts.back().quoted = true;
    } else if (next == '\\' && rest.size() > 1 && (IsOneOf(rest[1], "$`\\") || rest[1] == closer)) {
      word.parts.push_back({.quoted = true, .text = cursor_.Skip(2).substr(1)});
    } else {
      word.parts.push_back({.quoted = true, .text = TakeRun(cursor_, "\"$`\\")});
    }
  }
  if (word.parts.size() == parts_before) word.parts.push_back({.quoted = true});
  if (closer != '\0') Expect("\"");
}

void Parser::ParseExpandingText(std::string_view text, Word& word) {
  const Budget::Level level(budget_);
  if (!level || !budget_.Spend(text.size())) {
    Reject();
    return;
  }
  Parser parser(text, budget_);
  parser.TakeExpandingText(word, '\0');
  if (parser.error_) Reject();
}

}  // namespace cordon::shell
