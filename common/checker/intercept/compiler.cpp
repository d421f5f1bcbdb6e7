// The calls that -fsanitize=thread puts into the tested code: before each access to memory, and at
// the start and end of each function. The code is linked to these, and not to ThreadSanitizer.

#include <cstring>

#include "common/checker/core/baton.hpp"
#include "common/checker/memory/stacks.hpp"

namespace pools::testing::detail {
namespace {

// Inlined, so that the builtin gives the stack pointer of the tested function.
[[gnu::always_inline]] inline void access(Action action, const void* address, std::size_t size) {
  if (!scheduled()) return;
  set_stack_pointer(address_of(__builtin_dwarf_cfa()));
  check_access({action, address_of(address), size});
}

// A function's frame pointer points at that of its caller.
[[gnu::always_inline]] inline Address callers_frame_pointer() {
  return *static_cast<const Address*>(__builtin_frame_address(0));
}

}  // namespace

#define POOLS_ACCESSES_OF(kind, size)                                                    \
  void __tsan_##kind##read##size(void* address) { access(Action::read, address, size); } \
  void __tsan_##kind##write##size(void* address) { access(Action::write, address, size); }

#define POOLS_ACCESSES(kind) \
  POOLS_ACCESSES_OF(kind, 1) \
  POOLS_ACCESSES_OF(kind, 2) \
  POOLS_ACCESSES_OF(kind, 4) \
  POOLS_ACCESSES_OF(kind, 8) \
  POOLS_ACCESSES_OF(kind, 16)

extern "C" {

POOLS_ACCESSES()
POOLS_ACCESSES(unaligned_)

void __tsan_read_range(void* address, std::size_t size) { access(Action::read, address, size); }
void __tsan_write_range(void* address, std::size_t size) { access(Action::write, address, size); }

void __tsan_vptr_read(void** table) { access(Action::read, table, sizeof *table); }

// A destructor begins by storing its own class's table of virtual functions, often the same one.
void __tsan_vptr_update(void** table, void* value) {
  access(*table == value ? Action::read : Action::write, table, sizeof *table);
}

void __tsan_func_entry(void* /*caller*/) {
  if (!scheduled()) return;
  enter_frame(address_of(__builtin_dwarf_cfa()), callers_frame_pointer(),
              address_of(__builtin_return_address(0)));
}

void __tsan_func_exit() {
  if (scheduled()) leave_frame(callers_frame_pointer());
}

void __tsan_init() {}

// Newer versions of libstdc++ describe the lock inside atomic<shared_ptr> with these. It is built
// on atomics, which say enough.
void __tsan_mutex_destroy() {}
void __tsan_mutex_pre_lock() {}
void __tsan_mutex_post_lock() {}
void __tsan_mutex_pre_unlock() {}
void __tsan_mutex_post_unlock() {}
void __tsan_mutex_pre_signal() {}
void __tsan_mutex_post_signal() {}

// The compiler leaves memcpy and its kin as calls. The linker's --wrap sends the tested code's
// calls here, and no library's. flags.txt lists them.

void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  access(Action::read, from, size);
  access(Action::write, to, size);
  return std::memmove(to, from, size);
}
void* __wrap_memcpy(void*, const void*, std::size_t) __attribute__((alias("__wrap_memmove")));
void* __tsan_memcpy(void*, const void*, std::size_t) __attribute__((alias("__wrap_memmove")));
void* __tsan_memmove(void*, const void*, std::size_t) __attribute__((alias("__wrap_memmove")));

void* __wrap_memset(void* to, int byte, std::size_t size) {
  access(Action::write, to, size);
  return std::memset(to, byte, size);
}
void* __tsan_memset(void*, int, std::size_t) __attribute__((alias("__wrap_memset")));

int __wrap_memcmp(const void* left, const void* right, std::size_t size) {
  access(Action::read, left, size);
  access(Action::read, right, size);
  return std::memcmp(left, right, size);
}

std::size_t __wrap_strlen(const char* text) {
  access(Action::read, text, 1);  // first, since dead memory may have no end
  const std::size_t length = std::strlen(text);
  access(Action::read, text, length + 1);
  return length;
}

int __wrap_strcmp(const char* left, const char* right) {
  access(Action::read, left, std::strlen(left) + 1);
  access(Action::read, right, std::strlen(right) + 1);
  return std::strcmp(left, right);
}

char* __wrap_strcpy(char* to, const char* from) {
  const std::size_t size = std::strlen(from) + 1;
  access(Action::read, from, size);
  access(Action::write, to, size);
  return static_cast<char*>(std::memmove(to, from, size));
}

char* __wrap_strncpy(char* to, const char* from, std::size_t size) {
  access(Action::read, from, std::min(size, strnlen(from, size) + 1));
  access(Action::write, to, size);
  return std::strncpy(to, from, size);
}

char* __wrap_strcat(char* to, const char* from) {
  const std::size_t used = std::strlen(to);
  const std::size_t size = std::strlen(from) + 1;
  access(Action::read, to, used);
  access(Action::read, from, size);
  access(Action::write, to + used, size);
  std::memmove(to + used, from, size);
  return to;
}

}  // extern "C"

}  // namespace pools::testing::detail
