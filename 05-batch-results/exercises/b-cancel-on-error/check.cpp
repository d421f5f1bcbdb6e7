#include <doctest/doctest.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "common/testing/gate.hpp"
#include "common/testing/scheduler.hpp"

#include ANSWER

using pools::exercise::Batch;
using pools::exercise::Ending;
using pools::exercise::Outcome;

namespace {

// Two workers and a canceller all start together, and job 2 fails if it gets to run.
void race_workers_with_cancel() {
  std::vector<int> runs(6);
  std::vector<std::function<bool()>> jobs(runs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    jobs[i] = [&runs, i] {
      ++runs[i];
      return i != 2;
    };
  }
  std::vector<std::optional<Ending>> endings(jobs.size());
  Batch batch(jobs);
  {
    const std::jthread first([&] { batch.work(); });
    const std::jthread canceller([&] { batch.cancel(); });
    const std::jthread second([&] { batch.work(); });
    while (const std::optional<Outcome> outcome = batch.receive()) {
      CHECK_MESSAGE(!endings.at(outcome->job).has_value(), "job ", outcome->job,
                    " has two outcomes");
      endings.at(outcome->job) = outcome->ending;
    }
  }
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Ending if_it_ran = i == 2 ? Ending::failed : Ending::succeeded;
    const bool truthful =
        runs[i] <= 1 && endings[i] == (runs[i] == 1 ? if_it_ran : Ending::cancelled);
    CHECK_MESSAGE(truthful, "job ", i, " ran ", runs[i], " times, and no outcome says so");
  }
}

}  // namespace

#ifndef SKIP_SCHEDULED

using pools::testing::explore;
using pools::testing::Gate;
using pools::testing::name_thread;
using pools::testing::settle;

namespace {

// A batch with two workers and a reader. Each job is held until the test finishes it.
class HeldBatch {
 public:
  explicit HeldBatch(std::size_t size) : jobs_(size), batch_(functions()) {
    for (int i = 0; i < 2; ++i) {
      threads_.emplace_back([this] {
        name_thread("worker");
        batch_.work();
      });
    }
    threads_.emplace_back([this] { read(); });
    settle();
  }

  void finish(std::size_t job, bool succeeds) {
    CHECK_MESSAGE(jobs_[job].gate.inside() == 1, "job ", job, " should be running");
    jobs_[job].succeeds = succeeds;
    jobs_[job].gate.open();
    settle();
  }

  void cancel() {
    batch_.cancel();
    settle();
  }

  // Compares what the reader has heard of each job with `expected`, where - means nothing yet.
  void expect(const std::string& expected) const {
    std::string heard;
    for (const Job& job : jobs_) {
      heard += (heard.empty() ? "" : " ") + job.heard;
      if (job.heard == "cancelled")
        CHECK_MESSAGE(job.gate.arrivals() == 0, "a job that started is reported as cancelled");
    }
    CHECK_MESSAGE(heard == expected, "job by job, the reader has heard [", heard, "], not [",
                  expected, "]");
    const bool all_heard = expected.find('-') == std::string::npos;
    CHECK_MESSAGE(ended_ == all_heard, "the stream should end just when every job has its outcome");
  }

 private:
  struct Job {
    Gate gate;
    bool succeeds = true;
    std::string heard = "-";
  };

  std::vector<std::function<bool()>> functions() {
    std::vector<std::function<bool()>> all;
    for (Job& job : jobs_) {
      all.emplace_back([&job] {
        job.gate.pass();
        return job.succeeds;
      });
    }
    return all;
  }

  void read() {
    name_thread("reader");
    while (const std::optional<Outcome> outcome = batch_.receive()) {
      std::string& heard = jobs_.at(outcome->job).heard;
      CHECK_MESSAGE(heard == "-", "job ", outcome->job, " has two outcomes");
      if (outcome->ending == Ending::succeeded) heard = "succeeded";
      if (outcome->ending == Ending::failed) heard = "failed";
      if (outcome->ending == Ending::cancelled) heard = "cancelled";
    }
    ended_ = true;
  }

  std::vector<Job> jobs_;
  Batch batch_;
  bool ended_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace

TEST_CASE("with no error every job runs") {
  explore({.schedules = 20}, [] {
    HeldBatch(0).expect("");
    HeldBatch batch(3);
    batch.finish(1, true);
    batch.expect("- succeeded -");
    batch.finish(2, true);
    batch.finish(0, true);
    batch.expect("succeeded succeeded succeeded");
  });
}

TEST_CASE("a job that is running at the cancel still gives its outcome") {
  explore({.schedules = 50}, [] {
    HeldBatch batch(3);
    batch.cancel();
    batch.expect("- - cancelled");
    batch.finish(0, true);
    batch.finish(1, true);
    batch.expect("succeeded succeeded cancelled");
  });
}

TEST_CASE("the first error cancels the jobs that have not started") {
  explore({.schedules = 50}, [] {
    HeldBatch batch(4);
    batch.finish(1, false);
    batch.expect("- failed cancelled cancelled");
    batch.finish(0, true);
    batch.expect("succeeded failed cancelled cancelled");
  });
}

TEST_CASE("no worker takes another job once a failure has been reported") {
  explore([] {
    const auto must_not_run = [] {
      FAIL("the reader had heard that job 0 failed, and yet job 1 started");
      return true;
    };
    Batch batch({[] { return false; }, must_not_run});
    const std::jthread worker([&] {
      name_thread("worker");
      batch.work();
    });
    while (const std::optional<Outcome> outcome = batch.receive()) {
      if (outcome->ending == Ending::failed) batch.work();  // as a worker that comes late
    }
  });
}

TEST_CASE("a second error or cancel repeats no outcome") {
  explore({.schedules = 50}, [] {
    HeldBatch batch(3);
    batch.finish(0, false);
    batch.cancel();
    batch.finish(1, false);
    batch.expect("failed failed cancelled");
  });
}

TEST_CASE("a cancel that races with the workers leaves one true outcome for each job") {
  explore(race_workers_with_cancel);
}

#endif
#ifndef SKIP_NATIVE

TEST_CASE("real threads work and cancel together") {
  for (int round = 0; round < 50; ++round) race_workers_with_cancel();
}

#endif
