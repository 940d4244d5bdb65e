#include "kubernetes_options.h"

#include "output.h"

namespace cordon::cli {

KubernetesOptions::KubernetesOptions(Arguments& arguments) {
  arguments.Flag("--kubernetes", wanted_, "Print a Job for each task, for `kubectl apply -f -`");
  arguments.Option("--image", "IMAGE", settings_.image, "The Jobs' image");
  arguments.Option("--repository", "URL", settings_.repository,
                   "What the Jobs clone and push to. Default: origin");
  arguments.Option("--base", "REV", settings_.base,
                   "What the Jobs start from. Default: the current commit");
  arguments.Option("--keys-secret", "NAME", settings_.keys_secret,
                   "The Jobs' Secret of model keys. Default: cordon-keys");
  arguments.Option("--git-secret", "NAME", settings_.git_secret,
                   "The Jobs' Secret for git. Default: cordon-git");
  arguments.Flag("--whole", settings_.whole, "The Jobs hand back model turns and tool output too");
}

Result<bool> KubernetesOptions::Wanted() const {
  if (wanted_ || settings_ == deploy::JobSettings()) return wanted_;
  return Fail("the options for Jobs need --kubernetes");
}

Status KubernetesOptions::PrintJobs(const profile::Batch& batch, const Path& directory,
                                    const Environment& environment) const {
  const auto settings = CORDON_TRY(deploy::WithDefaults(settings_, directory, environment));
  PrintLine(Dump(CORDON_TRY(deploy::PlanJobs(batch, settings, environment)), 2));
  return {};
}

}  // namespace cordon::cli
