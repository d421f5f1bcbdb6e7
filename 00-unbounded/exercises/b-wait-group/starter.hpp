// Exercise 00b: write WaitGroup. The task is in 00-unbounded/exercises/b-wait-group/README.md.
// Fails: wait blocks while one job is unfinished

#pragma once

#include <condition_variable>
#include <mutex>

namespace pools::exercise {

// Counts unfinished jobs. Any thread may call any function at any time.
class WaitGroup {
 public:
  // Announces `jobs` more jobs.
  void add(int jobs) {
    count_ += jobs;  // TODO: several threads may be here at once.
  }

  // Reports that one job has finished.
  void done() {
    --count_;  // TODO: the same here, and somebody may be waiting for this.
  }

  // Blocks until no job is unfinished.
  void wait() {
    // TODO: this does not wait.
  }

 private:
  int count_ = 0;
};

}  // namespace pools::exercise
