#pragma once

// What Linux knows of a thread that has just been joined. Other systems are not asked.

#ifdef __linux__
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

#include <array>
#include <cstdio>
#include <cstring>

namespace pools {

#ifdef __linux__

inline long own_kernel_id() { return syscall(SYS_gettid); }

// Whether the thread with this id has ended, and is still counted.
inline bool kernel_is_clearing_away(long id) {
  // Signal 0 is never delivered: it only asks whether the thread exists. Nearly always it does not.
  if (syscall(SYS_tgkill, getpid(), id, 0) != 0) return false;

  // The kernel reuses ids, so this may be a new thread. Ours has the flag PF_EXITING. In proc(5)
  // the flags are the seventh field after the name, which is in brackets and may hold anything.
  // A stream would turn a failed allocation into "no such thread", so this allocates nothing.
  std::array<char, 64> path{};
  std::snprintf(path.data(), path.size(), "/proc/self/task/%ld/stat", id);
  const int file = open(path.data(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  std::array<char, 256> line{};
  const bool was_read = read(file, line.data(), line.size() - 1) > 0;
  close(file);
  if (!was_read) return false;

  unsigned long flags = 0;
  std::sscanf(std::strrchr(line.data(), ')'), ") %*s %*s %*s %*s %*s %*s %lu", &flags);
  constexpr unsigned long exiting = 0x4;
  return (flags & exiting) != 0;
}

#else

inline long own_kernel_id() { return 0; }
inline bool kernel_is_clearing_away(long /*id*/) { return false; }

#endif

}  // namespace pools
