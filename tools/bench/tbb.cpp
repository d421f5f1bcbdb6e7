// The job on oneTBB.

#include <oneapi/tbb/concurrent_queue.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include "tools/bench/contender.hpp"

using namespace pools;

// oneTBB counts the calling thread, which runs tasks too while it waits. So "N workers" can be read
// as N threads in all, or as N beside the submitters. The benchmark tries both.
template <typename Work>
void in_arena(std::size_t workers, std::size_t submitters, const Run& run, Work work) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, workers + 1);
  tbb::task_arena arena(static_cast<int>(workers + submitters), static_cast<unsigned>(submitters));
  submit_from(submitters, run, [&](std::size_t begin, std::size_t end) {
    arena.execute([&] { work(begin, end); });
  });
}

template <std::size_t submitters, bool caller_is_a_worker>
void task_group(Run& run) {
  const std::size_t workers = run.workers() - (caller_is_a_worker ? 1 : 0);
  in_arena(workers, submitters, run, [&](std::size_t begin, std::size_t end) {
    tbb::task_group group;
    for (std::size_t i = begin; i < end; ++i) group.run([&run, i] { run.job(i); });
    group.wait();
  });
}

void parallel_for(Run& run) {
  in_arena(run.workers() - 1, 1, run, [&](std::size_t begin, std::size_t end) {
    tbb::parallel_for(begin, end, [&](std::size_t i) { run.job(i); });
  });
}

// Results in order, with as many items under way as lesson 05's window allows.
template <bool caller_is_a_worker>
void pipeline(Run& run) {
  using tbb::filter_mode;
  std::size_t taken = 0;
  std::size_t stored = 0;
  const auto next = [&](tbb::flow_control& flow) {
    if (taken == run.items()) flow.stop();
    return taken == run.items() ? taken : taken++;
  };
  const auto job = [&](std::size_t i) { return run.compute(i); };
  const auto use = [&](std::string text) { run.store(stored++, std::move(text)); };
  in_arena(run.workers() - (caller_is_a_worker ? 1 : 0), 1, run, [&](std::size_t, std::size_t) {
    tbb::parallel_pipeline(
        run.queue(), tbb::make_filter<void, std::size_t>(filter_mode::serial_in_order, next) &
                         tbb::make_filter<std::size_t, std::string>(filter_mode::parallel, job) &
                         tbb::make_filter<std::string, void>(filter_mode::serial_in_order, use));
  });
}

void bounded_queue(Run& run) {
  tbb::concurrent_bounded_queue<std::size_t> queue;
  queue.set_capacity(static_cast<std::ptrdiff_t>(run.queue()));
  const auto workers = start_workers(run, [&] {
    std::size_t i = 0;
    for (queue.pop(i); i != no_more; queue.pop(i)) run.job(i);
  });
  for (std::size_t i = 0; i < run.items(); ++i) queue.push(i);
  for (std::size_t n = 0; n < run.workers(); ++n) queue.push(no_more);
}

const Lesson lesson{
    .name = "bench-tbb",
    .limits_jobs = false,
    .variants = {contender("group", task_group<1, false>, "task_group, N workers and the caller"),
                 contender("group-inline", task_group<1, true>, "task_group, N threads in all"),
                 contender("group-several", task_group<several, false>, "several submitters"),
                 contender("parallel-for", parallel_for, "one bulk call"),
                 contender("pipeline", pipeline<false>, "in order, N workers and the caller"),
                 contender("pipeline-inline", pipeline<true>, "in order, N threads in all"),
                 contender("queue", bounded_queue, "concurrent_bounded_queue")}};

int main(int argc, char** argv) { return run_lesson(lesson, argc, argv); }
