#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cordon/base/names.h"
#include "cordon/base/result.h"
#include "cordon/journal/records.h"
#include "cordon/sandbox/hull.h"

namespace cordon::sandbox {

enum class ControlId {
  kUserNamespace,
  kPidNamespace,
  kMountNamespace,
  kNetworkNamespace,
  kIpcNamespace,
  kUtsNamespace,
  kCgroupNamespace,
  kDescriptors,
  kRootFiles,
  kFilesystem,
  kPrivateProc,
  kMaskWatch,
  kPrivateTerminal,
  kSessionKeyring,
  kScratchLimit,
  kProcessLimit,
  kMemoryLimit,
  kCapabilities,
  kLandlock,
  kSeccomp,
  // The rest are the Landlock back end's alone.
  kProcessTree,
  kHostProcesses,
  kNetwork,
  kFileMetadata,
  kMasks,
  kPrivatePaths,
  kPrivatePorts,
};
constexpr auto NamesOf(ControlId) {
  return Names("user_namespace", "pid_namespace", "mount_namespace", "network_namespace",
               "ipc_namespace", "uts_namespace", "cgroup_namespace", "descriptors", "root_files",
               "filesystem", "private_proc", "mask_watch", "private_terminal", "session_keyring",
               "scratch_limit", "process_limit", "memory_limit", "capabilities", "landlock",
               "seccomp", "process_tree", "host_processes", "network", "file_metadata", "masks",
               "private_paths", "private_ports");
}

// What a step of the set-up has to show for itself.
struct Attached {
  std::string mechanism;
  std::string detail;
  journal::ControlState state = journal::ControlState::kAttached;
};

inline Attached NotRequested(std::string why) {
  return {.detail = std::move(why), .state = journal::ControlState::kNotRequested};
}

inline Attached NotReached() {
  return NotRequested("the set-up ended before this step");
}

// The state of every control. The supervisor starts it, pid 1 completes it and sends it back.
class Checklist {
 public:
  // Fails on a name that is not that of a control one can do without.
  static Result<Checklist> Make(const Outline& outline);

  bool Waived(ControlId id) const { return At(id).state == journal::ControlState::kWaived; }

  // Runs a step that returns Result<Attached>, unless its control is waived.
  template <typename Step>
  Status Attach(ControlId id, const Step& step) {
    if (Waived(id)) return {};
    Record(id, CORDON_TRY(Require(id, step())));
    return {};
  }

  // Passes on the result of something that a control depends on. An error fails the control.
  template <typename T>
  Result<T> Require(ControlId id, Result<T> result) {
    if (!result) RecordFailure(id, result.error());
    return result;
  }

  // A control that is waived stays so.
  void Record(ControlId id, Attached attached);
  void RecordFailure(ControlId id, const Error& error);

  std::string Encode() const;
  Status Decode(std::string_view encoded);

  std::vector<journal::Control> Controls() const;

 private:
  explicit Checklist(bool namespaces);

  const Attached& At(ControlId id) const { return entries_.at(static_cast<std::size_t>(id)); }

  std::array<Attached, NamesOf(ControlId{}).size()> entries_;
  // How many of them, from the first, the back end reports.
  std::size_t reported_;
};

}  // namespace cordon::sandbox
