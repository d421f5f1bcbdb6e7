// std::mutex calls nothing when it is made or destroyed, so an address does not identify one. But
// a new one is all zeros. At its first use the scheduler writes a tag into its last bytes: zeros
// then mean new, a tag means known, and anything else means that the memory has gone to other use.

#include "common/testing/scheduler/objects.hpp"

#include <malloc.h>

#include <cstring>

#include "common/testing/scheduler/core.hpp"

namespace pools::testing::detail {
namespace {

struct Tag {
  std::uint64_t magic;
  std::uint32_t schedule;  // a static object outlives its schedule
  std::int32_t index;
};
constexpr std::uint64_t tag_magic = 0x5c4ed01e'7a66ed01;

[[noreturn]] void fail_as_destroyed(const char* kind) {
  fail(Verdict::misuse, "Use after destruction: %s uses a %s that no longer exists.", self->name,
       kind);
}

}  // namespace

Object& model_at(void* end_of_object, const char* kind) {
  void* const place = static_cast<char*>(end_of_object) - sizeof(Tag);
  Tag tag;
  std::memcpy(&tag, place, sizeof tag);

  const bool is_new = tag.magic == 0 && tag.schedule == 0 && tag.index == 0;
  if (!is_new && tag.magic != tag_magic) fail_as_destroyed(kind);

  const auto this_schedule = static_cast<std::uint32_t>(run->passed);
  if (is_new || tag.schedule != this_schedule) {
    if (run->object_count == max_objects) {
      fail(Verdict::unmodelled, "The scenario uses more than %d mutexes and condition variables.",
           max_objects);
    }
    tag = {tag_magic, this_schedule, run->object_count++};
    run->objects[tag.index] = {};
    std::memcpy(place, &tag, sizeof tag);
  }
  if (tag.index < 0 || tag.index >= run->object_count || run->objects[tag.index].destroyed) {
    fail_as_destroyed(kind);
  }
  return run->objects[tag.index];
}

}  // namespace pools::testing::detail

// Freed memory is overwritten, tags and all. AddressSanitizer has a better free() of its own.
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define POOLS_ADDRESS_SANITIZER
#endif
#endif
#if !defined(__SANITIZE_ADDRESS__) && !defined(POOLS_ADDRESS_SANITIZER)

extern "C" void __libc_free(void* block);  // NOLINT(bugprone-reserved-identifier): glibc's name

extern "C" void free(void* block) noexcept {
  using namespace pools::testing::detail;
  if (scheduled() && block != nullptr) std::memset(block, dead_byte, malloc_usable_size(block));
  __libc_free(block);
}

#endif
