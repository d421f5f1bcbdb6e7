#include "common/testing/scheduler/real.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstring>

namespace pools::testing::detail {

void* find_real(const char* name) {
  // AddressSanitizer replaces some of the same functions, and must still see each thread start.
  char intercepted[64];
  std::snprintf(intercepted, sizeof intercepted, "__interceptor_%s", name);
  if (void* found = dlsym(RTLD_DEFAULT, intercepted)) return found;

  // Before glibc 2.36, dlsym may give the obsolete first version of the condition functions.
  if (std::strstr(name, "pthread_cond_") == name) {
    if (void* found = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2")) return found;
  }
  return dlsym(RTLD_NEXT, name);
}

}  // namespace pools::testing::detail
