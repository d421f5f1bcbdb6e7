#pragma once

#include <memory>
#include <mutex>
#include <thread>
#include <utility>

namespace pools {

// Runs `work` on a new thread that nobody will join: the nearest thing to Go's `go work()`.
//
// `std::thread(work).detach()` should do. But in glibc 2.36, detach marks the thread and then reads
// the thread's memory once more; a thread that ends in between has freed it, and the program
// crashes. Among millions of short threads that does happen, so this one cannot end that early.
template <typename Work>
void start_detached(Work work) {
  const auto detaching = std::make_shared<std::mutex>();
  const std::lock_guard until_detached(*detaching);
  std::thread([detaching, work = std::move(work)]() mutable {
    work();
    const std::lock_guard wait_for_detach(*detaching);
  }).detach();
}

}  // namespace pools
