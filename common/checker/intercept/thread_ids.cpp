// A new thread may be given the id of one that has ended. The C library knows it by another, so
// each call that takes an id needs that one.

#include <pthread.h>

#include <csignal>

#include "common/checker/core/baton.hpp"
#include "common/checker/intercept/real.hpp"
#include "common/checker/model/models.hpp"

namespace pools::testing::detail {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a list
#define POOLS_TAKES_AN_ID(name, parameters, ...)                        \
  extern "C" int name parameters noexcept {                             \
    return REAL(name)(scheduled() ? real_handle(id) : id, __VA_ARGS__); \
  }
// NOLINTEND(bugprone-macro-parentheses)

POOLS_TAKES_AN_ID(pthread_kill, (pthread_t id, int signal), signal)
POOLS_TAKES_AN_ID(pthread_sigqueue, (pthread_t id, int signal, sigval value), signal, value)
POOLS_TAKES_AN_ID(pthread_getattr_np, (pthread_t id, pthread_attr_t* attributes), attributes)
POOLS_TAKES_AN_ID(pthread_getcpuclockid, (pthread_t id, clockid_t* clock), clock)
POOLS_TAKES_AN_ID(pthread_setname_np, (pthread_t id, const char* name), name)
POOLS_TAKES_AN_ID(pthread_getname_np, (pthread_t id, char* name, std::size_t size), name, size)
POOLS_TAKES_AN_ID(pthread_setschedprio, (pthread_t id, int priority), priority)
POOLS_TAKES_AN_ID(pthread_setschedparam, (pthread_t id, int policy, const sched_param* priority),
                  policy, priority)
POOLS_TAKES_AN_ID(pthread_getschedparam, (pthread_t id, int* policy, sched_param* priority), policy,
                  priority)
POOLS_TAKES_AN_ID(pthread_setaffinity_np, (pthread_t id, std::size_t size, const cpu_set_t* cpus),
                  size, cpus)
POOLS_TAKES_AN_ID(pthread_getaffinity_np, (pthread_t id, std::size_t size, cpu_set_t* cpus), size,
                  cpus)

}  // namespace pools::testing::detail
