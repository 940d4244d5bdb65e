#include <algorithm>
#include <tuple>

#include "cordon/profile/shipped.h"
#include "manual/manual.h"

namespace cordon::cli::manual {

Result<Vocabulary> Describe(std::span<const Verb* const> verbs) {
  Vocabulary vocabulary;
  for (const Verb* verb : verbs) {
    std::vector<Parameter> declared;
    Arguments arguments(declared);
    std::ignore = verb->run(arguments, {});
    Command& command = vocabulary.commands.emplace_back(Command{verb});
    for (Parameter& parameter : declared) {
      (parameter.names.empty() ? command.operands : command.options)
          .push_back(std::move(parameter));
    }
    command.options.push_back({.names = {"-h", "--help"}, .help = "Print this command's help"});
  }
  std::ranges::stable_sort(vocabulary.commands, {},
                           [](const Command& command) { return command.verb->group; });
  for (const profile::Listing& listing : CORDON_TRY(profile::ListShipped())) {
    vocabulary.profiles.emplace_back(listing.name);
  }
  return vocabulary;
}

Offer OfferFor(const Parameter& parameter, const Vocabulary& vocabulary) {
  const std::string& kind = parameter.value_name;
  if (kind == "PROFILE") return {vocabulary.profiles, Offer::Files::kAll};
  if (kind == "RUN") return {{"last"}};
  if (kind == "DIR" || kind == "ROOT") return {.files = Offer::Files::kDirectories};
  if (kind == "FILE" || kind == "PATH") return {.files = Offer::Files::kAll};
  return {parameter.choices};
}

Offer OfferFor(const Command& command, const Vocabulary& vocabulary) {
  Offer all;
  for (const Parameter& operand : command.operands) {
    const Offer offer = OfferFor(operand, vocabulary);
    all.words.insert(all.words.end(), offer.words.begin(), offer.words.end());
    all.files = std::max(all.files, offer.files);
  }
  return all;
}

}  // namespace cordon::cli::manual
