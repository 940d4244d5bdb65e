#include "cordon/harness/program.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "cordon/base/json_members.h"
#include "cordon/base/links.h"
#include "cordon/base/subprocess.h"
#include "cordon/base/text.h"
#include "cordon/base/untrusted.h"
#include "recipe.h"

namespace cordon::harness {
namespace {

constexpr std::size_t kMaxManifestBytes = std::size_t{1} << 20;

std::string InstallAdvice(const profile::Harness& harness) {
  if (harness.version.package.empty()) return "install it";
  return fmt::format("install it with `npm install -g {}`", harness.version.package);
}

// The first run of digits and dots with a dot in it, as in "codex-cli 0.177.4".
std::string_view FirstVersionIn(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_of("0123456789"), text.size()));
    std::string_view run = text.substr(0, text.find_first_not_of("0123456789."));
    text.remove_prefix(run.size());
    if (run.ends_with('.')) run.remove_suffix(1);
    if (run.empty() || run.find('.') != std::string_view::npos) return run;
  }
}

// Installers leave the version in an npm manifest, or name the program's file after it.
std::string InstalledVersion(const Path& file, std::string_view package) {
  if (const std::string name = file.filename(); FirstVersionIn(name) == name) return name;
  if (package.empty()) return "";
  for (Path above = file.parent_path(); above.has_relative_path(); above = above.parent_path()) {
    const Result<Json> manifest =
        ReadFile(above / "package.json", kMaxManifestBytes).and_then([](const std::string& text) {
          return ParseJson(text);
        });
    if (manifest && StringMember(*manifest, "name") == package) {
      return TextOf(*manifest, "version");
    }
  }
  return "";
}

// The program runs uncontained here, so it is given no key and nothing of a worker's.
Result<std::string> AskVersion(const Path& program, const profile::Harness& harness,
                               const LaunchRequest& request) {
  Subprocess command{.argv = harness.version.arguments,
                     .environment = TrustedEnvironment(
                         {{"PATH", std::string(Lookup(request.host_environment, "PATH"))},
                          {"HOME", std::string(Lookup(request.host_environment, "HOME"))}},
                         request.untrusted),
                     .directory = "/",
                     .patience = std::chrono::minutes(1)};
  command.argv.insert(command.argv.begin(), program);
  return std::string(FirstVersionIn(CORDON_TRY(RunSubprocess(command)).out));
}

Result<Path> Locate(const profile::Profile& profile, const LaunchRequest& request) {
  const profile::Harness& harness = profile.harness;
  if (harness.program.find('/') == std::string::npos) {
    // A repository's own program of that name would run with no hook.
    const Environment& host = request.host_environment;
    const auto writable = UntrustedPlaces(request.worktree, {}, profile.filesystem.write, host);
    for (const std::string_view entry : Split(Lookup(host, "PATH"), ':')) {
      const auto found = FindOnPath(harness.program, {{"PATH", std::string(entry)}});
      if (found && !IsUntrusted(*found, writable)) return *found;
    }
    return Failure(Error{
        fmt::format("`{}` is not on PATH: {}", harness.program, InstallAdvice(harness)), ENOENT});
  }
  Path path = request.worktree / InHome(harness.program, Lookup(request.host_environment, "HOME"));
  if (::access(path.c_str(), X_OK) != 0) return FailErrno("cannot run the harness {}", path);
  return path;
}

}  // namespace

Result<Program> FindProgram(const profile::Profile& profile, const LaunchRequest& request) {
  const profile::Harness& harness = profile.harness;
  Program program{.path = CORDON_TRY(Locate(profile, request))};
  const profile::HarnessVersion& wanted = harness.version;
  program.version = InstalledVersion(CORDON_TRY(Canonical(program.path)), wanted.package);
  if (program.version.empty() && !wanted.arguments.empty() &&
      !IsUntrusted(program.path, request.untrusted)) {
    program.version = CORDON_TRY(AskVersion(program.path, harness, request));
  }

  if (wanted.minimum.empty()) return program;
  if (program.version.empty()) {
    return Fail("cannot tell the version of {}, which must be {} or newer: {}", program.path,
                wanted.minimum, InstallAdvice(harness));
  }
  if (::strverscmp(program.version.c_str(), wanted.minimum.c_str()) < 0) {
    return Fail("{} {} is too old for its hooks to be relied on; {} or newer is needed: {}",
                harness.name, program.version, wanted.minimum, InstallAdvice(harness));
  }
  return program;
}

}  // namespace cordon::harness
