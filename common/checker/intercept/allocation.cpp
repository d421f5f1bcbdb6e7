// malloc and free. A scheduled thread gets the schedule's own heap.

#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "common/checker/core/baton.hpp"
#include "common/checker/intercept/real.hpp"
#include "common/checker/memory/heap.hpp"
#include "common/checker/memory/own.hpp"
#include "common/checker/memory/regions.hpp"

// glibc's other names for its own functions. REAL cannot find these, because it allocates.
extern "C" void* __libc_calloc(std::size_t count, std::size_t size);
extern "C" void* __libc_realloc(void* block, std::size_t size);
extern "C" void* __libc_memalign(std::size_t alignment, std::size_t size);

namespace pools::testing::detail {
namespace {

constexpr std::size_t usual_alignment = alignof(std::max_align_t);

void free_for(const void* caller, void* block) {
  if (!heap_region.contains(address_of(block))) {
    if (scheduled() && block != nullptr) record->left_traces = true;
    __libc_free(block);
  } else if (scheduled()) {
    // A library may count its references with atomics that the checker does not see.
    const int by_a_library = program_region.contains(address_of(caller)) ? 0 : 1;
    self->unchecked += by_a_library;
    deallocate(block);
    self->unchecked -= by_a_library;
  }
}

}  // namespace

extern "C" {

void* malloc(std::size_t size) noexcept {
  return scheduled() ? allocate(size, usual_alignment) : __libc_malloc(size);
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  if (!scheduled()) return __libc_calloc(count, size);
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) return nullptr;
  void* block = allocate(bytes, usual_alignment);
  return block == nullptr ? nullptr : std::memset(block, 0, bytes);
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  if (!scheduled()) return __libc_memalign(alignment, size);
  return allocate(size, std::max(alignment, usual_alignment));
}

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  *block = aligned_alloc(alignment, size);
  return *block == nullptr ? ENOMEM : 0;
}

void* realloc(void* old, std::size_t size) noexcept {
  if (old == nullptr) return malloc(size);
  if (!heap_region.contains(address_of(old))) {
    if (scheduled()) record->left_traces = true;
    return __libc_realloc(old, size);
  }
  void* block = malloc(size);
  if (block == nullptr) return nullptr;
  std::memcpy(block, old, std::min(size, block_at(address_of(old)).size));
  free_for(__builtin_return_address(0), old);
  return block;
}

std::size_t malloc_usable_size(void* block) noexcept {
  if (!heap_region.contains(address_of(block))) return REAL(malloc_usable_size)(block);
  return block_at(address_of(block)).size;
}

void free(void* block) noexcept { free_for(__builtin_return_address(0), block); }

}  // extern "C"

}  // namespace pools::testing::detail

// The library's operator new calls malloc, and can stay. Its operator delete would hide who calls.
// NOLINTBEGIN(misc-new-delete-overloads)
#define POOLS_DELETE(name, ...)                                           \
  void operator name(void* block __VA_OPT__(, ) __VA_ARGS__) noexcept {   \
    pools::testing::detail::free_for(__builtin_return_address(0), block); \
  }
POOLS_DELETE(delete, )
POOLS_DELETE(delete[], )
POOLS_DELETE(delete, std::size_t)
POOLS_DELETE(delete[], std::size_t)
POOLS_DELETE(delete, std::align_val_t)
POOLS_DELETE(delete, std::size_t, std::align_val_t)
// NOLINTEND(misc-new-delete-overloads)
