// Uses of our own code that no lesson has.

#include "04-func-pool/func_pool.hpp"
#include "04-func-pool/ring_pool.hpp"
#include "tools/bench/contender.hpp"

using namespace pools;

template <typename Pool>
void with_several_submitters(Run& run) {
  Pool pool(run.workers(), [&run](std::size_t i) { run.job(i); }, {.queue_capacity = run.queue()});
  submit_from(several, run, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) must(pool.invoke(i));
  });
}

// The plain loop with no meter, to show what the meter costs. Its job count is 0, so that one check
// fails; its slots are checked as usual.
void unmetered(Run& run) {
  for (std::size_t i = 0; i < run.items(); ++i) run.results()[i] = prefix + run.input(i);
}

const Lesson lesson{
    .name = "bench-ours",
    .variants = {
        contender("typed-several", with_several_submitters<FuncPool<std::size_t>>, "FuncPool"),
        contender("ring-several", with_several_submitters<RingPool<std::size_t>>, "RingPool"),
        contender("unmetered", unmetered, "the plain loop, without the meter")}};

int main(int argc, char** argv) { return run_lesson(lesson, argc, argv); }
