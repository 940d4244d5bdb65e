#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/clock.h"
#include "cordon/base/environment.h"
#include "cordon/base/file.h"
#include "cordon/base/result.h"

namespace cordon {

// A program to run outside any sandbox.
struct Subprocess {
  // A first word with no slash is looked up on the PATH of `environment`.
  std::vector<std::string> argv;
  Environment environment;
  // The caller's when empty.
  Path directory;
  std::string_view input;
  // When not negative, these stand in for `input` and for the captured output.
  int input_fd = -1;
  int output_fd = -1;
  // Runs in the child between fork and exec, so it must not allocate. False, with errno set, keeps
  // the program from starting.
  std::function<bool()> before_exec;
  // A program that takes longer is killed, which is an error with the code ETIMEDOUT.
  std::optional<Duration> patience;
};

struct Finished {
  int exit_code = 0;  // 128+N after signal N
  std::string out;
  std::string err;
};

// Waits for the program. It is an error only if the program could not be started, or outlasted its
// patience.
Result<Finished> RunSubprocess(const Subprocess& subprocess);

// A wait status as a shell reports it.
int ExitCodeOf(int wait_status);

}  // namespace cordon
