#pragma once

#include <pthread.h>
#include <sys/resource.h>

#include <array>
#include <cstddef>
#include <cstdio>

namespace pools {

// The most memory that this process has had resident.
inline std::size_t peak_rss_kib() {
#ifdef __APPLE__
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::size_t>(usage.ru_maxrss) / 1024;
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
  pthread_attr_t defaults;
  std::size_t bytes = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &bytes);
  pthread_attr_destroy(&defaults);
  return bytes / 1024;
}

}  // namespace pools
