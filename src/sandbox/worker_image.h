#pragma once

#include <string>
#include <vector>

#include "cordon/sandbox/plan.h"

namespace cordon::sandbox {

// The worker's program, ready to be run in a session of its own.
class WorkerImage {
 public:
  // `terminal` is a standard stream that is the worker's pty, or negative.
  WorkerImage(const Plan& plan, int terminal);
  WorkerImage(const WorkerImage&) = delete;
  WorkerImage& operator=(const WorkerImage&) = delete;

  // In a new process, which shares this one's memory until it execs and so spares copying it.
  Result<pid_t> Spawn();
  // In this process. Returns only on failure.
  Error Exec();

 private:
  [[gnu::noinline]] void TryExec();
  Failure WhyNot() const;

  std::vector<std::string> words_;
  std::vector<std::string> assignments_;
  std::vector<char*> argv_;
  std::vector<char*> environment_;
  int terminal_;
  volatile int error_ = 0;
};

}  // namespace cordon::sandbox
