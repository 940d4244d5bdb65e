#include "fixture.h"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include <boost/asio/io_context.hpp>

namespace cordon::sandbox {

using test::Must;

const journal::Control& Ran::Control(std::string_view name) const {
  const auto found = std::ranges::find(controls, name, &journal::Control::name);
  if (found == controls.end()) throw std::runtime_error("no control " + std::string(name));
  return *found;
}

std::ostream& operator<<(std::ostream& stream, const Ran& ran) {
  return stream << ran.refusal << "\nexit " << ran.exit.code << ' ' << ran.exit.problem << '\n'
                << ran.output;
}

SandboxTest::SandboxTest()
    : plan{.environment = {{"PATH", "/usr/bin:/bin"}, {"HOME", "/home/me"}},
           .cwd = work,
           .home = "/home/me"} {
  Must(MakeDirectories(work, 0755));
  for (const Path path : {"/usr", "/bin", "/lib", "/lib64", "/etc/alternatives"}) {
    if (std::filesystem::is_symlink(path)) {
      plan.mounts.push_back({path, Symlink{std::filesystem::read_symlink(path)}});
    } else if (std::filesystem::exists(path)) {
      plan.mounts.push_back({path, Bind{path, Access::kReadOnly, Owner::kSystem}});
    }
  }
  plan.mounts.push_back({work, Bind{work, Access::kWritable}});
}

Ran SandboxTest::Launch(const Meanwhile& meanwhile) {
  const Fd in = Must(Open("/dev/null", O_RDONLY));
  const Fd out = Must(Open(scratch / "output", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600));
  boost::asio::io_context io;
  Sandbox sandbox = Must(
      Sandbox::Create(plan, {in.get(), out.get(), out.get()}, std::move(hull).value_or(Hull())));
  hull.reset();
  Readiness readiness = sandbox.AwaitReady();
  Ran ran{.controls = readiness.controls};
  for (const journal::Control& control : ran.controls) {
    if (control.state != journal::ControlState::kFailed) continue;
    ran.refusal = control.name + ": " + control.detail;
    EXPECT_FALSE(sandbox.Start(io, {}));
    return ran;
  }
  Must(sandbox.Start(io,
                     {.exited = [&](Exit exit) { ran.exit = std::move(exit); },
                      .breached = [&](journal::Cause cause) { ran.breach = std::move(cause); }}));
  if (meanwhile) meanwhile(sandbox, readiness);
  io.run();
  ran.output = test::Get(scratch / "output");
  return ran;
}

Ran SandboxTest::Sh(const std::string& script, const Meanwhile& meanwhile) {
  plan.argv = {"sh", "-c", script};
  return Launch(meanwhile);
}

bool SandboxTest::AwaitOutput(std::string_view text) const {
  return test::Eventually(
      [&] { return test::Get(scratch / "output").find(text) != std::string::npos; });
}

void EnterUserNamespaceAs(uid_t id) {
  const std::string uids = fmt::format("{} {} 1", id, ::geteuid());
  const std::string gids = fmt::format("{} {} 1", id, ::getegid());
  ASSERT_EQ(::unshare(CLONE_NEWUSER | CLONE_NEWNS), 0);
  Must(WriteFile("/proc/self/setgroups", "deny"));
  Must(WriteFile("/proc/self/uid_map", uids));
  Must(WriteFile("/proc/self/gid_map", gids));
}

void InChildProcess(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = ::fork();
  if (child == 0) {
    EXPECT_NO_THROW(body());
    std::fflush(nullptr);
    ::_exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace cordon::sandbox
