#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "budget.h"
#include "cursor.h"
#include "syntax.h"

namespace cordon::shell {

// Bash's grammar, by recursive descent. An error moves the cursor to the end, so every rule winds
// down without checking for one.
class Parser {
 public:
  Parser(std::string_view script, Budget& budget) : cursor_(script), budget_(budget) {}

  // Statements come one at a time, since bash runs those before an error. Nothing at the end of the
  // script, or at an error.
  std::optional<Node> NextStatement();

  // The text at which parsing failed.
  const std::optional<std::string_view>& error() const { return error_; }

 private:
  struct HereDocument {
    std::string delimiter;
    bool expands = false;
    bool strips_tabs = false;
    std::shared_ptr<Word> text;
  };

  // The innermost $(...) around the cursor.
  struct Substitution {
    bool open = false;
    bool has_here_document = false;
    bool may_be_misread = false;
  };

  // parse_commands.cc
  void Reject();
  void Expect(std::string_view token);
  void ExpectKeyword(std::string_view word);
  void SkipLines();
  bool AtListEnd();
  Node ParseList();
  Node ParseStatement();
  Node ParseAndOr();
  Node ParsePipeline();
  bool TakePipelinePrefixes();
  Node ParseCommand();
  Node ParseSimple();
  Node ParseFunction(const Word& name);
  Node ParseCoprocess();

  // parse_compounds.cc
  std::optional<Node> ParseCompound();
  Node ParseIf();
  Node ParseWhile(bool until);
  Node ParseFor();
  Node ParseLoopBody();
  Node ParseCase();
  Node ParseTest();

  // parse_redirects.cc
  bool TakeRedirect(std::vector<Redirect>& redirects);
  std::string_view TakeDescriptor();
  void AwaitHereDocument(const Redirect& redirect, bool strips_tabs);
  void ReadHereDocuments();
  std::string ReadHereText(const HereDocument& document);

  // parse_words.cc
  enum class Position { kArgument, kBeforeProgram };
  Word ParseWord(Position position = Position::kArgument);
  void TakeAssignedName(Word& word, Position position);
  void TakeArray(Word& word);
  bool TakeSpecial(Word& word);
  std::string_view TakeSingleQuoted();
  void TakeExpandingText(Word& word, char closer);
  void ParseExpandingText(std::string_view text, Word& word);

  // parse_expansions.cc
  void TakeDollar(Word& word, bool quoted);
  void TakeAnsiC(Word& word);
  Part TakeBraced();
  Part TakeBackquoted(bool in_double_quotes);
  Part TakeSubstitution(Part::Kind kind);
  std::optional<Part> TakeArithmetic();
  Part TakeEnclosed(Part::Kind kind, char opener, char closer);

  Cursor cursor_;
  Budget& budget_;
  std::vector<HereDocument> awaited_;
  Substitution substitution_;
  std::optional<std::string_view> error_;
};

// A node of `kind` with one child.
Node Enclose(Node::Kind kind, Node child);

// A node that expands `word` and runs nothing.
Node ExpressionOf(Word word);

}  // namespace cordon::shell
