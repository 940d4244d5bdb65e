// Decides a shell command under Cordon's default rules, and keeps a signed record of the decision,
// which `cordon log` and `cordon verify` can read.
//
//   gate ROOT COMMAND

#include <cordon/base/text.h>
#include <cordon/journal/writer.h>
#include <cordon/paths/normalize.h>
#include <cordon/policy/policy.h>

#include <iostream>
#include <string>

namespace {

namespace journal = cordon::journal;
namespace paths = cordon::paths;
namespace policy = cordon::policy;

cordon::Result<policy::Opinion> Gate(const std::string& directory, const std::string& command) {
  const cordon::Environment environment = cordon::CurrentEnvironment();
  const auto profile = CORDON_TRY(cordon::profile::Load({.names = {"exec"}}, environment));

  // Links are resolved in the real file system, and no sandbox stands behind the verdict.
  const cordon::Fd top = CORDON_TRY(cordon::Open("/", O_PATH | O_DIRECTORY));
  const paths::DirectoryView view(top.get());
  const std::string root = CORDON_TRY(paths::NormalizeRoot(directory, {.view = &view}));
  const policy::Scope scope{
      .root = root, .home = std::string(cordon::Lookup(environment, "HOME")), .contained = false};

  const auto rules = CORDON_TRY(policy::Policy::Compile(profile, scope));
  const policy::Event event = policy::Examine({.tool = "shell",
                                               .action = cordon::Action::kShell,
                                               .input = {{"command", command}},
                                               .command_lines = {command}},
                                              scope, &view);
  const policy::Decision decision = rules.Decide(event, policy::State::object());

  const auto state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  auto writer = CORDON_TRY(journal::Writer::Create(state.NameRun()));
  const journal::RunStarted started{.verb = "guard", .profile = &profile, .scope = scope};
  const journal::Decided decided{.event = event,
                                 .decision = decision,
                                 .allowed = decision.deciding.verdict == cordon::Verdict::kAllow};
  CORDON_TRY(writer.Append(ToRecord(started)));
  CORDON_TRY(writer.Append(ToRecord(decided)));
  CORDON_TRY(writer.Seal({.outcome = journal::Outcome::kCompleted}, state));
  return decision.deciding;
}

}  // namespace

int main(int count, char** words) {
  const auto opinion = count == 3 ? Gate(words[1], words[2]) : cordon::Fail("gate ROOT COMMAND");
  if (!opinion) {
    std::cerr << cordon::Printable(opinion.error().message) << '\n';
    return 2;
  }
  std::cout << cordon::Name(opinion->verdict) << ": " << cordon::Printable(opinion->reason) << '\n';
  return opinion->verdict == cordon::Verdict::kAllow ? 0 : 1;
}
