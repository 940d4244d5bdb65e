#pragma once

#include <string>

#include <gmock/gmock.h>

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
  static std::string Exec() { return "'" + CordonProgram().native() + "' exec -- "; }
};

}  // namespace cordon::test
