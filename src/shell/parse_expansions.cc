#include <utility>

#include "parser.h"

namespace cordon::shell {

void Parser::TakeDollar(Word& word, bool quoted) {
  const Cursor start = cursor_;
  cursor_.Skip(1);
  const char next = cursor_.Peek();
  Part part;
  if (std::optional<Part> arithmetic = TakeArithmetic()) {
    part = std::move(*arithmetic);
  } else if (cursor_.Take("(")) {
    part = TakeSubstitution(Part::Kind::kOutput);
  } else if (cursor_.Take("[")) {
    part = TakeEnclosed(Part::Kind::kArithmetic, '[', ']');
  } else if (cursor_.Take("{")) {
    part = TakeBraced();
  } else if (IsNameStart(next)) {
    part = {.kind = Part::Kind::kVariable, .name = cursor_.TakeName(budget_)};
  } else if (IsDigit(next) || IsOneOf(next, "@*#?$!-")) {
    part = {.kind = Part::Kind::kVariable, .name = cursor_.Skip(1)};
  }
  part.quoted = quoted;
  part.text = part.kind == Part::Kind::kText ? "$" : cursor_.Since(start);
  word.parts.push_back(std::move(part));
}

void Parser::TakeAnsiC(Word& word) {
  const std::string_view rest = cursor_.rest();
  std::size_t end = 0;
  while (end < rest.size() && rest[end] != '\'') end += rest[end] == '\\' ? 2 : 1;
  if (end >= rest.size()) {
    Reject();
    return;
  }
  cursor_.Skip(end + 1);
  word.parts.push_back({.quoted = true, .text = budget_.Keep(DecodeAnsiC(rest.substr(0, end)))});
}

// What follows "${".
Part Parser::TakeBraced() {
  // Bash 5.3 and ksh run "${ command; }", and zsh has flags that evaluate, as in "${(e)name}".
  if (IsOneOf(cursor_.Peek(), " \t\n|(")) Reject();
  const std::string_view name = cursor_.Take("@") ? "@" : cursor_.TakeName(budget_);
  if (!name.empty() && cursor_.Take("}")) return {.kind = Part::Kind::kVariable, .name = name};
  const bool assigns = cursor_.At("=") || cursor_.At(":=");
  const bool selects = cursor_.At(":-") || cursor_.At(":+") || cursor_.At(":?");
  const bool counts = !assigns && !selects && IsOneOf(cursor_.Peek(), ":[");
  Part part = TakeEnclosed(counts ? Part::Kind::kArithmetic : Part::Kind::kComputed, '\0', '}');
  if (assigns) part.name = name;
  return part;
}

Part Parser::TakeBackquoted(bool in_double_quotes) {
  const Cursor start = cursor_;
  cursor_.Skip(1);
  std::string script;
  while (cursor_.Peek() != '`' && cursor_.Peek() != '\0') {
    std::string_view piece = cursor_.Skip(cursor_.Peek() == '\\' ? 2 : 1);
    if (piece.size() == 2 && (IsOneOf(piece[1], "$`\\") || (in_double_quotes && piece[1] == '"'))) {
      piece.remove_prefix(1);
    }
    script += piece;
  }
  Expect("`");
  Parser parser(budget_.Keep(std::move(script)), budget_);
  auto inner = std::make_shared<Node>(parser.ParseList());
  if (parser.error_ || parser.cursor_.Peek() != '\0') Reject();
  return {.kind = Part::Kind::kOutput, .text = cursor_.Since(start), .inner = std::move(inner)};
}

// What follows "$(", "<(" or ">(". Here-documents begun outside wait for a newline outside.
Part Parser::TakeSubstitution(Part::Kind kind) {
  std::vector<HereDocument> outer = std::exchange(awaited_, {});
  const Substitution enclosing = std::exchange(substitution_, {.open = true});
  auto inner = std::make_shared<Node>(ParseList());
  if (!awaited_.empty()) Reject();
  Expect(")");
  const bool may_be_misread = std::exchange(substitution_, enclosing).may_be_misread;
  awaited_ = std::move(outer);
  return {.kind = kind, .inner = std::move(inner), .may_be_misread = may_be_misread};
}

// "((" begins arithmetic only if "))" ends it. Otherwise it is read again, as two subshells.
std::optional<Part> Parser::TakeArithmetic() {
  const Cursor start = cursor_;
  if (!cursor_.Take("((")) return std::nullopt;
  Part part = TakeEnclosed(Part::Kind::kArithmetic, '(', ')');
  if (error_ || cursor_.Take(")")) {
    part.text = cursor_.Since(start);
    return part;
  }
  const bool affordable = budget_.Spend(cursor_.Since(start).size());
  cursor_ = start;
  if (!affordable) Reject();
  return std::nullopt;
}

// Up to and including `closer`, keeping the text and the expansions on the way.
Part Parser::TakeEnclosed(Part::Kind kind, char opener, char closer) {
  const Budget::Level level(budget_);
  if (!level) Reject();
  Word word;
  for (int open = 1; open > 0;) {
    const char next = cursor_.Peek();
    if (next == '\0') {
      Reject();
      break;
    }
    if (next == '\'') {
      // Single quotes hide the closer, but in arithmetic or double quotes they stop no expansion.
      ParseExpandingText(TakeSingleQuoted(), word);
    } else if (cursor_.Take("$'")) {
      Word decoded;
      TakeAnsiC(decoded);
      if (!error_) ParseExpandingText(decoded.parts.front().text, word);
    } else if (IsNameStart(next)) {
      word.parts.push_back({.text = cursor_.TakeName(budget_)});
    } else if ((kind == Part::Kind::kArithmetic && IsOneOf(next, "<>")) || !TakeSpecial(word)) {
      cursor_.Skip(1);
      if (next == opener) ++open;
      if (next == closer) --open;
    }
  }
  return {.kind = kind, .inner = std::make_shared<Node>(ExpressionOf(std::move(word)))};
}

}  // namespace cordon::shell
