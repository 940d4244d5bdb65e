#include "portable_task.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "cordon/profile/format.h"
#include "cordon/profile/shipped.h"

namespace cordon::deploy {
namespace {

constexpr double kMillionths = 1e6;

double OwnCap(const CappedTask* capped) {
  return capped->profile.limits.spend_usd.value_or(std::numeric_limits<double>::infinity());
}

Failure AtTask(const profile::BatchTask& task, const Error& error) {
  return Fail("{}: the task {}: {}", task.place, task.name, error.message);
}

// The operator's files may extend others anywhere on this machine, so what they come to is sent.
// It is laid over the shipped defaults again, whose rules it holds already or has dropped.
Result<Json> Flattened(const profile::Profile& profile) {
  Json layer = profile.resolved;
  Json& disabled = layer["policy"]["disable"] = Json::array();
  const profile::Profile defaults = CORDON_TRY(profile::Load({}, {}));
  for (const Json& rule : Member(defaults.resolved, "rule")) disabled.push_back(Member(rule, "id"));
  if (layer.contains("rule")) {
    for (Json& rule : layer["rule"]) rule.erase("source");
  }
  return layer;
}

Result<Json> PortableProfile(const CappedTask& capped) {
  const profile::Profile& profile = capped.profile;
  if (Dump(profile.resolved).find(profile::kRedacted) != std::string::npos) {
    return Fail(
        "its profile holds a key or password, which must not go into a ConfigMap; put that in "
        "the Secret of keys, and name its variable in the profile");
  }
  Json layer = Json::object();
  if (std::ranges::all_of(profile.sources, profile::IsShipped, &profile::Source::path)) {
    layer["extends"] = capped.selection.names;
    if (capped.selection.overrides.is_object()) layer.update(capped.selection.overrides);
    return layer;
  }
  layer = CORDON_TRY(Flattened(profile));
  if (profile.limits.spend_usd) layer["limits"]["spend_usd"] = *profile.limits.spend_usd;
  return layer;
}

}  // namespace

Result<std::vector<CappedTask>> DivideCeiling(const profile::Batch& batch,
                                              const Environment& environment) {
  std::vector<CappedTask> tasks;
  for (const profile::BatchTask& task : batch.tasks) {
    Result<profile::Profile> profile = profile::Load(task.selection, environment);
    if (!profile) return AtTask(task, profile.error());
    if (!task.prompt.empty() && profile->harness.name.empty()) {
      return AtTask(task,
                    {"its profile has no harness for the prompt; name one, as in \"claude\""});
    }
    if (!profile->limits.daily_usd.empty()) {
      return AtTask(task, {"a daily budget holds on one machine only; use spend_usd"});
    }
    tasks.push_back({&task, task.selection, std::move(*profile)});
  }
  if (!batch.spend_usd) return tasks;

  std::vector<CappedTask*> spenders;
  for (CappedTask& capped : tasks) {
    if (capped.profile.gateway.provider != profile::Provider::kNone) {
      spenders.push_back(&capped);
    } else if (!capped.profile.harness.name.empty()) {
      return AtTask(*capped.task,
                    {"its harness does not pass the gateway, so spend_usd cannot hold"});
    }
  }
  std::ranges::stable_sort(spenders, {}, OwnCap);
  // In whole millionths of a dollar, which add up exactly.
  double left = std::floor(*batch.spend_usd * kMillionths);
  auto sharers = static_cast<double>(spenders.size());
  for (CappedTask* capped : spenders) {
    const double part = std::floor(std::min(left / sharers--, OwnCap(capped) * kMillionths));
    left -= part;
    capped->profile.limits.spend_usd = part / kMillionths;
    capped->selection.overrides["limits"]["spend_usd"] = part / kMillionths;
  }
  return tasks;
}

Result<Json> FilesOfTask(const CappedTask& capped) {
  const profile::BatchTask& task = *capped.task;
  const Result<Json> profile = PortableProfile(capped);
  if (!profile) return AtTask(task, profile.error());
  Json files = {{"profile.toml", profile::FormatToml(*profile)}};
  Json table = {{"name", task.name}, {"profile", Json::array({"./profile.toml", "container"})}};
  if (task.prompt.empty()) {
    table["command"] = task.command;
  } else {
    table["prompt_file"] = "prompt";
    files["prompt"] = task.prompt;
  }
  files[kTaskFile] = profile::FormatToml({{"task", Json::array({table})}});
  if (ParseJson(Dump(files)) != files) return AtTask(task, {"its prompt is not text in UTF-8"});
  return files;
}

}  // namespace cordon::deploy
