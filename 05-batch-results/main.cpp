// Lesson 05: one thread queues a batch of jobs, and another reads their results as they finish.

#include <stop_token>
#include <string>
#include <thread>

#include "05-batch-results/batch.hpp"
#include "common/harness/harness.hpp"

using namespace pools;

// Results arrive in any order, so each says where it belongs.
struct JobResult {
  std::size_t index;
  std::string text;
};

void queue_all(Run& run, Batch<JobResult>& batch) {
  // However this function ends, the reader must hear that no more is coming.
  const Defer complete([&] { batch.queue_complete(); });
  for (std::size_t i = 0; i < run.items(); ++i) {
    must(batch.queue([&run, i](const std::stop_token&) { return JobResult{i, run.compute(i)}; }));
  }
}

void stream(Run& run) {
  BatchPool pool(run.workers());
  Batch<JobResult> batch(pool, run.queue());
  const std::jthread producer([&] { run.recover([&] { queue_all(run, batch); }); });

  for (Outcome<JobResult>& outcome : batch.results()) {
    if (outcome.has_error()) {
      run.fail(outcome.error());
    } else {
      run.store(outcome.value().index, std::move(outcome.value().text));
    }
  }
}

const Lesson lesson{.name = "05-batch-results",
                    .variants = {{.name = "stream",
                                  .run = stream,
                                  .summary = "one thread queues, and the main thread reads results",
                                  .mirrors = "Jasonkay, go-playground/pool",
                                  .bound = {.per_worker = 1, .extra = 2},
                                  .has_queue = true}}};

int main(int argc, char** argv) { return run_lesson(lesson, argc, argv); }
