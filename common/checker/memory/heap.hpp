#pragma once

// The heap of one schedule. It never gives out an address twice, and leaves a gap after each block,
// so it can tell a use of freed memory, or of memory past the end of a block.

#include <cstddef>
#include <cstdint>

#include "common/checker/memory/access.hpp"

namespace pools::testing::detail {

struct Block {
  Address begin;
  std::size_t size;
  std::uint32_t freed_at;  // the number of that access, or 0
};

void reset_heap();
bool heap_is_empty();

void* allocate(std::size_t size, std::size_t alignment);  // null if no machine could give as much
void deallocate(void* block);

// The last block that begins at or before this address of the heap.
const Block& block_at(Address address);

void check_heap_access(const Use& use);

}  // namespace pools::testing::detail
