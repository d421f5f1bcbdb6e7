#pragma once

#include <cstddef>
#include <stdexcept>

#ifdef __APPLE__
#include <libproc.h>
#include <unistd.h>
#else
#include <fcntl.h>
#include <sys/stat.h>
#endif

namespace pools {

// ThreadSanitizer starts one thread of its own beside the program's first.
#if defined(__SANITIZE_THREAD__)
inline constexpr std::size_t sanitizer_threads = 1;
#elif defined(__has_feature)
inline constexpr std::size_t sanitizer_threads = __has_feature(thread_sanitizer) ? 1 : 0;
#else
inline constexpr std::size_t sanitizer_threads = 0;
#endif

// How many threads this process has, as the kernel sees it: Go's runtime.NumGoroutine().
inline std::size_t os_thread_count() {
#ifdef __APPLE__
  proc_taskinfo info{};
  const bool known = proc_pidinfo(getpid(), PROC_PIDTASKINFO, 0, &info, sizeof info) > 0;
  const auto count = static_cast<std::size_t>(info.pti_threadnum);
#else
  // The folder has a subfolder for each thread, and its link count is 2 plus their number. That is
  // one cheap call, where /proc/self/stat visits every thread to add up their times.
  static const int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  struct stat info {};
  const bool known = fstat(folder, &info) == 0 && info.st_nlink > 2;
  const std::size_t count = info.st_nlink - 2;
#endif
  if (!known) throw std::runtime_error("this system does not tell a process its thread count");
  return count > 1 ? count - sanitizer_threads : count;
}

}  // namespace pools
