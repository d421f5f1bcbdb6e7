#pragma once

// On a scheduled thread, malloc gives the tested code's heap. The checker's own tables must stay
// out of that, so they take their memory straight from the C library.

#include <cstddef>
#include <functional>
#include <new>
#include <unordered_map>
#include <utility>
#include <vector>

extern "C" void* __libc_malloc(std::size_t size);
extern "C" void __libc_free(void* block);

namespace pools::testing::detail {

template <typename T>
struct OwnAllocator {
  using value_type = T;

  OwnAllocator() = default;
  template <typename Other>
  OwnAllocator(const OwnAllocator<Other>& /*other*/) {}
  bool operator==(const OwnAllocator&) const = default;

  T* allocate(std::size_t count) {
    void* block = __libc_malloc(count * sizeof(T));  // NOLINT(bugprone-sizeof-expression)
    if (block == nullptr) throw std::bad_alloc();
    return static_cast<T*>(block);
  }
  void deallocate(T* block, std::size_t /*count*/) { __libc_free(block); }
};

template <typename T>
using OwnVector = std::vector<T, OwnAllocator<T>>;

template <typename Key, typename T>
using OwnMap = std::unordered_map<Key, T, std::hash<Key>, std::equal_to<>,
                                  OwnAllocator<std::pair<const Key, T>>>;

}  // namespace pools::testing::detail
