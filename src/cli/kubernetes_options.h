#pragma once

#include "arguments.h"
#include "cordon/deploy/kubernetes.h"

namespace cordon::cli {

// The options of `cordon batch --kubernetes`.
class KubernetesOptions {
 public:
  explicit KubernetesOptions(Arguments& arguments);
  KubernetesOptions(const KubernetesOptions&) = delete;
  KubernetesOptions& operator=(const KubernetesOptions&) = delete;
  ~KubernetesOptions() = default;

  // An error if only the other options were given, for the batch would then run here.
  Result<bool> Wanted() const;

  Status PrintJobs(const profile::Batch& batch, const Path& directory,
                   const Environment& environment) const;

 private:
  bool wanted_ = false;
  deploy::JobSettings settings_;
};

}  // namespace cordon::cli
