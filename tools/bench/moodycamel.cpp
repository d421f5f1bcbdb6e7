// The job on moodycamel's BlockingConcurrentQueue, with the tokens that its documentation advises.
// The queue is unbounded.

#include <blockingconcurrentqueue.h>

#include "tools/bench/contender.hpp"

using namespace pools;

template <std::size_t submitters>
void blocking_queue(Run& run) {
  moodycamel::BlockingConcurrentQueue<std::size_t> queue;
  const auto work = [&](std::size_t i) {
    if (i != no_more) run.job(i);
  };
  std::vector<std::jthread> workers = start_workers(run, [&] {
    moodycamel::ConsumerToken token(queue);
    for (std::size_t i = 0; i != no_more;) {
      queue.wait_dequeue(token, i);
      work(i);
    }
  });
  submit_from(submitters, run, [&](std::size_t begin, std::size_t end) {
    const moodycamel::ProducerToken token(queue);
    for (std::size_t i = begin; i < end; ++i) queue.enqueue(token, i);
  });

  // The queue keeps order only within one producer, so the end marks must wait until it is empty.
  while (queue.size_approx() > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
  for (std::size_t n = 0; n < run.workers(); ++n) queue.enqueue(no_more);
  workers.clear();
  for (std::size_t i = 0; queue.try_dequeue(i);) work(i);  // The size was only approximate.
}

const Lesson lesson{
    .name = "bench-moodycamel",
    .variants = {contender("queue", blocking_queue<1>, "an enqueue for each item"),
                 contender("queue-several", blocking_queue<several>, "several submitters")}};

int main(int argc, char** argv) { return run_lesson(lesson, argc, argv); }
