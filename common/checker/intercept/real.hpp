#pragma once

// The checker is a shared library that defines pthread_mutex_lock and its kin itself, and it comes
// before the C library, so the loader prefers its definitions. REAL(name) is the displaced
// function.

namespace pools::testing::detail {

void* find_real(const char* symbol);

template <auto* replacement>
auto real(const char* symbol) {
  // Not a static with an initialiser: the guard of one is intercepted too.
  static void* cache = nullptr;
  void* found = __atomic_load_n(&cache, __ATOMIC_RELAXED);
  if (found == nullptr) {
    found = find_real(symbol);
    __atomic_store_n(&cache, found, __ATOMIC_RELAXED);
  }
  return reinterpret_cast<decltype(replacement)>(found);
}

}  // namespace pools::testing::detail

#define REAL(name) (::pools::testing::detail::real<&::name>(#name))
