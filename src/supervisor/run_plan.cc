#include "cordon/supervisor/run_plan.h"

#include <utility>

#include "cordon/base/links.h"
#include "cordon/base/untrusted.h"
#include "cordon/net/engines.h"
#include "cordon/supervisor/hook_client.h"
#include "profile_files.h"
#include "resume.h"
#include "secrets.h"
#include "staging.h"

namespace cordon::supervisor {
namespace {

constexpr Duration kDefaultRunTime = std::chrono::hours(4);
// Beyond the wait for a person, for engines and the disk. The hook client gives up on a silent
// supervisor by itself, so the harness's timeout only has to come last.
constexpr Duration kHookTimeoutMargin = std::chrono::hours(1);

Path HookPath(const Path& staging) {
  return staging.empty() ? Path(kHookProgram) : staging / Path(kHookProgram).filename();
}

Result<std::optional<harness::Launch>> PlanHarness(
    const RunRequest& request, const profile::Profile& profile, const Path& worktree,
    const std::vector<Path>& untrusted, const std::string& placeholder_key, const Path& staging,
    const std::optional<Resumption>& resumed) {
  const auto* task = std::get_if<HarnessTask>(&request.task);
  if (task == nullptr) return std::nullopt;
  harness::Launch launch = CORDON_TRY(harness::PlanLaunch(
      profile, {.prompt = task->prompt,
                .extra_arguments = task->extra_arguments,
                .host_environment = request.environment,
                .untrusted = untrusted,
                .worktree = worktree,
                .cwd = request.directory,
                .home = sandbox::WorkerHome(staging),
                .hook = HookPath(staging),
                .hook_timeout = profile.ask.timeout + kHookTimeoutMargin,
                .gateway_url = fmt::format("http://127.0.0.1:{}", net::kGatewayPort),
                .placeholder_key = placeholder_key,
                .session = resumed ? resumed->session : ""}));
  // First, since of two files at one path the later is the one that counts.
  if (resumed) {
    launch.files.insert(launch.files.begin(), resumed->files.begin(), resumed->files.end());
  }
  return launch;
}

// To git and to the sandbox, what is masked from the harness is hidden like anything else.
profile::Profile WithMasks(profile::Profile profile, const std::vector<Path>& masked,
                           const Path& root) {
  for (const Path& path : masked) profile.filesystem.hide.push_back(root / path);
  return profile;
}

void SetAll(Environment& environment, const Environment& values) {
  for (const auto& [name, value] : values) environment[name] = value;
}

void AddView(sandbox::Plan& plan, const worktree::View& view) {
  plan.mounts.insert(plan.mounts.end(), view.mounts.begin(), view.mounts.end());
  SetAll(plan.environment, view.environment);
}

void AddEgress(sandbox::Plan& plan, const net::EgressPlan& egress) {
  plan.listeners.insert(plan.listeners.end(), egress.listeners.begin(), egress.listeners.end());
  plan.mounts.insert(plan.mounts.end(), egress.mounts.begin(), egress.mounts.end());
  plan.remote_addresses = egress.remote_addresses;
  // What the profile's [env] says stands.
  plan.environment.insert(egress.environment.begin(), egress.environment.end());
}

void AddLaunch(sandbox::Plan& plan, const harness::Launch& launch) {
  for (const harness::GeneratedFile& file : launch.files) {
    const auto access = file.writable ? sandbox::Access::kWritable : sandbox::Access::kReadOnly;
    plan.mounts.push_back({file.path, sandbox::Generated{file.content, access}});
  }
  for (const harness::GeneratedLink& link : launch.links) {
    plan.mounts.push_back({link.path, sandbox::Symlink{link.destination}});
  }
  for (const harness::SharedPath& shared : launch.shared) {
    plan.mounts.push_back({shared.target, sandbox::Bind{shared.source}});
  }
  SetAll(plan.environment, launch.environment);
}

// The one credential that a worker is ever given.
Status AddKeyInside(sandbox::Plan& plan, const profile::Harness& harness, const Environment& host) {
  if (harness.key_inside.empty()) return {};
  const std::string_view key = Lookup(host, harness.key_inside);
  if (key.empty()) return Fail("{} needs a key: set {}", harness.name, harness.key_inside);
  plan.environment[harness.key_inside] = key;
  return {};
}

Status AddHook(sandbox::Plan& plan, const journal::Run& run) {
  std::string program = CORDON_TRY(HookProgram(kHookSocket));
  plan.mounts.push_back(
      {HookPath(plan.staging), sandbox::Generated{.content = std::move(program), .mode = 0555}});
  plan.listeners.push_back({std::string(kHookListener), sandbox::UnixListener{kHookSocket}});
  plan.environment["CORDON_HOOK"] = HookPath(plan.staging);
  plan.environment["CORDON_RUN"] = run.id;
  return {};
}

// Adds to the view of the host what each other part of the plan needs inside.
Status CompleteSandbox(RunPlan& plan) {
  sandbox::Plan& box = plan.sandbox;
  AddView(box, plan.view);
  AddEgress(box, plan.egress);
  // A harness is pointed at the gateway by its own recipe, which knows what it reads.
  if (plan.launch) {
    AddLaunch(box, *plan.launch);
  } else {
    SetAll(box.environment, plan.gateway.environment);
  }
  if (plan.gateway.enabled()) {
    box.listeners.push_back(
        {std::string(kGatewayListener), sandbox::LoopbackListener{net::kGatewayPort}});
  }
  CORDON_TRY(AddHook(box, plan.run));
  sandbox::DropLinksInTheWay(box);
  return {};
}

Status KeepSecretsOut(RunPlan& plan) {
  const Environment& environment = plan.request.environment;
  plan.secrets = SecretsOf(plan.profile, environment);
  for (const auto* more : {&plan.gateway.secrets, &plan.egress.secrets}) {
    plan.secrets.insert(plan.secrets.end(), more->begin(), more->end());
  }
  CORDON_TRY(RefuseSecretsIn(plan.sandbox.environment, plan.secrets));
  return plan.launch ? AddKeyInside(plan.sandbox, plan.profile.harness, environment) : Status();
}

}  // namespace

Result<profile::Profile> LoadProfile(const RunRequest& request) {
  profile::Profile profile =
      request.profile ? *request.profile
                      : CORDON_TRY(profile::Load(request.selection, request.environment));
  if (std::holds_alternative<HarnessTask>(request.task)) {
    if (profile.harness.name.empty()) {
      return Fail(
          "the profile {} has no harness; name one, as in `-p claude`, or use `cordon exec`",
          profile.name);
    }
    if (!profile.limits.time) profile.limits.time = kDefaultRunTime;
  }
  return profile;
}

Result<RunPlan> PlanRun(RunRequest request) {
  profile::Profile profile = CORDON_TRY(LoadProfile(request));
  return PlanRun(std::move(request), std::move(profile));
}

Result<RunPlan> PlanRun(RunRequest request, profile::Profile profile) {
  request.directory = CORDON_TRY(Canonical(request.directory));
  const Environment& environment = request.environment;
  journal::StateDirectory state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  journal::Run run = request.id.empty() ? state.NameRun() : state.At(request.id);
  const worktree::Worktree tree = CORDON_TRY(worktree::Discover(request.directory));
  std::vector<Path> relatives = worktree::Relatives(tree);
  std::vector<Path> untrusted =
      UntrustedPlaces(tree.root, relatives, profile.filesystem.write, environment);

  const bool namespaces = profile.containment.backend == profile::Backend::kNamespaces;
  const Path staging = namespaces ? Path() : CORDON_TRY(ChooseStaging(run));
  const std::optional<Resumption> resumed =
      CORDON_TRY(PlanResumption(request, state, sandbox::WorkerHome(staging), profile));
  const bool hooked = std::holds_alternative<HarnessTask>(request.task);
  net::GatewayPlan gateway = CORDON_TRY(
      net::PlanGateway(profile, environment, hooked && profile.harness.hook.model_call_ids,
                       net::WithDailyBudgets(request.budgets, profile.limits, state.path())));
  std::optional<harness::Launch> launch = CORDON_TRY(PlanHarness(
      request, profile, tree.root, untrusted, gateway.placeholder_key, staging, resumed));

  sandbox::HostRequest host{
      .environment = environment,
      .argv = launch ? launch->argv : std::get<CommandTask>(request.task).argv,
      .cwd = request.directory,
      .worktree = tree.root,
      .state_directory = state.path(),
      .absent = std::move(relatives),
      .staging = staging};
  if (tree.repository) host.repository = tree.repository->common_directory;
  sandbox::Plan box = CORDON_TRY(sandbox::PlanHostView(profile, host));
  CORDON_TRY(RefuseWritableProfile(profile, box, tree.root));
  std::vector<std::string> protect = ProfileGlobs(profile, tree.root);
  profile.worktree.protect.insert(profile.worktree.protect.end(), protect.begin(), protect.end());
  std::optional<profile::Profile> masking;
  if (launch) masking = WithMasks(profile, launch->masked, tree.root);
  worktree::View view = CORDON_TRY(worktree::PlanView(tree, masking ? *masking : profile, run,
                                                      environment, box.home, untrusted));

  // The scope is recorded, so a replay protects the same paths.
  protect.insert(protect.end(), view.also_protected.begin(), view.also_protected.end());
  policy::Policy policy = CORDON_TRY(
      policy::Policy::Compile(profile, {.root = tree.root,
                                        .home = box.home,
                                        .writable = sandbox::WritableOutside(box, tree.root),
                                        .protect = std::move(protect),
                                        .user_home = std::string(Lookup(environment, "HOME"))}));

  net::EgressPlan egress = CORDON_TRY(
      net::PlanEgress(profile.network, environment, untrusted,
                      namespaces ? net::WorkersNetwork::kOwn : net::WorkersNetwork::kShared));

  RunPlan plan{std::move(request),   std::move(profile),
               std::move(state),     std::move(run),
               std::move(view),      std::move(gateway),
               std::move(egress),    std::move(launch),
               std::move(host),      std::move(box),
               std::move(policy),    {},
               std::move(untrusted), resumed ? std::optional(resumed->inheritance) : std::nullopt};
  CORDON_TRY(CompleteSandbox(plan));
  CORDON_TRY(KeepSecretsOut(plan));
  return plan;
}

Result<RunPlan> PlanMovedRun(RunRequest request, const Path& from, const Path& to) {
  const Path same_place = to / request.directory.lexically_relative(from);
  // An earlier worker may have left a link or a repository there, which would lead the run
  // elsewhere.
  std::error_code untracked;
  const Result<worktree::Worktree> found = worktree::Discover(same_place);
  const bool usable =
      found && found->root == to && std::filesystem::is_directory(same_place, untracked);
  request.directory = usable ? same_place : to;
  return PlanRun(std::move(request));
}

Result<RunPlan> PlanInNewWorktree(RunPlan plan, std::string_view branch) {
  if (plan.resumed_from) {
    return Fail("a conversation stays in its worktree: leave out --new-worktree");
  }
  const worktree::Worktree& from = plan.view.worktree;
  const worktree::Worktree made =
      CORDON_TRY(worktree::Create(from, branch, plan.request.environment, plan.untrusted));
  plan.request.id = plan.run.id;
  return PlanMovedRun(std::move(plan.request), from.root, made.root);
}

Json ToJson(const RunPlan& plan) {
  sandbox::Plan shown = plan.sandbox;
  if (const auto key = shown.environment.find(plan.profile.harness.key_inside);
      key != shown.environment.end()) {
    key->second = "[redacted]";
  }
  return {{"profile", plan.profile.resolved},
          {"worktree", plan.view.worktree.root.native()},
          {"sandbox", sandbox::ToJson(shown)}};
}

}  // namespace cordon::supervisor
