#include <utility>

#include "parser.h"

namespace cordon::shell {

std::optional<Node> Parser::ParseCompound() {
  if (!IsOneOf(cursor_.Peek(), "({[iwufsc")) return std::nullopt;
  Node node;
  if (std::optional<Part> arithmetic = TakeArithmetic()) {
    node = ExpressionOf({.parts = {std::move(*arithmetic)}});
  } else if (cursor_.Take("(")) {
    node = Enclose(Node::Kind::kSubshell, ParseList());
    Expect(")");
  } else if (cursor_.TakeKeyword("{")) {
    node = Enclose(Node::Kind::kSequence, ParseList());
    ExpectKeyword("}");
  } else if (cursor_.TakeKeyword("[[")) {
    node = ParseTest();
  } else if (cursor_.TakeKeyword("if")) {
    node = ParseIf();
  } else if (const bool until = cursor_.TakeKeyword("until");
             until || cursor_.TakeKeyword("while")) {
    node = ParseWhile(until);
  } else if (cursor_.TakeKeyword("for")) {
    node = ParseFor();
  } else if (cursor_.TakeKeyword("select")) {
    node = ParseFor();
    // The user may choose none of the words.
    node.words.push_back({.parts = {{.kind = Part::Kind::kComputed, .text = "$REPLY"}}});
  } else if (cursor_.TakeKeyword("case")) {
    node = ParseCase();
  } else {
    return std::nullopt;
  }
  do {
    cursor_.SkipBlanks();
  } while (TakeRedirect(node.redirects));
  return node;
}

Node Parser::ParseIf() {
  Node node{.kind = Node::Kind::kIf};
  do {
    node.children.push_back(ParseList());
    ExpectKeyword("then");
    node.children.push_back(ParseList());
  } while (cursor_.TakeKeyword("elif"));
  if (cursor_.TakeKeyword("else")) node.children.push_back(ParseList());
  ExpectKeyword("fi");
  return node;
}

Node Parser::ParseWhile(bool until) {
  Node node = Enclose(Node::Kind::kWhile, ParseList());
  node.children.front().negated ^= until;
  node.children.push_back(ParseLoopBody());
  return node;
}

Node Parser::ParseFor() {
  cursor_.SkipBlanks();
  Node node{.kind = Node::Kind::kFor};
  if (std::optional<Part> arithmetic = TakeArithmetic()) {
    node = Enclose(Node::Kind::kWhile, ExpressionOf({.parts = {std::move(*arithmetic)}}));
  } else {
    node.name = cursor_.TakeName(budget_);
    if (node.name.empty() || !cursor_.AtWordEnd()) Reject();
    SkipLines();
    if (cursor_.TakeKeyword("in")) {
      for (cursor_.SkipBlanks(); !cursor_.AtWordEnd(); cursor_.SkipBlanks()) {
        node.words.push_back(ParseWord());
      }
    } else {
      node.words.push_back(
          {.parts = {{.kind = Part::Kind::kVariable, .quoted = true, .text = "$@", .name = "@"}}});
    }
  }
  cursor_.SkipBlanks();
  cursor_.Take(";");
  SkipLines();
  node.children.push_back(ParseLoopBody());
  return node;
}

Node Parser::ParseLoopBody() {
  const bool braced = cursor_.TakeKeyword("{");
  if (!braced) ExpectKeyword("do");
  Node body = ParseList();
  ExpectKeyword(braced ? "}" : "done");
  return body;
}

Node Parser::ParseCase() {
  cursor_.SkipBlanks();
  Node node = Enclose(Node::Kind::kCase, ExpressionOf(ParseWord()));
  SkipLines();
  ExpectKeyword("in");
  for (SkipLines(); !error_ && !cursor_.TakeKeyword("esac"); SkipLines()) {
    cursor_.Take("(");
    do {
      cursor_.SkipBlanks();
      node.children.front().words.push_back(ParseWord());
      cursor_.SkipBlanks();
    } while (cursor_.Take("|"));
    Expect(")");
    node.children.push_back(ParseList());
    const bool ended = cursor_.Take(";;&") || cursor_.Take(";;") || cursor_.Take(";&");
    if (!ended && !cursor_.AtKeyword("esac")) Reject();
  }
  return node;
}

// Only the words matter, so the operators between them are passed over.
Node Parser::ParseTest() {
  Node node{.kind = Node::Kind::kExpression};
  int open = 0;
  while (!error_ && (open > 0 || !cursor_.TakeKeyword("]]"))) {
    const char next = cursor_.Peek();
    // Whether "#" begins a comment here depends on whether this is a regular expression.
    if (next == '\0' || next == '#' || open < 0) {
      Reject();
    } else if (!cursor_.AtWordEnd()) {
      node.words.push_back(ParseWord());
    } else {
      cursor_.Skip(1);
      if (next == '(') ++open;
      if (next == ')') --open;
      if (next == '\n') ReadHereDocuments();
    }
  }
  return node;
}

}  // namespace cordon::shell
