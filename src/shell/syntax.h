#pragma once

#include <memory>
#include <string_view>
#include <vector>

// The syntax tree. Its text is viewed in the line, or in the Budget.
namespace cordon::shell {

struct Node;

struct Part {
  enum class Kind {
    kText,
    kVariable,    // $name, ${name}, $1, $@
    kOutput,      // $(...), `...`
    kPipe,        // <(...), >(...)
    kArithmetic,  // $((...)), $[...], a subscript
    kComputed,    // any other ${...}, an array, an extended pattern
  };

  Kind kind = Kind::kText;
  bool quoted = false;
  // For kText, without its quotes; otherwise as written.
  std::string_view text;
  // The variable that kVariable reads, or that kComputed may assign.
  std::string_view name;
  // The script of kOutput and kPipe, or an expression that holds the expansions within the others.
  std::shared_ptr<const Node> inner;
  // Bash 5.2 prints a substitution's script and reads that back, and loses a ";" that follows a
  // here-document on the way, so that two commands become one.
  bool may_be_misread = false;
};

struct Word {
  std::vector<Part> parts;
  // It has the form name=value.
  bool assigns = false;
};

struct Redirect {
  enum class Kind { kRead, kWrite, kReadWrite, kDuplicateInput, kDuplicateOutput, kText };

  Kind kind = Kind::kRead;
  // A number, a variable's name for {name}>, or empty.
  std::string_view descriptor;
  // Shared with the parser, which meets a here-document's text only at the end of the line.
  std::shared_ptr<Word> word;
};

struct Node {
  enum class Kind {
    kSimple,      // words
    kExpression,  // words, which are expanded and not run: [[ ]], (( )), the patterns of a case
    kSequence,    // children
    kAndOr,       // children, each after the first with its `condition`
    kPipeline,    // children
    kSubshell,    // children: one. Also what runs in the background.
    kIf,          // children: condition, branch, condition, branch... and perhaps a last branch
    kWhile,       // children: condition, body
    kFor,         // name, words; children: body
    kCase,        // children: the subject and patterns, then the branches
    kFunction,    // name, body
  };
  enum class Condition { kAlways, kOnSuccess, kOnFailure };

  Kind kind = Kind::kSimple;
  Condition condition = Condition::kAlways;
  bool negated = false;
  std::string_view name;
  std::vector<Word> words;
  std::vector<Redirect> redirects;
  std::vector<Node> children;
  // Shared because a function outlives the statement that defines it.
  std::shared_ptr<const Node> body;
};

}  // namespace cordon::shell
