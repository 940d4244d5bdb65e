#pragma once

#include <memory>

#include "checklist.h"
#include "cordon/sandbox/plan.h"

namespace cordon::sandbox {

// A version 2 cgroup for one sandbox, below the one that Cordon was started in.
class Cgroup {
 public:
  // Fails, saying why, unless Cordon's own cgroup is delegated and has the controllers needed.
  static Result<std::unique_ptr<Cgroup>> Make(const Limits& limits);

  explicit Cgroup(Path path) : path_(std::move(path)) {}
  Cgroup(const Cgroup&) = delete;
  Cgroup& operator=(const Cgroup&) = delete;
  // Its processes must be gone by then.
  ~Cgroup();

  int fd() const { return directory_.get(); }
  // A process that writes "0" to this moves in, by the rights of the one that opened it.
  Result<Fd> OpenEntrance() const { return Open(path_ / "cgroup.procs", O_WRONLY); }
  Result<Attached> ReadBack(const char* file) const;
  bool RanOutOfMemory() const;

 private:
  Status Impose(const Limits& limits);

  Path path_;
  Fd directory_;
};

}  // namespace cordon::sandbox
