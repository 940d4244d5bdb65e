#pragma once

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "cordon/sandbox/sandbox.h"
#include "support/files.h"
#include "support/process.h"

namespace cordon::sandbox {

struct Ran {
  // The first failed control, as "name: detail". The worker was then not started.
  std::string refusal;
  std::vector<journal::Control> controls;
  Exit exit{-1};
  std::optional<journal::Cause> breach;
  // Both streams.
  std::string output;

  const journal::Control& Control(std::string_view name) const;
};
std::ostream& operator<<(std::ostream& stream, const Ran& ran);

// A plan with the system's programs and a writable directory, `work`.
class SandboxTest : public testing::Test {
 public:
  SandboxTest();

 protected:
  using Meanwhile = std::function<void(Sandbox&, Readiness&)>;

  // `meanwhile` is called once the worker has been started.
  Ran Launch(const Meanwhile& meanwhile = {});
  Ran Sh(const std::string& script, const Meanwhile& meanwhile = {});
  bool AwaitOutput(std::string_view text) const;

  test::TempDirectory scratch;
  Path work = scratch / "wörk tree";
  Plan plan;
  // For the next launch.
  std::optional<Hull> hull;
};

// With mounts of its own and a single id, as under `unshare -rm` if that is 0. For a child process.
void EnterUserNamespaceAs(uid_t id);

// Runs `body` in a child process, whose failures count as the test's.
void InChildProcess(const std::function<void()>& body);

}  // namespace cordon::sandbox
