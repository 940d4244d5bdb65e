#include <unistd.h>

#include "cordon/journal/transfer.h"
#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<std::vector<journal::Run>> ImportSource(const journal::StateDirectory& state,
                                               const Path& source, const journal::PublicKey& key) {
  if (source == "-") return journal::Import(state, STDIN_FILENO, key);
  std::error_code absent;
  if (std::filesystem::is_directory(source, absent)) return journal::ImportFrom(state, source, key);
  const Fd file = CORDON_TRY(Open(source, O_RDONLY));
  return journal::Import(state, file.get(), key);
}

Result<int> RunImport(Arguments& arguments, const Environment& environment) {
  std::string source;
  std::string key_file;
  arguments.Positional("FILE", source, "What `cordon export` wrote: a file, a directory, or -");
  arguments.Option("--key", "FILE", key_file, "The other machine's public key, from `cordon key`",
                   Need::kRequired);
  CORDON_TRY(arguments.Parse());

  const auto state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  const journal::PublicKey key = CORDON_TRY(journal::ReadPublicKey(key_file));
  for (const journal::Run& run : CORDON_TRY(ImportSource(state, source, key))) PrintLine(run.id);
  return 0;
}

}  // namespace

extern const Verb kImportVerb{"import", Group::kRead,
                              "Add runs from another machine, to read them here", RunImport};

}  // namespace cordon::cli
