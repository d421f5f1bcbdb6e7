#pragma once

#ifdef __linux__
#include <sched.h>
#endif

#include <algorithm>
#include <cstddef>
#include <thread>

#include "common/sync/pool/cpu_quota.hpp"

namespace pools {

// The CPUs on which the calling thread may run. `taskset` and a container's cpuset reduce them.
inline std::size_t allowed_cpus() {
#ifdef __linux__
  cpu_set_t sets[8] = {};  // The call fails if the kernel has more CPUs than fit here: 8 x 1,024.
  if (sched_getaffinity(0, sizeof sets, sets) == 0) {
    return static_cast<std::size_t>(CPU_COUNT_S(sizeof sets, sets));
  }
#endif
  return std::max(1U, std::thread::hardware_concurrency());  // 0 means "not known"
}

// Go's default for GOMAXPROCS: how many CPUs this process can keep busy, which is at least 1.
// std::thread::hardware_concurrency knows nothing of a container's quota.
inline std::size_t usable_cpus() { return std::min(allowed_cpus(), cgroup::cpu_quota()); }

}  // namespace pools
