#include "cordon/harness/launch.h"

#include <algorithm>
#include <chrono>

#include <fmt/format.h>

#include "cordon/base/text.h"
#include "cordon/harness/program.h"
#include "cordon/profile/terminal.h"
#include "extra_arguments.h"
#include "instructions.h"
#include "masks.h"
#include "placeholders.h"
#include "recipe.h"

namespace cordon::harness {
namespace {

// The kernel's MAX_ARG_STRLEN, less the terminator.
constexpr std::size_t kMaxArgumentBytes = (std::size_t{128} << 10) - 1;
// A JavaScript timer that is set for any longer fires at once.
constexpr Duration kLongestTimer{(1U << 31) - 1};

Json LaunchValues(const profile::Harness& harness, const LaunchRequest& request) {
  std::vector<std::string> directories;
  for (const Path& directory : DirectoriesToCwd(request)) {
    directories.push_back(request.worktree / directory);
  }
  Json values = {
      {"prompt", request.prompt},
      {"prompt_json", Dump(request.prompt)},
      {"worktree", request.worktree.native()},
      {"cwd", request.cwd.native()},
      {"directories", ShellJoin(directories)},
      {"home", request.home.native()},
      {"fixed", request.hook.parent_path().native()},
      {"hook", request.hook.native()},
      {"dialect", harness.name},
      {"hook_command", ShellJoin(std::vector{request.hook.native(), harness.name})},
      {"hook_seconds", std::chrono::ceil<std::chrono::seconds>(request.hook_timeout).count()},
      {"hook_milliseconds", std::min(request.hook_timeout, kLongestTimer).count()},
      {"gateway", request.gateway_url},
      {"key", request.placeholder_key}};
  if (!request.session.empty()) values["session"] = request.session;
  if (!harness.model.empty()) values["model"] = harness.model;
  return values;
}

Status AddMode(const profile::Harness& harness, const Json& values, RecipeMixer& mixer) {
  if (harness.terminal && harness.permissions == profile::Permissions::kNative) {
    return Fail(R"(on a terminal, a prompt that nobody answers waits for ever: run {} headless, )"
                R"(or set `permissions` to "auto-accept" or "bypass")",
                harness.name);
  }
  if (const auto mode = harness.modes.find(harness.permissions); mode != harness.modes.end()) {
    return mixer.Add(mode->second, values);
  }
  // A harness with no gate of its own needs no flag to bypass it.
  if (harness.modes.empty() && harness.permissions == profile::Permissions::kBypass) return {};
  std::vector<std::string> offered;
  offered.reserve(harness.modes.size());
  for (const auto& [mode, recipe] : harness.modes) offered.emplace_back(Name(mode));
  return Fail(R"({} has no "{}" permission mode: set `permissions` to "{}")", harness.name,
              Name(harness.permissions), offered.empty() ? "bypass" : Join(offered, R"(" or ")"));
}

Status AddMcpServers(const profile::Harness& harness, Json values, RecipeMixer& mixer) {
  for (const auto& [name, server] : harness.mcp_servers) {
    const bool remote = server.command.empty();
    const auto& recipe = remote ? harness.with_mcp_url : harness.with_mcp_command;
    if (!recipe) {
      return Fail("{} takes no MCP server with a `{}`: remove [harness.mcp_servers.{}]",
                  harness.name, remote ? "url" : "command", name);
    }
    Json argv = server.args;
    argv.insert(argv.begin(), server.command);
    values.update({{"name", name},
                   {"command", server.command},
                   {"args", server.args},
                   {"argv", std::move(argv)},
                   {"env", server.env},
                   {"url", server.url}});
    CORDON_TRY(mixer.Add(*recipe, values));
  }
  return {};
}

Result<Launch> MixRecipes(const profile::Harness& harness, const LaunchRequest& request) {
  const Json values = LaunchValues(harness, request);
  RecipeMixer mixer(request.home);
  CORDON_TRY(mixer.Add(harness.always, values));
  if (!harness.terminal) CORDON_TRY(mixer.Add(harness.headless, values));
  CORDON_TRY(AddMode(harness, values, mixer));
  if (harness.with_model && !harness.model.empty()) {
    CORDON_TRY(mixer.Add(*harness.with_model, values));
  }
  CORDON_TRY(AddMcpServers(harness, values, mixer));
  if (!request.session.empty()) {
    if (!harness.with_resume) return Fail("{} cannot resume a conversation", harness.name);
    CORDON_TRY(mixer.Add(*harness.with_resume, values));
  }
  Launch launch = std::move(mixer).Finish();
  std::ranges::copy(request.extra_arguments, std::back_inserter(launch.argv));
  if (!harness.terminal) {
    launch.input = CORDON_TRY(FillText(harness.input, values));
    return launch;
  }
  for (const std::string& argument : harness.terminal->arguments) {
    launch.argv.push_back(CORDON_TRY(FillText(argument, values)));
  }
  return launch;
}

}  // namespace

Result<Launch> PlanLaunch(const profile::Profile& profile, const LaunchRequest& request) {
  const profile::Harness& harness = profile.harness;
  if (harness.name.empty() || harness.program.empty()) {
    return Fail(
        "the profile names no harness: add one, as in `-p claude`, or give its [harness] a `name` "
        "and a `program`");
  }
  if (Trim(request.prompt).empty()) return Fail("the prompt is empty");
  CORDON_TRY(CheckExtraArguments(harness, request.extra_arguments));

  Launch launch = CORDON_TRY(MixRecipes(harness, request));
  for (const std::string& argument : launch.argv) {
    if (argument.size() <= kMaxArgumentBytes && argument.find('\0') == std::string::npos) continue;
    return Fail(
        "{} takes its prompt as an argument, which must be under 128 KiB with no NUL: "
        "put the text in a file and name that in the prompt",
        harness.name);
  }
  Program program = CORDON_TRY(FindProgram(profile, request));
  launch.argv.insert(launch.argv.begin(), program.path);
  launch.version = std::move(program.version);
  if (!harness.directory_variable.empty()) {
    launch.environment[harness.directory_variable] = InHome(harness.directory, request.home);
  }
  launch.masked = CORDON_TRY(FindMasked(harness, request));
  CORDON_TRY(AddInstructions(profile, request, launch));
  return launch;
}

}  // namespace cordon::harness
