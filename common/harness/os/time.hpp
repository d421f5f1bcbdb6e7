#pragma once

#include <chrono>
#include <cstddef>
#include <ctime>
#include <optional>

#ifdef _WIN32
#include "common/harness/os/windows.hpp"
#else
#include <sys/resource.h>
#endif

namespace pools {

// What all the threads of this process have used so far, those that have ended included.
struct CpuUse {
  std::chrono::nanoseconds time;  // in the program and in the kernel
  // How often a thread left its core, to wait or because its turn was over. Not on Windows.
  std::optional<std::size_t> context_switches;
};

#ifdef _WIN32

inline CpuUse cpu_use() {
  FILETIME created{}, ended{}, kernel{}, user{};
  GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
  const auto time = [](FILETIME t) {
    return std::chrono::nanoseconds(100) * (t.dwHighDateTime * 0x1'0000'0000 + t.dwLowDateTime);
  };
  return {time(kernel) + time(user), std::nullopt};
}

// Windows counts a thread's CPU time in steps of about 16 ms, which is longer than most jobs. So
// the ordinary clock takes its place.
inline std::chrono::nanoseconds thread_cpu_time() {
  return std::chrono::steady_clock::now().time_since_epoch();
}

#else

inline CpuUse cpu_use() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto time = [](timeval t) {
    return std::chrono::seconds(t.tv_sec) + std::chrono::microseconds(t.tv_usec);
  };
  return {time(usage.ru_utime) + time(usage.ru_stime),
          static_cast<std::size_t>(usage.ru_nvcsw + usage.ru_nivcsw)};
}

inline std::chrono::nanoseconds thread_cpu_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

#endif

}  // namespace pools
