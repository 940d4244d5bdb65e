#pragma once

#include <string>

#include "support/dice.h"

namespace cordon::shell {

// Makes scripts that run only the programs pa, pb and pc and a few wrappers, and that write only
// below their directory. They mention the program px, and never run it.
class Generator {
 public:
  enum class Range {
    // Syntax alone, with programs' names in plain letters: what another parser can be asked about.
    kSyntax,
    // Also variables, functions, wrappers and nested shells. With no slash, cd or while, no damage
    // to such a script can make it write elsewhere or run for ever.
    kMeaning,
    // Also changes of directory, and loops with conditions.
    kEverything,
  };

  explicit Generator(Range range) : range_(range) {}

  std::string Script() { return List(3); }
  // With a few tokens put in or characters taken out, at random.
  std::string Damage(std::string script);

 private:
  std::string List(int depth);
  std::string Statement(int depth);
  std::string Syntax(int depth);
  std::string Meaning(int depth);
  std::string Simple(int depth);
  std::string Argument(int depth);
  std::string Disguised(const std::string& word);
  // Each "@L" in the form becomes a list, "@S" a simple command, "@A" an argument, "@Q" a quoted
  // list, "@B" a simple command fit for backquotes, and "@N" a number that is the form's own.
  std::string Fill(const std::string& form, int depth);

  test::Dice dice_;
  Range range_;
  int forms_ = 0;
};

}  // namespace cordon::shell
