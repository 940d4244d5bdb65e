#pragma once

#include <string>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {

class Contained : public Workspace {
 protected:
  // The script must fail in a sandbox, and then succeed with none.
  testing::AssertionResult OnlyOutside(const std::string& script) const {
    const Finished inside = Inside("echo started; " + script);
    if (!inside.out.starts_with("started\n") || inside.exit_code == 0) {
      return testing::AssertionFailure() << script << "\ninside: " << inside;
    }
    const Finished outside = Outside(script);
    if (outside.exit_code == 0) return testing::AssertionSuccess();
    return testing::AssertionFailure() << script << "\nthe control failed: " << outside;
  }

  // For scripts that call Cordon themselves.
  std::string Exec(Words options = {}) const {
    options.insert(options.begin(), "exec");
    return ShellJoin(CordonCommand(options).argv) + " -- ";
  }

  // A script that prints the call's errno, or 0.
  static std::string Call(long number, const std::string& arguments) {
    return fmt::format("perl -e 'print syscall({}, {}) < 0 ? $! + 0 : 0'", number, arguments);
  }
};

// What only the namespace back end does.
using Namespaces = Contained;

// What both back ends do. The parameter is the name of one.
class OnEachBackEnd : public Contained, public testing::WithParamInterface<std::string> {
 protected:
  OnEachBackEnd() {
    if (GetParam() == "landlock") launch_options = {"-p", "container"};
  }
};

inline std::string ParameterItself(const testing::TestParamInfo<std::string>& info) {
  return info.param;
}

#define CORDON_ON_EACH_BACK_END(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("namespaces", "landlock"), ParameterItself)

}  // namespace cordon::test
