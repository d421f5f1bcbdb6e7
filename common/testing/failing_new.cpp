// Preloaded into a lesson's program to make it run out of memory at a chosen point. Counting calls
// of operator new from 1, those from FAIL_NEW_FROM to FAIL_NEW_TO throw. At its first failure it
// writes a line, so that the test knows when it has gone past the program's last allocation.

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>

namespace {

long setting(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nobody sets any
  return text != nullptr ? std::atol(text) : 0;
}

}  // namespace

void* operator new(std::size_t size) {
  static const long from = setting("FAIL_NEW_FROM");
  static const long to = setting("FAIL_NEW_TO");
  static std::atomic<long> calls = 0;

  const long call = ++calls;
  if (call == from) std::fputs("[operator new fails]\n", stderr);
  void* memory = from <= call && call <= to ? nullptr : std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
