#pragma once

// The system calls whose fate does not depend on their arguments. A call that is in neither list,
// nor given a rule in compile_filter.cc, fails with ENOSYS. That covers whatever is newer than
// these lists, and on purpose clone3 (a filter cannot see its flags) and io_uring (it makes calls
// that no filter sees): programs fall back to older ways on ENOSYS.
namespace cordon::sandbox {

inline constexpr const char* kAllowedCalls =
    // Descriptors
    "close close_range copy_file_range dup dup2 dup3 fadvise64 fallocate fcntl fdatasync flock "
    "fsync ftruncate lseek pipe pipe2 pread64 preadv preadv2 pwrite64 pwritev pwritev2 read "
    "readahead readv sendfile splice sync sync_file_range syncfs tee vmsplice write writev "
    // Files
    "access chdir chown creat faccessat faccessat2 fchdir fchown fchownat fgetxattr flistxattr "
    "fremovexattr fstat fstatfs futimesat getcwd getdents getdents64 getxattr lchown lgetxattr "
    "link linkat listxattr llistxattr lremovexattr lstat mkdir mkdirat mknod mknodat newfstatat "
    "open openat openat2 readlink readlinkat removexattr rename renameat renameat2 rmdir stat "
    "statfs statx symlink symlinkat truncate umask unlink unlinkat utime utimensat utimes "
    // Waiting
    "epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait eventfd eventfd2 "
    "futex futex_waitv get_robust_list inotify_add_watch inotify_init inotify_init1 "
    "inotify_rm_watch io_cancel io_destroy io_getevents io_pgetevents io_setup io_submit pause "
    "poll ppoll pselect6 restart_syscall select set_robust_list "
    // Memory
    "brk get_mempolicy madvise mbind membarrier memfd_create mincore mlock mlock2 mlockall mmap "
    "mprotect mremap msync munlock munlockall munmap pkey_alloc pkey_free pkey_mprotect "
    "remap_file_pages set_mempolicy "
    // Processes
    "arch_prctl execve execveat exit exit_group fork getcpu getpgid getpgrp getpid getppid "
    "getpriority getrandom getrlimit getrusage getsid gettid ioprio_get personality pidfd_open "
    "prctl rseq sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getattr "
    "sched_getparam sched_getscheduler sched_rr_get_interval sched_yield set_tid_address setpgid "
    "setrlimit setsid sysinfo times uname vfork wait4 waitid "
    // Credentials, which can only be given up
    "capget capset getegid geteuid getgid getgroups getresgid getresuid getuid "
    "landlock_add_rule landlock_create_ruleset landlock_restrict_self setfsgid setfsuid setgid "
    "setgroups setregid setresgid setresuid setreuid setuid "
    // Signals
    "kill pidfd_send_signal rt_sigaction rt_sigpending rt_sigprocmask rt_sigqueueinfo "
    "rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_tgsigqueueinfo sigaltstack signalfd signalfd4 "
    "tgkill tkill "
    // Time
    "alarm clock_getres clock_gettime clock_nanosleep getitimer gettimeofday nanosleep setitimer "
    "time timer_create timer_delete timer_getoverrun timer_gettime timer_settime timerfd_create "
    "timerfd_gettime timerfd_settime "
    // Sockets
    "accept accept4 bind connect getpeername getsockname getsockopt listen recvfrom recvmmsg "
    "recvmsg sendmmsg sendmsg sendto setsockopt shutdown "
    // Objects of the IPC namespace
    "mq_getsetattr mq_notify mq_open mq_timedreceive mq_timedsend mq_unlink msgctl msgget msgrcv "
    "msgsnd semctl semget semop semtimedop shmat shmctl shmdt shmget";

// EPERM, so that the error says what happened.
inline constexpr const char* kRefusedCalls =
    "acct add_key bpf chroot clock_settime delete_module fanotify_init finit_module init_module "
    "ioperm iopl kcmp kexec_file_load kexec_load keyctl mount open_by_handle_at perf_event_open "
    "pidfd_getfd process_madvise process_vm_readv process_vm_writev quotactl reboot "
    "request_key setdomainname setns settimeofday swapoff swapon syslog "
    "userfaultfd vhangup";

}  // namespace cordon::sandbox
