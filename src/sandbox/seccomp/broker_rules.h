#pragma once

#include <fcntl.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "program.h"

// For build time only: the filter that the Landlock back end loads besides the allow list. It hands
// calls to the broker, or refuses them, for what namespaces would otherwise hold.
namespace cordon::sandbox {

inline constexpr std::uint32_t kToBroker = SCMP_ACT_NOTIFY;
inline constexpr std::uint32_t kMissing = SCMP_ACT_ERRNO(ENOSYS);

// The kernel ignores the high bits of an int.
inline scmp_arg_cmp IsInt(unsigned argument, std::int64_t value) {
  return Masked(argument, UINT32_MAX, static_cast<std::uint32_t>(value));
}

inline void AddBrokeredFileRules(Program& program, bool lookups) {
  program.Add(kToBroker,
              "chmod fchmod fchmodat chown lchown fchown fchownat utime utimes futimesat utimensat "
              "setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr truncate");
  // For stand-ins, which have absolute paths.
  program.Add(kToBroker, "open", {Masked(1, O_PATH, 0)});
  program.Add(kToBroker, "openat", {IsInt(0, AT_FDCWD), Masked(2, O_PATH, 0)});
#ifdef __x86_64__
  program.Add(kToBroker, "link unlink");
#else
  program.Add(kToBroker, "linkat unlinkat", {IsInt(0, AT_FDCWD)});
#endif
  if (lookups) {
    program.Add(kToBroker, "access");
    program.Add(kToBroker, "faccessat statx", {IsInt(0, AT_FDCWD)});
  }

  // A lease on a file of the host's would hold up its writers.
  program.Add(kRefuse, "fcntl", {IsInt(1, F_SETLEASE)});

  // File systems' own requests change a file through a descriptor that is open only for reading.
  // The number of each is its direction, size, family and a serial.
  constexpr std::uint32_t kKind = 0xc000ff00;
  constexpr std::uint32_t kUnknown = SCMP_ACT_ERRNO(ENOTTY);
  for (const std::uint32_t family : {U'f', U'v', U'r'}) {
    program.Add(kUnknown, "ioctl", {Masked(1, kKind, _IOC(_IOC_WRITE, family, 0, 0))});
  }
  // XFS and F2FS; FS_IOC_SET_ENCRYPTION_POLICY and EXT4_IOC_MIGRATE, whose directions mislead.
  for (const std::uint32_t family : {0x58, 0xf5}) {
    program.Add(kUnknown, "ioctl", {Masked(1, 0xff00, family << 8)});
  }
  for (const std::uint32_t request : {0x6613, 0x6609}) {
    program.Add(kUnknown, "ioctl", {Masked(1, 0xffff, request)});
  }
  // Btrfs, but for its first sixteen requests, among which is FICLONE: of those, the ones that make
  // and remove subvolumes.
  for (const std::uint32_t bit : {0x10, 0x20, 0x40, 0x80}) {
    program.Add(kUnknown, "ioctl", {Masked(1, 0xff00 | bit, 0x9400 | bit)});
  }
  for (const std::uint32_t request : {0x9401, 0x940e, 0x940f}) {
    program.Add(kUnknown, "ioctl", {Masked(1, 0xffff, request)});
  }
  // Landlock would refuse it. On this error the C library opens the pty by its name.
  program.Add(SCMP_ACT_ERRNO(EINVAL), "ioctl", {IsInt(1, TIOCGPTPEER)});
}

inline void AddBrokeredSocketRules(Program& program) {
  for (const int family : {AF_UNIX, AF_INET, AF_INET6, AF_NETLINK}) {
    program.Add(kToBroker, "socket", {IsInt(0, family)});
  }
  // SOCK_RAW means the same here.
  for (const int type : {SOCK_DGRAM, SOCK_RAW}) {
    program.Add(kToBroker, "socketpair", {Masked(1, 0xf, type)});
  }
  program.Add(kToBroker, "bind listen connect");
  // It would let the worker share the port of a server of the host's, so it does nothing.
  program.Add(SCMP_ACT_ERRNO(0), "setsockopt", {IsInt(1, SOL_SOCKET), IsInt(2, SO_REUSEPORT)});
  // TCP Fast Open connects in the course of sending.
  constexpr std::uint32_t kUnsupported = SCMP_ACT_ERRNO(EOPNOTSUPP);
  program.Add(kUnsupported, "sendto sendmmsg", {Masked(3, MSG_FASTOPEN, MSG_FASTOPEN)});
  program.Add(kUnsupported, "sendmsg", {Masked(2, MSG_FASTOPEN, MSG_FASTOPEN)});
  program.Add(kUnsupported, "setsockopt", {IsInt(1, SOL_TCP), IsInt(2, TCP_FASTOPEN_CONNECT)});
}

inline void AddBrokeredProcessRules(Program& program) {
  program.Add(kToBroker,
              "prlimit64 sched_setaffinity sched_setattr sched_setparam sched_setscheduler",
              {{0, SCMP_CMP_NE, 0}});
  program.Add(kToBroker, "setpriority ioprio_set", {{1, SCMP_CMP_NE, 0}});
  // The broker could not read a process that is not dumpable, so the request does nothing.
  program.Add(SCMP_ACT_ERRNO(0), "prctl", {IsInt(0, PR_SET_DUMPABLE)});
  // Nor does a change to the limit that holds the worker's mark: see warden/mark.h.
  program.Add(SCMP_ACT_ERRNO(0), "setrlimit", {IsInt(0, RLIMIT_LOCKS)});
  program.Add(SCMP_ACT_ERRNO(0), "prlimit64",
              {Is(0, 0), IsInt(1, RLIMIT_LOCKS), {2, SCMP_CMP_NE, 0}});
  // These objects are the whole host's.
  program.Add(kMissing,
              "mq_open mq_unlink msgctl msgget msgrcv msgsnd semctl semget semop semtimedop shmat "
              "shmctl shmget");
}

// Before ABI 6 Landlock lets signals out.
inline void AddBrokeredSignalRules(Program& program) {
  program.Add(kToBroker, "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo");
  program.Add(kToBroker, "fcntl", {IsInt(1, F_SETOWN)});
}

// The rest of that, and before ABI 3 opening a file to read can truncate it. These are a program of
// their own, since libseccomp does not rank the actions of rules that overlap, and the kernel does.
inline void AddOldLandlockRules(Program& program) {
  // These name their target, or hold their flags, in memory or by a descriptor.
  program.Add(kMissing, "pidfd_send_signal openat2");
  program.Add(kRefuse, "fcntl", {IsInt(1, F_SETOWN_EX)});
  for (const int request : {FIOSETOWN, SIOCSPGRP}) {
    program.Add(kRefuse, "ioctl", {IsInt(1, request)});
  }
  // Landlock lets any file be opened for neither reading nor writing, and before ABI 5 that is
  // enough to command a device.
  for (const auto& [calls, flags] : {std::pair("open", 1U), std::pair("openat", 2U)}) {
    constexpr std::uint32_t kDenied = SCMP_ACT_ERRNO(EACCES);
    program.Add(kDenied, calls, {Masked(flags, O_ACCMODE, O_ACCMODE)});
    program.Add(kDenied, calls, {Masked(flags, O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC)});
  }
}

inline void PrintBrokerFilters(std::ostream& out) {
  for (const int variant : {0, 1, 2, 3}) {
    Program program(kAllow);
    AddBrokeredFileRules(program, /*lookups=*/(variant & 1) != 0);
    AddBrokeredSocketRules(program);
    AddBrokeredProcessRules(program);
    if ((variant & 2) != 0) AddBrokeredSignalRules(program);
    program.Print(out, "kBrokerFilter" + std::to_string(variant));
  }
  out << "// By whether signals go to the broker, and then whether lookups do.\n"
         "inline constexpr std::span<const sock_filter> kBrokerFilters[2][2] = {\n"
         "    {kBrokerFilter0, kBrokerFilter1}, {kBrokerFilter2, kBrokerFilter3}};\n";
  Program old_landlock(kAllow);
  AddOldLandlockRules(old_landlock);
  old_landlock.Print(out, "kOldLandlockFilter");
}

}  // namespace cordon::sandbox
