#pragma once

#include <array>
#include <cstddef>
#include <cstdio>

#ifdef _WIN32
#include "common/harness/os/windows.hpp"
#else
#include <pthread.h>
#include <sys/resource.h>
#endif

namespace pools {

// The most memory that this process has had resident.
inline std::size_t peak_rss_kib() {
#if defined(_WIN32)
  PROCESS_MEMORY_COUNTERS counters{};
  GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
  return counters.PeakWorkingSetSize / 1024;
#elif defined(__APPLE__)
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) / 1024;  // A Mac gives it in bytes.
#else
  // Not getrusage: on Linux its figure starts from that of the program that launched this one.
  std::size_t kib = 0;
  if (std::FILE* status = std::fopen("/proc/self/status", "r")) {
    std::array<char, 256> line{};
    while (kib == 0 && std::fgets(line.data(), line.size(), status) != nullptr) {
      std::sscanf(line.data(), "VmHWM: %zu", &kib);
    }
    std::fclose(status);
  }
  return kib;
#endif
}

// The address space that each new thread reserves for its stack.
inline std::size_t thread_stack_kib() {
#ifdef _WIN32
  ULONG_PTR low = 0;
  ULONG_PTR high = 0;
  GetCurrentThreadStackLimits(&low, &high);  // Every thread gets the same as this one.
  return (high - low) / 1024;
#else
  pthread_attr_t defaults;
  std::size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return bytes / 1024;
#endif
}

}  // namespace pools
