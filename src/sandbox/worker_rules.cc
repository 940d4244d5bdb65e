#include "worker_rules.h"

#include "kernel.h"

namespace cordon::sandbox {
namespace {

Status GrantWriting(const Ruleset& ruleset, const Path& path) {
  const Fd file = CORDON_TRY(Open(path, O_PATH));
  return ruleset.Grant(file.get(), RightsToWrite(CORDON_TRY(StatusOf(file.get())).st_mode));
}

Status GrantLayout(const Ruleset& ruleset, const Layout& layout) {
  CORDON_TRY(ruleset.Grant("/", rights::kRead | rights::kList | rights::kExecute));
  CORDON_TRY(ruleset.Grant("/dev", rights::kUseDevice));
  CORDON_TRY(ruleset.Grant("/proc", rights::kWrite));
  for (const Node& node : layout) {
    const auto* bind = std::get_if<Bind>(&node.what);
    if (node.Is<Scratch>() || (bind != nullptr && bind->access == Access::kWritable)) {
      CORDON_TRY(GrantWriting(ruleset, node.target));
    }
  }
  return {};
}

}  // namespace

rights::Set RightsToWrite(mode_t type) {
  if (S_ISSOCK(type)) return rights::kOutsideSocket;
  return S_ISDIR(type) ? rights::kChangeTree : rights::kUseDevice;
}

Status GrantStream(const Ruleset& ruleset, int stream) {
  const int mode = ::fcntl(stream, F_GETFL) & O_ACCMODE;
  const Status granted = ruleset.Grant(
      stream, (mode == O_WRONLY ? 0 : rights::kRead) | (mode == O_RDONLY ? 0 : rights::kWrite));
  // Landlock has no say over pipes, sockets and files in memory.
  return !granted && granted.error().code == EBADFD ? Status() : granted;
}

Result<Attached> ApplyLandlock(const Layout& layout, std::span<const Listener> listeners) {
  Result<Ruleset> made = Ruleset::Make(Ruleset::Signals::kWithinDomain);
  if (!made && made.error().code == EOPNOTSUPP) return NotRequested(made.error().message);
  const Ruleset ruleset = CORDON_TRY(std::move(made));
  CORDON_TRY(GrantLayout(ruleset, layout));
  for (const Listener& listener : listeners) {
    if (const auto* socket = std::get_if<UnixListener>(&listener.address)) {
      CORDON_TRY(ruleset.Grant(socket->path, rights::kOutsideSocket));
    }
  }
  for (const int stream : {0, 1, 2}) CORDON_TRY(GrantStream(ruleset, stream));
  CORDON_TRY(ruleset.Enforce());
  return Attached{ruleset.Mechanism(), ruleset.Coverage()};
}

}  // namespace cordon::sandbox
