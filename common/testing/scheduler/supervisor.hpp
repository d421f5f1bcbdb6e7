#pragma once

#include "common/testing/scheduler/run.hpp"

namespace pools::testing::detail {

// Runs a job in a child process, and keeps what became of it. The child may deadlock, crash or
// spin: the constructor returns all the same, with a verdict.
class Attempt {
 public:
  explicit Attempt(const Job& job);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  ~Attempt();

  bool failed() const { return run_->verdict != Verdict::none; }
  const Run& result() const { return *run_; }

 private:
  Run* run_;
};

}  // namespace pools::testing::detail
