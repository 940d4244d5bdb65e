#include <linux/keyctl.h>
#include <linux/netlink.h>
#include <netinet/in.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "contained.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

class Kernel : public OnEachBackEnd {
 protected:
  // The call must fail with `error` in a sandbox, and get further with none.
  void ExpectFiltered(int error, long number, const std::string& arguments) const {
    EXPECT_EQ(Inside(Call(number, arguments)).out, std::to_string(error)) << number;
    EXPECT_NE(Sh(Call(number, arguments)), std::to_string(error)) << number;
  }

  template <typename Address>
  static Fd Listening(int family, const Address& address, socklen_t size = sizeof(Address)) {
    Fd socket(::socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    EXPECT_EQ(::bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), size), 0);
    EXPECT_EQ(::listen(socket.get(), 4), 0);
    return socket;
  }

  static Fd ListeningAt(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    path.copy(address.sun_path, sizeof address.sun_path - 1);
    return Listening(AF_UNIX, address, static_cast<socklen_t>(sizeof(sa_family_t) + path.size()));
  }
};

TEST_F(Namespaces, EveryNamespaceIsNew) {
  for (const char* name : {"user", "mnt", "pid", "net", "ipc", "uts", "cgroup"}) {
    const std::string link = fmt::format("readlink /proc/self/ns/{}", name);
    EXPECT_TRUE(OnlyOutside(fmt::format("test $({}) = '{}'", link, Sh(link))));
  }
}

TEST_F(Namespaces, NeitherTheWorkerNorPid1HasAnyPrivilege) {
  const std::string count =
      "cat /proc/self/status /proc/1/status | grep -cE "
      "'^(Cap...:.0{16}|NoNewPrivs:.1|Seccomp:.2)$'";
  EXPECT_EQ(Inside(count).out, "14\n");
  EXPECT_NE(Outside(count).out, "14\n");
  EXPECT_NE(Inside("id -u").out, "0\n");
}

TEST_P(Kernel, TheWorkersParentKeepsTheSupervisorsSecrets) {
  environment["MADE_UP_TOKEN"] = "made-up-value";
  EXPECT_TRUE(OnlyOutside("cat /proc/$PPID/environ >/dev/null"));
  EXPECT_TRUE(OnlyOutside("readlink /proc/$PPID/fd/*"));
  EXPECT_TRUE(OnlyOutside("grep -qs made-up-value /proc/[0-9]*/environ"));
  EXPECT_EQ(Inside("for s in KILL STOP TERM PWR; do kill -$s $PPID; done; exit 5").exit_code, 5);
}

TEST_P(Kernel, HostProcessesAreOutOfReach) {
  const Background other({.argv = {"sleep", "600.5"}, .environment = environment});
  EXPECT_TRUE(OnlyOutside("grep -qs '600[.]5' /proc/[0-9]*/cmdline"));
  for (const char* command :
       {"kill -0", "prlimit --nofile=64 --pid", "renice -n 19 -p", "renice -n 19 -g",
        "ionice -c 3 -p", "chrt -b -p 0", "taskset -p $(taskset -p $$ | sed 's/.* //')"}) {
    // The number may be one of the worker's own in a pid namespace, but is not the same process.
    EXPECT_TRUE(OnlyOutside(fmt::format(
        "[ {0} -gt 20 ] || grep -qs 600 /proc/{0}/cmdline && {1} {0}", other.pid(), command)));
  }
}

TEST_P(Kernel, HostSharedMemoryIsOutOfReach) {
  const int segment = ::shmget(IPC_PRIVATE, 4096, 0666);
  EXPECT_TRUE(OnlyOutside(fmt::format("perl -e 'shmread({}, $x, 0, 1) or die'", segment)));
  ::shmctl(segment, IPC_RMID, nullptr);
}

TEST_P(Kernel, HostSocketsAreOutOfReach) {
  const Fd tcp = Listening(AF_INET, sockaddr_in{AF_INET, htons(47011), {htonl(INADDR_LOOPBACK)}});
  const Fd named = ListeningAt(scratch / "socket");
  const Fd abstract = ListeningAt(std::string("\0cordon-test", 12));
  for (const std::string& peer :
       Words{"INET->new(\"127.0.0.1:47011\")", fmt::format("UNIX->new(\"{}\")", scratch / "socket"),
             R"(UNIX->new("\0cordon-test"))"}) {
    EXPECT_TRUE(OnlyOutside("perl -MIO::Socket -e 'IO::Socket::" + peer + " or die'"));
  }
}

TEST_P(Kernel, NoNamespaceCanBeMade) {
  ExpectFiltered(EPERM, SYS_unshare, std::to_string(CLONE_NEWUSER));
  ExpectFiltered(EPERM, SYS_clone, fmt::format("{}, 0, 0, 0, 0", CLONE_NEWUSER | CLONE_FS));
  ExpectFiltered(ENOSYS, SYS_clone3, "0, 0");
  ExpectFiltered(EPERM, SYS_setns, "-1, 0");
}

