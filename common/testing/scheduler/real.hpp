#pragma once

// The scheduler defines pthread_mutex_lock and its kin itself, and the linker prefers the
// program's definitions to the C library's. REAL(name) is the function that was displaced.

namespace pools::testing::detail {

void* find_real(const char* name);

template <auto* replacement>
auto real(const char* name) {
  // Not a static with an initialiser: its guard may wait on a futex, which leads back here.
  static void* cache = nullptr;
  void* found = __atomic_load_n(&cache, __ATOMIC_RELAXED);
  if (found == nullptr) {
    found = find_real(name);
    __atomic_store_n(&cache, found, __ATOMIC_RELAXED);
  }
  return reinterpret_cast<decltype(replacement)>(found);
}

}  // namespace pools::testing::detail

#define REAL(name) (::pools::testing::detail::real<&::name>(#name))
