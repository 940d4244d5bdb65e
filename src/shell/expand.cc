#include <algorithm>
#include <utility>

#include "braces.h"
#include "characters.h"
#include "interpreter.h"

namespace cordon::shell {
namespace {

bool IsBareText(const Part& part) {
  return part.kind == Part::Kind::kText && !part.quoted;
}

// Bash expands braces as text, before anything else, so `$a{b,c}` reads $ab and `{$,}x` reads $x.
bool BracesMayFormNames(const Word& word) {
  for (std::size_t at = 0; at + 1 < word.parts.size(); ++at) {
    const Part& part = word.parts[at];
    const Part& next = word.parts[at + 1];
    const bool open_ended = part.kind == Part::Kind::kVariable
                                ? !part.text.ends_with('}')
                                : IsBareText(part) && part.text == "$";
    if (open_ended && !part.quoted && IsBareText(next) && IsOneOf(next.text.front(), "{,}")) {
      return true;
    }
  }
  return false;
}

Piece UnknownPiece(const Part& part) {
  // Even in quotes, "$@" and "${list[@]}" are any number of words.
  const bool many = part.kind != Part::Kind::kOutput && Contains(part.text, "@");
  return {.kind = Piece::Kind::kUnknown, .text = part.text, .splits = !part.quoted || many};
}

void AppendValue(const Pieces& value, bool quoted, Pieces& pieces) {
  for (Piece piece : value) {
    if (piece.kind == Piece::Kind::kLiteral && !quoted) piece.kind = Piece::Kind::kBare;
    piece.splits = !quoted;
    pieces.push_back(piece);
  }
}

}  // namespace

bool HasBraces(const Word& word) {
  return std::ranges::any_of(
      word.parts, [](const Part& part) { return IsBareText(part) && Contains(part.text, "{"); });
}

void Interpreter::Expand(const Word& word, State& state, std::vector<Field>& fields) {
  if (word.parts.size() == 1 && word.parts.front().kind == Part::Kind::kText) {
    const Part& only = word.parts.front();
    const auto special = [](char character) { return IsOneOf(character, "*?[{~"); };
    if (only.quoted || std::ranges::none_of(only.text, special)) {
      if (budget_.Spend(only.text.size() + 1)) fields.emplace_back(only.text);
      return;
    }
  }
  std::vector<Pieces> words = {Substitute(word, state)};
  if (HasBraces(word)) {
    auto expanded = BracesMayFormNames(word) ? std::nullopt : ExpandBraces(words.front(), budget_);
    if (!expanded) {
      fields.push_back(Field::Unknown(Field(std::move(words.front()), budget_).text(), true));
      return;
    }
    words = std::move(*expanded);
  }
  for (Pieces& pieces : words) {
    // Even in an argument, such as dd's of=~/file, bash expands a tilde after "name=".
    ExpandTilde(pieces, word.assigns && words.size() == 1 ? 2 : 0, state);
    SplitFields(pieces, fields);
  }
}

// With no braces, splitting or patterns, as for an assignment or a here-document.
Field Interpreter::ExpandWhole(const Word& word, State& state) {
  Pieces pieces = Substitute(word, state);
  ExpandTilde(pieces, word.assigns ? 2 : 0, state);
  for (Piece& piece : pieces) {
    if (piece.kind == Piece::Kind::kBreak) piece = {.text = " "};
    if (piece.kind == Piece::Kind::kBare) piece.kind = Piece::Kind::kLiteral;
    piece.splits = false;
  }
  return {std::move(pieces), budget_};
}

Pieces Interpreter::Substitute(const Word& word, State& state) {
  Pieces pieces;
  for (const Part& part : word.parts) {
    const std::size_t before = pieces.size();
    if (part.may_be_misread) findings_.AddUnknown("how bash 5.2 misreads '{}'", part.text);
    switch (part.kind) {
      case Part::Kind::kText:
        pieces.push_back({part.quoted ? Piece::Kind::kLiteral : Piece::Kind::kBare, part.text});
        break;
      case Part::Kind::kVariable:
        SubstituteVariable(part, state, pieces);
        break;
      case Part::Kind::kOutput:
        SubstituteOutput(part, state, pieces);
        break;
      case Part::Kind::kPipe:
        Run(*part.inner, state);
        pieces.push_back({Piece::Kind::kPipe, part.text});
        break;
      case Part::Kind::kArithmetic:
      case Part::Kind::kComputed:
        SubstituteComputed(part, state, pieces);
    }
    if (!budget_.Spend(1 + pieces.size() - before)) break;
  }
  return pieces;
}

void Interpreter::SubstituteVariable(const Part& part, const State& state, Pieces& pieces) {
  if (part.name == "@" && state.arguments && (part.quoted || !disturbed_.contains("IFS"))) {
    for (const Field& argument : *state.arguments) {
      if (&argument != state.arguments->data()) pieces.push_back({Piece::Kind::kBreak});
      AppendValue(argument.pieces(), part.quoted, pieces);
    }
    return;
  }
  const std::optional<Pieces> value = ValueOf(part.name, part.text, state);
  if (value && (part.quoted || !disturbed_.contains("IFS"))) {
    AppendValue(*value, part.quoted, pieces);
  } else {
    pieces.push_back(UnknownPiece(part));
  }
}

void Interpreter::SubstituteOutput(const Part& part, const State& state, Pieces& pieces) {
  const Budget::Level level(budget_);
  Streams streams{.captured = true};
  if (level) Run(*part.inner, state, streams);
  if (!streams.output || streams.output->Has(Piece::Kind::kUnknown) ||
      (!part.quoted && disturbed_.contains("IFS"))) {
    pieces.push_back(UnknownPiece(part));
    return;
  }
  Pieces value = streams.output->pieces();
  while (value.back().kind == Piece::Kind::kLiteral) {
    std::string_view& last = value.back().text;
    last = last.substr(0, last.find_last_not_of('\n') + 1);
    if (!last.empty() || value.size() == 1) break;
    value.pop_back();
  }
  AppendValue(value, part.quoted, pieces);
}

void Interpreter::SubstituteComputed(const Part& part, State& state, Pieces& pieces) {
  pieces.push_back(UnknownPiece(part));
  if (!part.inner) return;
  const Budget::Level level(budget_);
  if (!level) return;
  for (const Word& word : part.inner->words) {
    for (const Piece& piece : Substitute(word, state)) {
      if (piece.kind == Piece::Kind::kUnknown || !budget_.Spend(piece.text.size())) continue;
      CheckSubscripts(piece.text);
      if (part.kind == Part::Kind::kArithmetic) ForgetNamesIn(piece.text, state);
    }
  }
  if (!part.name.empty()) SetVariable(part.name, Field::Unknown(part.text, false), state);
  // A prompt expansion runs the substitutions in a value, and ${!name=...} assigns to any variable.
  if (part.text.ends_with("@P}")) findings_.AddUnknown("the commands in '{}'", part.text);
  if (part.text.starts_with("${!") && Contains(part.text, "=")) state.ForgetVariables();
  if (part.text.starts_with("$((")) pieces.back().splits = false;
}

void Interpreter::ExpandTilde(Pieces& pieces, std::size_t index, const State& state) {
  const auto bare = [&](std::size_t at) {
    return at < pieces.size() && pieces[at].kind == Piece::Kind::kBare && !pieces[at].splits;
  };
  if (!bare(index) || !pieces[index].text.starts_with('~')) return;
  const std::string_view text = pieces[index].text;
  const std::string_view prefix = text.substr(0, text.find('/'));
  const bool continues = prefix == text && index + 1 < pieces.size();
  // A quoted character before the first slash makes the tilde an ordinary one.
  if (continues && pieces[index + 1].kind == Piece::Kind::kLiteral) return;
  std::optional<Pieces> value;
  if (!continues || (bare(index + 1) && pieces[index + 1].text.starts_with('/'))) {
    if (prefix == "~") value = ValueOf("HOME", prefix, state);
    if (prefix == "~+") value = ValueOf("PWD", prefix, state);
  }
  if (!value) value = {{Piece::Kind::kUnknown, prefix}};
  pieces[index].text.remove_prefix(prefix.size());
  pieces.insert(pieces.begin() + static_cast<std::ptrdiff_t>(index), value->begin(), value->end());
}

void Interpreter::SplitFields(const Pieces& pieces, std::vector<Field>& fields) {
  Pieces current;
  const auto finish = [&] {
    if (!current.empty()) fields.emplace_back(std::exchange(current, {}), budget_);
  };
  for (const Piece& piece : pieces) {
    if (piece.kind == Piece::Kind::kBreak) {
      finish();
    } else if (piece.kind != Piece::Kind::kBare || !piece.splits) {
      current.push_back(piece);
    } else if (budget_.Spend(piece.text.size())) {
      for (std::string_view rest = piece.text; !rest.empty() && budget_.status();) {
        const std::string_view run = rest.substr(0, rest.find_first_of(" \t\n"));
        if (!run.empty()) current.push_back({Piece::Kind::kBare, run});
        if (run.size() == rest.size()) break;
        finish();
        rest.remove_prefix(run.size() + 1);
      }
    }
  }
  finish();
}

}  // namespace cordon::shell
