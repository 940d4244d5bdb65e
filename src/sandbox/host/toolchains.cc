#include "host/toolchains.h"

#include <algorithm>
#include <optional>

#include "cordon/base/text.h"
#include "host/layouts.h"
#include "host/shebang.h"

namespace cordon::sandbox::host {
namespace {

// An interpreter may be a script in turn, as a version manager's shims are.
constexpr int kMaxInterpreters = 5;
constexpr std::size_t kMaxMiseSettings = 1 << 20;

// These hold thousands of programs, too many to examine at every launch.
bool IsDistributionDirectory(const Path& directory) {
  constexpr auto kDirectories = Names("/usr/bin", "/usr/sbin", "/bin", "/sbin", "/nix/store/*");
  return MatchesAny(kDirectories, directory.native());
}

// The outermost, since a package's dependencies may have been hoisted that far.
std::optional<Path> EnclosingNodeModules(const Path& directory) {
  constexpr std::string_view kName = "/node_modules/";
  const std::string text = directory.native() + "/";
  const std::size_t at = text.find(kName);
  if (at == std::string::npos) return std::nullopt;
  return text.substr(0, at + kName.size() - 1);
}

}  // namespace

void Toolchains::ShowSearchPath() {
  for (const std::string_view entry : Split(Lookup(environment_, "PATH"), ':')) {
    if (entry.starts_with('/')) ShowProgramDirectory(visibility_.Resolve(entry));
  }
  for (const std::string_view variable : kInstallationVariables) {
    const Path root = Lookup(environment_, variable);
    if (root.is_absolute()) ShowProgramDirectory(visibility_.Resolve(root / "bin"));
  }
  for (const std::string_view entry : Split(Lookup(environment_, "LD_LIBRARY_PATH"), ':')) {
    const Path directory = Tidy(entry);
    if (directory.is_absolute() && directory.filename().native().starts_with("lib")) {
      visibility_.Show(directory);
    }
  }
}

Status Toolchains::ShowCommand(const std::string& name, const Path& cwd) {
  std::string next = name;
  for (int depth = 0; depth <= kMaxInterpreters && !next.empty(); ++depth) {
    const bool is_path = next.find('/') != std::string::npos;
    const std::optional<Path> found = is_path ? cwd / next : FindOnPath(next, environment_);
    if (!found) break;
    const Resolved program = visibility_.Resolve(*found);
    if (!program.is_program()) break;
    ShowProgram(program);
    ShowCompanions(found->filename().native());

    const Sight sight = visibility_.At(program.path);
    if (sight == Sight::kNothing || sight == Sight::kHidden) {
      return Fail(
          "{} is {}, which the worker cannot see; to show it, name its installation's directory in "
          "the profile: [filesystem] read = [\"...\"]",
          next, program.path);
    }
    // The first line of a file that a worker can write must not widen what the next one sees.
    next = sight == Sight::kReadOnly ? InterpreterOf(program.path) : "";
  }
  return {};
}

void Toolchains::ShowProgramDirectory(const Resolved& directory) {
  if (!directory.is_directory() || !visibility_.Show(directory)) return;
  if (visibility_.At(directory.path) != Sight::kReadOnly) return;
  if (!seen_directories_.insert(directory.path.native()).second) return;
  ShowSurroundings(directory.path);
  if (directory.path == "/usr/bin") ExamineDistribution(directory.path);
  if (IsDistributionDirectory(directory.path)) return;
  for (const DirectoryEntry& entry : List(directory.path)) ExamineProgram(directory.path, entry);
}

void Toolchains::ExamineDistribution(const Path& directory) {
  for (const Companion& companion : kCompanions) {
    if (visibility_.Resolve(directory / companion.program).exists()) {
      ShowCompanions(companion.program);
    }
  }
  for (const std::string_view name : kOftenRedirected) {
    const Resolved program = visibility_.Resolve(directory / name);
    if (!visibility_.IsBound(program.path)) ShowProgram(program);
  }
}

void Toolchains::ExamineProgram(const Path& directory, const DirectoryEntry& entry) {
  ShowCompanions(entry.name);
  if (entry.type == FileType::kOther || MatchesAny(kLooseSecrets, entry.name)) {
    visibility_.Withhold((directory / entry.name).native());
  } else if (entry.type == FileType::kLink) {
    std::error_code gone;
    const Path destination = std::filesystem::read_symlink(directory / entry.name, gone);
    // Most links stay within their installation, and this much shows it without a walk.
    if (!destination.has_parent_path() || visibility_.IsBound(Tidy(directory / destination))) {
      return;
    }
    ShowProgram(visibility_.Resolve(directory / entry.name));
  }
}

void Toolchains::ShowProgram(const Resolved& program) {
  if (!program.is_program() || !visibility_.Show(program)) return;
  if (visibility_.At(program.path) != Sight::kReadOnly) return;
  ShowSurroundings(program.path.parent_path());
  // A virtual environment is known only by the place of the link to its interpreter.
  for (const Link& link : program.links) {
    const Path directory = link.path.parent_path();
    if (directory.filename() != "bin") continue;
    if (visibility_.Resolve(directory.parent_path() / "pyvenv.cfg").exists()) {
      ShowSurroundings(directory);
    }
  }
}

void Toolchains::ShowSurroundings(const Path& directory) {
  if (const std::optional<Path> modules = EnclosingNodeModules(directory)) {
    visibility_.Show(*modules);
  } else if (MatchesAny(kProgramDirectories, directory.filename())) {
    ShowInstallation(directory.parent_path());
  } else if (directory.parent_path().filename() == "versions") {
    ShowProgramDirectory(visibility_.Resolve(directory));  // a program that updates itself
  } else {
    ShowInstallation(directory);
  }
}

void Toolchains::ShowInstallation(const Path& root) {
  if (!seen_installations_.insert(root.native()).second) return;
  if (root.filename() == ".local" ||
      root == visibility_.Resolve(visibility_.landmarks().personal / ".local").path) {
    ShowPart(root, "lib");
    return;
  }
  if (visibility_.IsMixed(root)) return;

  for (const DirectoryEntry& entry : List(root)) {
    if (MatchesAny(kInstallationParts, entry.name)) ShowPart(root, entry.name);
    for (const Layout& layout : kLayouts) {
      if (MatchesAny({&layout.marker, 1}, entry.name)) {
        ShowParts(root, layout.parts, layout.managed);
      }
    }
    if (entry.name == "pyvenv.cfg") ShowProgram(visibility_.Resolve(root / "bin/python"));
  }
  WithholdSecrets(root);
}

// A part that is a link to somewhere else shows nothing new.
void Toolchains::ShowPart(const Path& root, std::string_view name) {
  const Resolved part = visibility_.Resolve(root / name);
  if (IsWithin(part.path, visibility_.Resolve(root).path) || visibility_.IsBound(part.path)) {
    visibility_.Show(part);
  }
}

void Toolchains::ShowParts(const Path& root, std::string_view parts, std::string_view managed) {
  for (const std::string_view part : Split(parts, ' ')) ShowPart(root, part);
  if (managed.empty()) return;
  for (const std::string_view pattern : Split(managed, ' ')) {
    for (const Path& installation : Expand(root, pattern)) {
      WithholdSecrets(visibility_.Resolve(installation).path);
    }
  }
}

void Toolchains::WithholdSecrets(const Path& root) {
  for (const std::string_view secret : kInstallationSecrets) {
    visibility_.Withhold(root.native() + "/" + std::string(secret));
  }
}

void Toolchains::ShowCompanions(std::string_view program) {
  for (const Companion& companion : kCompanions) {
    if (companion.program != program) continue;
    Path root = Lookup(environment_, companion.variable);
    if (!root.is_absolute()) root = visibility_.landmarks().personal / companion.directory;
    ShowParts(root, companion.parts, companion.managed);
  }
  if (program == "mise") CopyMiseVersions();
}

// The file that chooses mise's default versions also sets variables, often to secrets.
void Toolchains::CopyMiseVersions() {
  const Path path = ".config/mise/config.toml";
  const Result<std::string> settings =
      ReadFile(visibility_.landmarks().personal / path, kMaxMiseSettings);
  if (!settings) return;
  std::string versions;
  bool in_tools = false;
  for (const std::string_view line : Split(*settings, '\n')) {
    if (Trim(line).starts_with('[')) in_tools = Trim(line).starts_with("[tools");
    if (in_tools) versions.append(line).append("\n");
  }
  visibility_.Generate(visibility_.landmarks().worker_home / path, std::move(versions));
}

}  // namespace cordon::sandbox::host
