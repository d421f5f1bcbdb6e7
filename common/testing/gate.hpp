#pragma once

#include <algorithm>
#include <condition_variable>
#include <mutex>

namespace pools::testing {

// Holds jobs until the test lets them go, so that a test states an order instead of sleeping.
// It works on native threads and under the scheduler. It must outlive every call of pass().
class Gate {
 public:
  // Blocks until the gate is open, or until let_through() covers this arrival.
  void pass() {
    std::unique_lock lock(mutex_);
    const int ticket = ++arrivals_;
    peak_inside_ = std::max(peak_inside_, ++inside_);
    arrived_.notify_all();
    released_.wait(lock, [&] { return open_ || ticket <= allowed_; });
    --inside_;
  }

  // Releases everyone, now and for good.
  void open() {
    const std::lock_guard lock(mutex_);
    open_ = true;
    released_.notify_all();
  }

  // Releases `n` more callers in their order of arrival, whether or not they have arrived yet.
  void let_through(int n) {
    const std::lock_guard lock(mutex_);
    allowed_ += n;
    released_.notify_all();
  }

  // Blocks until pass() has been called `n` times in all.
  void wait_for_arrivals(int n) {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [&] { return arrivals_ >= n; });
  }

  // How many calls of pass() there have been, how many are held now, and the most held at once.
  int arrivals() const { return read(arrivals_); }
  int inside() const { return read(inside_); }
  int peak_inside() const { return read(peak_inside_); }

 private:
  int read(const int& counter) const {
    const std::lock_guard lock(mutex_);
    return counter;
  }

  mutable std::mutex mutex_;  // guards everything below
  std::condition_variable arrived_;
  std::condition_variable released_;
  bool open_ = false;
  int allowed_ = 0;
  int arrivals_ = 0;
  int inside_ = 0;
  int peak_inside_ = 0;
};

}  // namespace pools::testing
