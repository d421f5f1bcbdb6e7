#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

#if defined(_WIN32)
#include "common/harness/os/windows.hpp"
#elif defined(__APPLE__)
#include <libproc.h>
#include <sys/sysctl.h>
#include <unistd.h>
#else
#include <sys/stat.h>
#endif

namespace pools {

// Each system gives three things:
// - all_threads: every thread of this process, or 0 if the system does not tell.
// - thread_count_is_slow: whether asking takes much longer than starting a thread.
// - os_thread_limit: the most threads that one process may have, where that number is small.
#if defined(_WIN32)

inline std::size_t all_threads() {
  const HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  if (snapshot == INVALID_HANDLE_VALUE) return 0;
  PROCESSENTRY32 process{};
  process.dwSize = sizeof process;
  bool found = Process32First(snapshot, &process);
  while (found && process.th32ProcessID != GetCurrentProcessId()) {
    found = Process32Next(snapshot, &process);
  }
  CloseHandle(snapshot);
  return found ? process.cntThreads : 0;
}
inline constexpr bool thread_count_is_slow = true;  // The snapshot lists every process.
inline std::size_t os_thread_limit() { return SIZE_MAX; }

#elif defined(__APPLE__)

inline std::size_t all_threads() {
  proc_taskinfo info{};
  const bool known = proc_pidinfo(getpid(), PROC_PIDTASKINFO, 0, &info, sizeof info) > 0;
  return known ? static_cast<std::size_t>(info.pti_threadnum) : 0;
}
inline constexpr bool thread_count_is_slow = false;
inline std::size_t os_thread_limit() {
  int limit = 2048;  // that of a small Mac
  std::size_t size = sizeof limit;
  sysctlbyname("kern.num_taskthreads", &limit, &size, nullptr, 0);
  return static_cast<std::size_t>(limit);
}

#else

// The folder has a subfolder for each thread, and its link count is 2 plus their number. That is
// one cheap call, where /proc/self/stat visits every thread to add up their times.
inline std::size_t all_threads() {
  struct stat info {};
  return stat("/proc/self/task", &info) == 0 && info.st_nlink > 2 ? info.st_nlink - 2 : 0;
}
inline constexpr bool thread_count_is_slow = false;
inline std::size_t os_thread_limit() { return SIZE_MAX; }

#endif

// The main thread, and any that the system or an emulator started before the program did.
inline const std::size_t threads_before_main = all_threads();

// ThreadSanitizer starts one thread of its own beside the program's first.
#if defined(__SANITIZE_THREAD__)
inline constexpr std::size_t sanitizer_threads = 1;
#elif defined(__has_feature)
inline constexpr std::size_t sanitizer_threads = __has_feature(thread_sanitizer) ? 1 : 0;
#else
inline constexpr std::size_t sanitizer_threads = 0;
#endif

// The main thread and those that the program has started, as the kernel sees them: Go's
// runtime.NumGoroutine().
inline std::size_t os_thread_count() {
  const std::size_t count = all_threads();
  if (count == 0) throw std::runtime_error("this system does not tell a process its thread count");
  const std::size_t not_started_by_us = threads_before_main + sanitizer_threads;
  return 1 + (count > not_started_by_us ? count - not_started_by_us : 0);
}

}  // namespace pools
