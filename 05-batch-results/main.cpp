// Lesson 05: one thread queues a batch of jobs, and another reads their results as they finish.

#include <optional>
#include <string>
#include <thread>

#include "05-batch-results/batch.hpp"
#include "05-batch-results/in_order.hpp"
#include "common/harness/harness.hpp"  // Run and the job: see run.hpp, beside it
#include "common/sync/defer.hpp"
#include "common/sync/detach.hpp"
#include "common/sync/wait_group.hpp"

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
    must(batch.queue([&run, i] { return JobResult{i, run.compute(i)}; }));
  }
}

void stream(Run& run) {
  BatchPool pool(run.workers());
  Batch<JobResult> batch(pool, run.queue());
  const std::jthread producer([&] { run.recover([&] { queue_all(run, batch); }); });

  for (Outcome<JobResult>& outcome : batch.results()) {
    run.recover([&] {
      JobResult& result = outcome.value();  // If the job threw, this throws the same exception.
      run.store(result.index, std::move(result.text));
    });
  }
}

// The results come in the order of the items, so they need no index. The first error ends the run.
void ordered(Run& run) {
  std::size_t taken = 0;
  std::size_t stored = 0;
  const auto next = [&] { return taken < run.items() ? std::optional(taken++) : std::nullopt; };
  must(for_each_in_order(
      next, run.workers(), [&](std::size_t i) { return run.compute(i); },
      [&](std::string text) { run.store(stored++, std::move(text)); }, {.window = run.queue()}));
}

// How go-playground/pool collects a batch: each queued job gets a goroutine that waits for its
// result. So the pool limits the jobs that run, but nothing limits the threads that wait.
void waiters(Run& run) {
  BatchPool pool(run.workers(), {.queue_capacity = run.items() + 1});
  WaitGroup group;
  for (std::size_t i = 0; i < run.items(); ++i) {
    run.stop_at_ceiling();
    auto unit = must(pool.queue([&run, i] { return run.compute(i); }));
    start_detached([&run, i, done = group.add_guarded(), unit = std::move(unit)] {
      must(unit->wait());
      run.recover([&] { run.store(i, std::move(unit->take().value())); });
    });
  }
  group.wait();
}

const Lesson lesson{
    .name = "05-batch-results",
    .variants = {{.name = "stream",
                  .run = stream,
                  .summary = "one thread queues, and the main thread reads results",
                  .mirrors = "Jasonkay, go-playground/pool",
                  .bound = {.per_worker = 1, .extra = 2},
                  .has_queue = true},
                 {.name = "ordered",
                  .run = ordered,
                  .summary = "results in the order of the items, in bounded memory",
                  .mirrors = "Jasonkay, go-playground/pool, taken further",
                  .has_queue = true},
                 {.name = "waiters",
                  .run = waiters,
                  .summary = "the library's form, which limits jobs but not threads",
                  .mirrors = "Jasonkay, go-playground/pool",
                  .bound = {.per_item = 1, .per_worker = 1},
                  .claimed = ThreadBound{.per_worker = 1, .extra = 2}}}};

int main(int argc, char** argv) { return run_lesson(lesson, argc, argv); }
