#include "cordon/deploy/kubernetes.h"

#include <algorithm>

#include "cordon/base/log.h"
#include "cordon/base/sha256.h"
#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "git_in.h"
#include "job_remote.h"
#include "portable_task.h"

namespace cordon::deploy {
namespace {

// `kubectl apply` keeps a copy of each object in an annotation, which may take 256 KiB.
constexpr std::size_t kMaxTaskBytes = std::size_t{240} << 10;
// To stop the worker, land its work and push it.
constexpr int kGraceSeconds = 120;
// Neither is below a directory that a worker or its supervisor can read.
constexpr const char* kTaskDirectory = "/cordon/task";
constexpr const char* kCredentialsDirectory = "/cordon/git";

bool IsLowerAlphanumeric(char c) {
  return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9');
}

// As a label's value, and a part of an object's name, must be.
std::string Slug(std::string_view name) {
  std::string slug = AsciiLower(name.substr(0, 36));
  std::ranges::replace_if(slug, [](char c) { return !IsLowerAlphanumeric(c); }, '-');
  slug.erase(slug.find_last_not_of('-') + 1);
  return slug;
}

Status CheckSecretName(std::string_view option, std::string_view name) {
  const auto allowed = [](char c) { return IsLowerAlphanumeric(c) || c == '-' || c == '.'; };
  if (!name.empty() && name.size() <= 253 && std::ranges::all_of(name, allowed) &&
      IsLowerAlphanumeric(name.front()) && IsLowerAlphanumeric(name.back())) {
    return {};
  }
  return Fail(R"({}: "{}" cannot name a Secret; use lower-case letters, digits, "-" and ".")",
              option, name);
}

Status CheckSettings(const JobSettings& settings) {
  if (settings.image.empty() || settings.image.find_first_of(" \t\n") != std::string::npos) {
    return Fail("--image must name an image that the cluster can pull; see docs/containers.md");
  }
  CORDON_TRY(CheckRepository(settings.repository));
  if (settings.repository.find(':') == std::string::npos ||
      settings.repository.starts_with("file:")) {
    return Fail("a pod cannot reach {}; give --repository a URL", settings.repository);
  }
  CORDON_TRY(CheckSecretName("--keys-secret", settings.keys_secret));
  return CheckSecretName("--git-secret", settings.git_secret);
}

// The kubelet replaces $(NAME) in an argument with that variable, which could be a key.
std::string Unexpanded(std::string_view word) {
  std::string escaped;
  for (const char c : word) escaped.append(c == '$' ? 2 : 1, c);
  return escaped;
}

// Writing a default out would make every `kubectl apply` look like a change.
Json VolumeMount(const char* name, const char* path, bool read_only) {
  Json mount = {{"name", name}, {"mountPath", path}};
  if (read_only) mount["readOnly"] = true;
  return mount;
}

Json ContainerFor(const JobSettings& settings, bool needs_keys) {
  Json arguments = Json::array({"cordon", "job", fmt::format("{}/{}", kTaskDirectory, kTaskFile),
                                "--repository", Unexpanded(settings.repository), "--base",
                                Unexpanded(settings.base), "--credentials", kCredentialsDirectory});
  if (settings.whole) arguments.push_back("--whole");
  return {
      {"name", "cordon"},
      {"image", settings.image},
      {"args", std::move(arguments)},
      {"workingDir", "/work"},
      {"envFrom",
       Json::array({{{"secretRef", {{"name", settings.keys_secret}, {"optional", !needs_keys}}}}})},
      {"resources", {{"requests", {{"cpu", "500m"}, {"memory", "1Gi"}}}}},
      {"securityContext",
       {{"allowPrivilegeEscalation", false},
        {"readOnlyRootFilesystem", true},
        {"capabilities", {{"drop", Json::array({"ALL"})}}}}},
      {"volumeMounts",
       Json::array({VolumeMount("task", kTaskDirectory, true),
                    VolumeMount("git", kCredentialsDirectory, true),
                    VolumeMount("work", "/work", false), VolumeMount("home", "/home/cordon", false),
                    VolumeMount("tmp", "/tmp", false)})}};
}

// The uid is left to the image, or to a cluster that assigns its own.
Json PodFor(const std::string& name, const JobSettings& settings, bool needs_keys) {
  Json volumes =
      Json::array({{{"name", "task"}, {"configMap", {{"name", name}}}},
                   {{"name", "git"}, {"secret", {{"secretName", settings.git_secret}}}}});
  for (const char* scratch : {"work", "home", "tmp"}) {
    volumes.push_back({{"name", scratch}, {"emptyDir", Json::object()}});
  }
  return {{"restartPolicy", "Never"},
          {"automountServiceAccountToken", false},
          {"enableServiceLinks", false},
          {"terminationGracePeriodSeconds", kGraceSeconds},
          {"securityContext",
           {{"runAsNonRoot", true}, {"seccompProfile", {{"type", "RuntimeDefault"}}}}},
          {"containers", Json::array({ContainerFor(settings, needs_keys)})},
          {"volumes", std::move(volumes)}};
}

Status AddJob(const CappedTask& capped, const JobSettings& settings, Json& items) {
  const profile::BatchTask& task = *capped.task;
  const Json files = CORDON_TRY(FilesOfTask(capped));
  const std::string content = Dump(files);
  if (content.size() > kMaxTaskBytes) {
    return Fail(
        "{}: the task {} takes {} with its profile, and kubectl can apply {}; put the long part "
        "in the repository",
        task.place, task.name, FormatSize(content.size()), FormatSize(kMaxTaskBytes));
  }
  const bool needs_keys = capped.profile.gateway.provider != profile::Provider::kNone;
  // A Job cannot be changed, so whatever differs must differ in name.
  const std::string digest = Sha256Hex(content + Dump(PodFor("", settings, needs_keys)));
  const std::string name = fmt::format("cordon-{}-{}", Slug(task.name), digest.substr(0, 10));
  const Json labels = {{"app.kubernetes.io/name", "cordon"},
                       {"app.kubernetes.io/instance", Slug(task.name)}};
  const Json metadata = {{"name", name}, {"labels", labels}};
  items.push_back({{"apiVersion", "v1"},
                   {"kind", "ConfigMap"},
                   {"metadata", metadata},
                   {"immutable", true},
                   {"data", files}});
  const Json pod = {{"metadata", {{"labels", labels}}},
                    {"spec", PodFor(name, settings, needs_keys)}};
  items.push_back({{"apiVersion", "batch/v1"},
                   {"kind", "Job"},
                   {"metadata", metadata},
                   {"spec", {{"backoffLimit", 0}, {"template", pod}}}});
  return {};
}

}  // namespace

Result<JobSettings> WithDefaults(JobSettings settings, const Path& directory,
                                 const Environment& environment) {
  const Result<GitIn> git = UsersGit(directory, environment);
  if (!git && (settings.repository.empty() || settings.base.empty())) {
    return Fail("{}; give --repository and --base", git.error().message);
  }
  if (settings.repository.empty()) {
    const Result<std::string> origin = git->Run({"config", "--get", "remote.origin.url"});
    if (!origin) return Fail("this repository has no remote named origin; give --repository");
    settings.repository = *origin;
  }
  if (settings.base.empty()) {
    settings.base = CORDON_TRY(git->Run({"rev-parse", "--verify", "HEAD"}));
    if (CORDON_TRY(git->Run({"rev-list", "-1", "HEAD", "--not", "--remotes"})) == settings.base) {
      log::Warning("the Jobs start from {:.12}, which is not pushed yet", settings.base);
    }
  }
  return settings;
}

Result<Json> PlanJobs(const profile::Batch& batch, const JobSettings& settings,
                      const Environment& environment) {
  CORDON_TRY(CheckSettings(settings));
  Json items = Json::array();
  for (const CappedTask& capped : CORDON_TRY(DivideCeiling(batch, environment))) {
    CORDON_TRY(AddJob(capped, settings, items));
  }
  return Json{{"apiVersion", "v1"}, {"kind", "List"}, {"items", std::move(items)}};
}

}  // namespace cordon::deploy
