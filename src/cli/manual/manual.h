#pragma once

#include <span>
#include <string>
#include <vector>

#include "verb.h"

// The man page and shell completions, made from what the verbs declare so that they cannot drift.
namespace cordon::cli::manual {

struct Command {
  const Verb* verb = nullptr;
  std::vector<Parameter> options;
  std::vector<Parameter> operands;
};

struct Vocabulary {
  std::vector<Command> commands;
  std::vector<std::string> profiles;  // the shipped ones
};
Result<Vocabulary> Describe(std::span<const Verb* const> verbs);

// What a shell may offer for a value.
struct Offer {
  enum class Files { kNone, kDirectories, kAll };

  std::vector<std::string> words;
  Files files = Files::kNone;
};
Offer OfferFor(const Parameter& parameter, const Vocabulary& vocabulary);
// For any operand of the command's.
Offer OfferFor(const Command& command, const Vocabulary& vocabulary);

std::string ManPage(const Vocabulary& vocabulary);
std::string BashCompletion(const Vocabulary& vocabulary);
std::string ZshCompletion(const Vocabulary& vocabulary);
std::string FishCompletion(const Vocabulary& vocabulary);

}  // namespace cordon::cli::manual