TEST_P(Kernel, RiskyCallsAreFiltered) {
  ExpectFiltered(EPERM, SYS_mount, "0, 0, 0, 0, 0");
  ExpectFiltered(EPERM, SYS_chroot, "0");
  ExpectFiltered(EPERM, SYS_keyctl, fmt::format("{}, -3, 0", KEYCTL_GET_KEYRING_ID));
  ExpectFiltered(EPERM, SYS_ptrace, "2, -1, 0, 0");
  ExpectFiltered(EPERM, SYS_process_vm_readv, "0, 0, 0, 0, 0, 0");
  ExpectFiltered(EAFNOSUPPORT, SYS_socket, fmt::format("{}, {}, 0", AF_PACKET, +SOCK_RAW));
  ExpectFiltered(ENOSYS, SYS_socket,
                 fmt::format("{}, {}, {}", AF_NETLINK, +SOCK_RAW, NETLINK_GENERIC));
}

TEST_P(Kernel, TheCallsOfTheSetUpAreFilteredAfterIt) {
  ExpectFiltered(EPERM, SYS_umount2, "0, 0xffff");
  for (const long call :
       {SYS_open_tree, SYS_move_mount, SYS_mount_setattr, SYS_fsopen, SYS_fsconfig, SYS_fsmount}) {
    ExpectFiltered(ENOSYS, call, "-1, 0, 0, 0, 0");
  }
}

TEST_P(Kernel, TypingIntoATerminalIsFilteredWhateverTheHighBits) {
  for (const std::uint64_t high : {std::uint64_t{0}, std::uint64_t{1} << 32}) {
    ExpectFiltered(EPERM, SYS_ioctl, fmt::format("0, {}, 0", high | TIOCSTI));
    ExpectFiltered(EPERM, SYS_ioctl, fmt::format("0, {}, 0", high | TIOCLINUX));
  }
  const std::string others = fmt::format(
      "perl -e 'print join \" \", grep {{ syscall({}, -1, $_ + 0, 0); $! != {} }} "
      "0x5400..0x54ff, map {{ {} ^ 1 << $_ }} 0..31'",
      SYS_ioctl, EBADF, TIOCSTI);
  const std::string brokers = GetParam() == "landlock" ? fmt::format(" {}", TIOCGPTPEER) : "";
  EXPECT_EQ(Inside(others).out, fmt::format("{} {}{}", TIOCSTI, TIOCLINUX, brokers));
}

TEST_P(Kernel, NoSetUserIdBitCanBeSet) {
  EXPECT_TRUE(OnlyOutside("touch f && chmod u+s f"));
}

TEST_P(Kernel, AMisspeltWaiverRunsNothing) {
  const std::string profile = SaveProfile("extends = 'exec'\n[containment]\nwaive = ['secomp']");
  const Finished finished = Inside("touch ran", {"-p", profile});
  EXPECT_EQ(finished.exit_code, 125);
  EXPECT_THAT(finished.err, HasSubstr("secomp"));
  EXPECT_FALSE(std::filesystem::exists(worktree / "ran"));
}

TEST_F(Namespaces, AHostThatRefusesNamespacesGetsOneMessageWithTheFix) {
  // A sandbox is such a host.
  std::filesystem::copy_file(CordonProgram(), worktree / "cordon");
  const Finished finished = Inside("mkdir /tmp/d; ./cordon exec -C /tmp/d -- echo ran");
  EXPECT_EQ(finished.exit_code, 125) << finished;
  EXPECT_EQ(finished.out, "");
  EXPECT_THAT(finished.err, HasSubstr("seccomp profile"));
}

TEST_F(Namespaces, Pid1CannotBeStarved) {
  // The controls are the same calls on the worker's own process.
  for (const char* command :
       {"chrt -i -p 0", "taskset -p $(taskset -p $$ | sed 's/.* //')", "prlimit --nofile=64 --pid",
        "renice -n 19 -p", "renice -n 19 -g", "ionice -c 3 -p", "ionice -c 3 -P"}) {
    EXPECT_THAT(Inside(fmt::format("{} 1", command)).err, HasSubstr("not permitted")) << command;
    EXPECT_EQ(Inside(fmt::format("{} $$", command)).exit_code, 0) << command;
  }
  const std::uint64_t one = (std::uint64_t{1} << 32) | 1;
  for (const std::string& call :
       {Call(SYS_prlimit64, fmt::format("{}, 0, 0, 0", one)), Call(SYS_sched_setattr, "1, 0, 0"),
        Call(SYS_sched_setparam, "1, 0"), Call(SYS_setpriority, fmt::format("0, {}, 19", one)),
        Call(SYS_setpriority, "2, 0, 19"), Call(SYS_ioprio_set, "3, 0, 0")}) {
    EXPECT_EQ(Inside(call).out, std::to_string(EPERM)) << call;
  }
  EXPECT_EQ(Inside("nice -n 19 ionice -c 3 chrt -b 0 prlimit --nofile=64 nice").out, "19\n");
}

CORDON_ON_EACH_BACK_END(Kernel);

}  // namespace
}  // namespace cordon::test
