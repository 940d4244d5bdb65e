#include <algorithm>
#include <array>
#include <utility>

#include "parser.h"

namespace cordon::shell {

Node Enclose(Node::Kind kind, Node child) {
  Node node{.kind = kind};
  node.children.push_back(std::move(child));
  return node;
}

Node ExpressionOf(Word word) {
  Node node{.kind = Node::Kind::kExpression};
  node.words.push_back(std::move(word));
  return node;
}

std::optional<Node> Parser::NextStatement() {
  SkipLines();
  if (cursor_.Peek() == '\0') return std::nullopt;
  Node statement = ParseStatement();
  if (!awaited_.empty()) {
    statement = Enclose(Node::Kind::kSequence, std::move(statement));
    for (cursor_.SkipBlanks(); !awaited_.empty(); cursor_.SkipBlanks()) {
      if (cursor_.Take("\n") || cursor_.Peek() == '\0') {
        ReadHereDocuments();
      } else {
        statement.children.push_back(ParseStatement());
      }
    }
  }
  if (error_) return std::nullopt;
  return statement;
}

void Parser::Reject() {
  const std::string_view rest = cursor_.Skip(std::string_view::npos);
  if (!error_) error_ = rest;
}

void Parser::Expect(std::string_view token) {
  if (!cursor_.Take(token)) Reject();
}

void Parser::ExpectKeyword(std::string_view word) {
  if (!cursor_.TakeKeyword(word)) Reject();
}

void Parser::SkipLines() {
  for (cursor_.SkipBlanks(); cursor_.Take("\n"); cursor_.SkipBlanks()) ReadHereDocuments();
}

bool Parser::AtListEnd() {
  static constexpr auto kClosers =
      std::to_array<std::string_view>({"}", "then", "elif", "else", "fi", "do", "done", "esac"});
  const char next = cursor_.Peek();
  if (next == '\0' || next == ')') return true;
  if (next == ';') return cursor_.At(";;") || cursor_.At(";&");
  return std::ranges::any_of(kClosers, [&](std::string_view closer) {
    return closer.front() == next && cursor_.AtKeyword(closer);
  });
}

Node Parser::ParseList() {
  Node list{.kind = Node::Kind::kSequence};
  const Budget::Level level(budget_);
  if (!level) Reject();
  for (SkipLines(); !AtListEnd(); SkipLines()) list.children.push_back(ParseStatement());
  if (list.children.size() == 1) return std::move(list.children.front());
  return list;
}

Node Parser::ParseStatement() {
  Node statement = ParseAndOr();
  if (cursor_.Take("&")) return Enclose(Node::Kind::kSubshell, std::move(statement));
  if (AtListEnd() || cursor_.Peek() == '\n') return statement;
  Expect(";");
  substitution_.may_be_misread |= substitution_.has_here_document;
  return statement;
}

Node Parser::ParseAndOr() {
  Node first = ParsePipeline();
  if (!cursor_.At("&&") && !cursor_.At("||")) return first;
  Node chain = Enclose(Node::Kind::kAndOr, std::move(first));
  while (true) {
    const bool on_success = cursor_.Take("&&");
    if (!on_success && !cursor_.Take("||")) return chain;
    SkipLines();
    chain.children.push_back(ParsePipeline());
    chain.children.back().condition =
        on_success ? Node::Condition::kOnSuccess : Node::Condition::kOnFailure;
  }
}

// Returns whether they negate the status.
bool Parser::TakePipelinePrefixes() {
  bool negated = false;
  while (true) {
    cursor_.SkipBlanks();
    Cursor ahead = cursor_;
    if (ahead.TakeKeyword("!")) {
      negated = !negated;
    } else if (ahead.TakeKeyword("time")) {
      ahead.SkipBlanks();
      if (ahead.TakeKeyword("-p")) ahead.SkipBlanks();
      // Other options belong to the program of that name, which is what sh would run.
      if (ahead.Peek() == '-' || (ahead.AtWordEnd() && ahead.Peek() != '(')) return negated;
    } else {
      return negated;
    }
    cursor_ = ahead;
  }
}

Node Parser::ParsePipeline() {
  const bool negated = TakePipelinePrefixes();
  Node node = ParseCommand();
  const auto take_pipe = [&] {
    return !cursor_.At("||") && (cursor_.Take("|&") || cursor_.Take("|"));
  };
  if (take_pipe()) {
    node = Enclose(Node::Kind::kPipeline, std::move(node));
    do {
      SkipLines();
      node.children.push_back(ParseCommand());
    } while (take_pipe());
  }
  node.negated = negated;
  return node;
}

Node Parser::ParseCommand() {
  if (AtListEnd()) Reject();
  if (cursor_.TakeKeyword("coproc")) return ParseCoprocess();
  if (cursor_.TakeKeyword("function")) {
    cursor_.SkipBlanks();
    return ParseFunction(ParseWord());
  }
  std::optional<Node> compound = ParseCompound();
  return compound ? std::move(*compound) : ParseSimple();
}

Node Parser::ParseSimple() {
  Node command;
  Position position = Position::kBeforeProgram;
  while (true) {
    cursor_.SkipBlanks();
    if (TakeRedirect(command.redirects)) continue;
    if (cursor_.AtWordEnd()) break;
    command.words.push_back(ParseWord(position));
    if (!command.words.back().assigns) position = Position::kArgument;
  }
  if (cursor_.Peek() == '(' && command.words.size() == 1 && command.redirects.empty()) {
    return ParseFunction(command.words.front());
  }
  if (command.words.empty() && command.redirects.empty()) Reject();
  return command;
}

Node Parser::ParseFunction(const Word& name) {
  std::string text;
  for (const Part& part : name.parts) text += part.text;
  cursor_.SkipBlanks();
  if (Cursor ahead = cursor_; ahead.Take("(")) {
    ahead.SkipBlanks();
    if (ahead.Take(")")) cursor_ = ahead;
  }
  SkipLines();
  std::optional<Node> body = ParseCompound();
  if (!body) Reject();
  return {.kind = Node::Kind::kFunction,
          .name = budget_.Keep(std::move(text)),
          .body = std::make_shared<Node>(std::move(body).value_or(Node()))};
}

Node Parser::ParseCoprocess() {
  cursor_.SkipBlanks();
  std::optional<Node> command = ParseCompound();
  if (!command) {
    // A name comes first only before a compound command.
    const Cursor start = cursor_;
    const bool named = !cursor_.TakeName(budget_).empty() && cursor_.AtWordEnd();
    cursor_.SkipBlanks();
    if (named) command = ParseCompound();
    if (!command) cursor_ = start;
  }
  return Enclose(Node::Kind::kSubshell, command ? std::move(*command) : ParseSimple());
}

}  // namespace cordon::shell
