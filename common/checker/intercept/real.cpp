#include "common/checker/intercept/real.hpp"

#include <dlfcn.h>

#include <cstring>

#include "common/checker/core/baton.hpp"

namespace pools::testing::detail {

void* find_real(const char* symbol) {
  const Unscheduled loader;
  // Before glibc 2.36, dlsym may give the obsolete first version of the condition functions.
  if (std::strstr(symbol, "pthread_cond_") == symbol) {
    if (void* found = dlvsym(RTLD_NEXT, symbol, "GLIBC_2.3.2")) return found;
  }
  return dlsym(RTLD_NEXT, symbol);
}

}  // namespace pools::testing::detail
