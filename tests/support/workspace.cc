#include "support/workspace.h"

#include <algorithm>

#include "cordon/base/text.h"

namespace cordon::test {
namespace {

std::vector<Path> JournalsIn(const Path& state) {
  std::vector<Path> journals;
  std::error_code absent;
  for (const auto& run : std::filesystem::directory_iterator(state / "runs", absent)) {
    const Path journal = run.path() / "journal.jsonl";
    if (std::filesystem::exists(journal, absent)) journals.push_back(journal);
  }
  std::ranges::sort(journals);
  return journals;
}

}  // namespace

Workspace::Workspace()
    : environment{{"HOME", home},
                  {"PATH", "/usr/local/bin:/usr/bin:/bin"},
                  {"LANG", "C.UTF-8"},
                  {"CORDON_STATE_DIR", state}} {
  Put(home / ".gitconfig", "[user]\n\tname = Test\n\temail = test@example.com\n");
  Put(checkout / "README.md", "# Project\n");
  Put(checkout / "src/app.txt", "one\n");
  cwd = checkout;
  Sh("git init -q -b main --template= && git add -A && git commit -qm initial && "
     "git worktree add -q -b work ../work");
  cwd = worktree;
  if (Lookup(CurrentEnvironment(), "CORDON_TEST_BACKEND") == "landlock") {
    launch_options = {"-p", "container", "-p", "throwaway"};
  }
}

Workspace::~Workspace() {
  const char* collection = std::getenv("CORDON_TEST_JOURNALS");
  if (collection == nullptr) return;
  for (const Path& journal : JournalsIn(state)) {
    std::error_code ignored;
    const Path copy = Path(collection) / fmt::format("{}-{}.jsonl", scratch.path().filename(),
                                                     journal.parent_path().filename());
    std::filesystem::copy_file(journal, copy, ignored);
  }
}

Subprocess Workspace::CordonCommand(const Words& arguments) const {
  Subprocess command{.argv = {CordonProgram()}, .environment = environment, .directory = cwd};
  command.argv.insert(command.argv.end(), arguments.begin(), arguments.end());
  if (!arguments.empty() && (arguments.front() == "exec" || arguments.front() == "run")) {
    command.argv.insert(command.argv.begin() + 2, launch_options.begin(), launch_options.end());
  }
  command.argv.insert(command.argv.begin(), wrapper.begin(), wrapper.end());
  return command;
}

Finished Workspace::Cordon(const Words& arguments, std::string_view input) const {
  Subprocess command = CordonCommand(arguments);
  command.input = input;
  return Must(RunSubprocess(command));
}

Finished Workspace::Inside(const std::string& script, const Words& options) const {
  Words arguments = {"exec"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  arguments.insert(arguments.end(), {"--", "sh", "-c", script});
  return Cordon(arguments);
}

Finished Workspace::Outside(const std::string& script) const {
  return Must(
      RunSubprocess({.argv = {"sh", "-c", script}, .environment = environment, .directory = cwd}));
}

std::string Workspace::Sh(const std::string& script) const {
  const Finished finished = Outside(script);
  if (finished.exit_code != 0) throw std::runtime_error(script + " failed: " + finished.err);
  return std::string(Trim(finished.out));
}

std::string Workspace::SaveProfile(std::string_view toml) {
  const Path path = scratch / fmt::format("profile{}.toml", ++profiles_);
  Put(path, toml);
  return path;
}

Path Workspace::LastJournal() const {
  const std::vector<Path> journals = JournalsIn(state);
  if (journals.empty()) throw std::runtime_error("no run has a journal");
  return journals.back();
}

std::vector<Json> Workspace::Records(std::string_view type) const {
  const std::string text = Get(LastJournal());
  std::vector<std::string_view> lines = Split(text, '\n');
  lines.pop_back();  // empty, or still being written
  std::vector<Json> records;
  for (const std::string_view line : lines) {
    Json record = Json::parse(line);
    if (type.empty() || StringMember(record, "type") == type) records.push_back(std::move(record));
  }
  return records;
}

Json Workspace::RunEnded() const {
  const std::vector<Json> records = Records("run_ended");
  return records.empty() ? Json() : records.back();
}

}  // namespace cordon::test
