#pragma once

// The system calls that confined code may make, as a filter for seccomp(2). Any other fails as if
// the kernel lacked it. So there are no sockets, no changes to a file's mode, owner or times, and
// no way out of the process group. Which files may be opened is for Landlock to say.

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

namespace confine {

#if defined(__x86_64__)
inline constexpr std::uint32_t architecture = AUDIT_ARCH_X86_64;
#elif defined(__AARCH64EL__)
inline constexpr std::uint32_t architecture = AUDIT_ARCH_AARCH64;
#else
inline constexpr std::uint32_t architecture = 0;  // There is no filter for this processor.
#endif

using Numbers = std::initializer_list<std::uint32_t>;
using Action = std::uint32_t;

inline constexpr Action allow = SECCOMP_RET_ALLOW;
inline constexpr Action deny = SECCOMP_RET_ERRNO | ENOSYS;

// clang-format off
inline constexpr Numbers harmless_calls = {
    // Threads, and the process itself.
    SYS_futex, SYS_sched_yield, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_membarrier,
    SYS_execve, SYS_wait4, SYS_waitid, SYS_exit, SYS_exit_group, SYS_restart_syscall, SYS_umask,
    // Memory.
    SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_msync, SYS_brk,
    // Its own signals and timers.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_getitimer, SYS_setitimer, SYS_timer_create,
    SYS_timer_settime, SYS_timer_gettime, SYS_timer_delete, SYS_nanosleep, SYS_clock_nanosleep,
    // Questions.
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getuid, SYS_geteuid, SYS_getgid,
    SYS_getegid, SYS_getgroups, SYS_getcpu, SYS_getrandom, SYS_getrusage, SYS_getpriority,
    SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_get_priority_min,
    SYS_sched_get_priority_max, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_times,
    SYS_uname, SYS_sysinfo,
    // What is open already, and pipes.
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek, SYS_close,
    SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_fstat, SYS_fstatfs, SYS_getdents64, SYS_dup,
    SYS_dup3, SYS_pipe2, SYS_eventfd2, SYS_memfd_create, SYS_ppoll, SYS_pselect6,
    // Paths. Landlock rules over those that change anything.
    SYS_getcwd, SYS_chdir, SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_readlinkat, SYS_unlinkat,
    SYS_renameat2,
#if defined(__x86_64__)  // The older forms of some of the above.
    SYS_arch_prctl, SYS_fork, SYS_vfork, SYS_pause, SYS_alarm, SYS_time, SYS_getpgrp, SYS_dup2,
    SYS_pipe, SYS_poll, SYS_select, SYS_stat, SYS_lstat, SYS_access, SYS_readlink, SYS_unlink,
    SYS_rename,
#endif
#if defined(SYS_renameat)
    SYS_renameat,
#endif
};
// clang-format on

// The first argument of each is a process or a thread, or 0 for the caller's own.
inline constexpr Numbers calls_on_a_process = {SYS_kill,
                                               SYS_tkill,

                                               SYS_rt_sigqueueinfo,
                                               SYS_prlimit64,
                                               SYS_sched_setparam,
                                               SYS_sched_setaffinity,
                                               SYS_sched_setscheduler};

class Filter {
 public:
  // `on_another_process` is what becomes of a call that names a process by its id.
  explicit Filter(Action on_another_process) {
    load(offsetof(seccomp_data, arch));
    code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, architecture, 1, 0));
    answer(deny);
    load(offsetof(seccomp_data, nr));
    for (const std::uint32_t call : harmless_calls) answer_if(call, allow);
    for (const std::uint32_t call : calls_on_a_process) {
      by_argument(call, 0, all_bits, {0}, allow, on_another_process);
    }
    // Signal 0 is none. With it the checker asks, very often, whether a thread has gone.
    by_argument(SYS_tgkill, 2, all_bits, {0}, allow, on_another_process);

    // A new thread or process, but no new namespace.
    by_argument(SYS_clone, 0,
                CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC |
                    CLONE_NEWUTS | CLONE_NEWCGROUP,
                {0}, allow, deny);
    // Before Linux 6.2, Landlock lets a file be emptied by an open that does not ask to write.
    const Numbers modes = {O_RDONLY, O_WRONLY, O_RDWR, O_WRONLY | O_TRUNC, O_RDWR | O_TRUNC};
    by_argument(SYS_openat, 2, O_ACCMODE | O_TRUNC, modes, allow, deny);
#if defined(SYS_open)
    by_argument(SYS_open, 1, O_ACCMODE | O_TRUNC, modes, allow, deny);
#endif
    // Other commands lock a file, or have the kernel signal any process.
    by_argument(SYS_fcntl, 1, all_bits,
                {F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL}, allow, deny);
    by_argument(SYS_prctl, 0, all_bits, {PR_SET_PDEATHSIG, PR_SET_NAME, PR_GET_NAME}, allow, deny);
    // These two are of use only to the launcher, which is under the same filter.
    by_argument(SYS_ioctl, 1, all_bits, {SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND}, allow,
                SECCOMP_RET_ERRNO | ENOTTY);
    answer(deny);
  }

  sock_fprog program() { return {static_cast<unsigned short>(code_.size()), code_.data()}; }

 private:
  static constexpr std::uint32_t all_bits = ~0U;

  void load(std::size_t offset) {
    code_.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<std::uint32_t>(offset)));
  }

  void answer(Action action) { code_.push_back(BPF_STMT(BPF_RET, action)); }

  void answer_if(std::uint32_t value, Action action) {
    code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, value, 0, 1));
    answer(action);
  }

  // Looks at some of the low 32 bits of one argument, which are all that these calls use of it.
  void by_argument(std::uint32_t call, std::size_t index, std::uint32_t bits, Numbers values,
                   Action if_listed, Action otherwise) {
    const auto length = static_cast<std::uint8_t>(2 * values.size() + 3);
    code_.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, call, 0, length));
    load(offsetof(seccomp_data, args) + index * sizeof(std::uint64_t));
    code_.push_back(BPF_STMT(BPF_ALU | BPF_AND, bits));
    for (const std::uint32_t value : values) answer_if(value, if_listed);
    answer(otherwise);
  }

  std::vector<sock_filter> code_;
};

}  // namespace confine
