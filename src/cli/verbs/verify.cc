#include "cordon/journal/verify.h"

#include "cordon/base/text.h"
#include "cordon/journal/transfer.h"
#include "cordon/journal/tree.h"
#include "output.h"
#include "reading.h"
#include "verb.h"

namespace cordon::cli {
namespace {

// A run's name comes first, so that a file called "last" in a worktree cannot stand in for it.
Result<journal::Verification> VerifyNamed(const std::string& name,
                                          std::optional<journal::PublicKey> key,
                                          const Environment& environment) {
  const Result<FoundRun> found = LookUpRun(name, environment);
  if (found) return VerifyRun(*found, key);
  std::error_code unreadable;
  if (name.find('/') == std::string::npos && !std::filesystem::exists(name, unreadable)) {
    return Failure(found.error());
  }
  if (!key) {
    key = CORDON_TRY(OwnPublicKey(CORDON_TRY(journal::StateDirectory::Locate(environment))));
  }
  return journal::VerifyTree(name, key);
}

Result<int> RunVerify(Arguments& arguments, const Environment& environment) {
  std::string name;
  std::string key_file;
  bool json = false;
  arguments.Positional("RUN", name, "A run's id, the start of one, \"last\", or a journal file");
  arguments.Option("--key", "FILE", key_file,
                   "Trust this public key, from `cordon key`, instead of this machine's");
  arguments.Flag("--json", json, "The finding as JSON");
  CORDON_TRY(arguments.Parse());

  std::optional<journal::PublicKey> key;
  if (!key_file.empty()) key = CORDON_TRY(journal::ReadPublicKey(key_file));
  const journal::Verification found = CORDON_TRY(VerifyNamed(name, key, environment));
  json ? PrintJsonLine(ToJson(found)) : PrintLine(Printable(found.message));
  if (found.integrity == journal::Integrity::kInProgress) return 3;
  return found.integrity == journal::Integrity::kFailed ? 1 : 0;
}

}  // namespace

extern const Verb kVerifyVerb{"verify", Group::kCheck, "Check a journal's chain and signature",
                              RunVerify};

}  // namespace cordon::cli
