#pragma once

#include "e2e/containment/contained.h"

namespace cordon::test {

// What the Landlock back end does in its own way. All that it shares with the other is in the
// containment suite.
class OnLandlock : public Contained {
 protected:
  OnLandlock() { launch_options = {"-p", "container"}; }

  Finished Python(const std::string& program, const Words& options = {}) const {
    return Inside("python3 -Sc " + ShellQuote(program), options);
  }
};

// Once as the kernel is, and once with Cordon told that it has the oldest Landlock that will do.
class OnEachAbi : public OnLandlock, public testing::WithParamInterface<std::string> {
 protected:
  OnEachAbi() {
    if (GetParam() != "abi2") return;
    // Every other call asks for the version.
    wrapper = {"strace",
               "-Dfqq",
               "-o/dev/null",
               "-bexecve",
               "-etrace=landlock_create_ruleset",
               "-einject=landlock_create_ruleset:retval=2:when=1+2"};
  }
};

#define CORDON_ON_EACH_ABI(suite) \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values("native", "abi2"), ParameterItself)

}  // namespace cordon::test
