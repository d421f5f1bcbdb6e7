// The job on Boost.Asio's thread_pool.

#include <boost/asio/packaged_task.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <future>

#include "tools/bench/contender.hpp"

using namespace pools;
namespace asio = boost::asio;

template <std::size_t submitters>
void post(Run& run) {
  asio::thread_pool pool(run.workers());
  submit_from(submitters, run, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) asio::post(pool, [&run, i] { run.job(i); });
  });
  pool.join();
}

std::future<std::string> post_with_future(asio::thread_pool& pool, Run& run, std::size_t i) {
  return asio::post(pool, std::packaged_task<std::string()>([&run, i] { return run.compute(i); }));
}

void futures(Run& run) {
  asio::thread_pool pool(run.workers());
  std::vector<std::future<std::string>> answers(run.items());
  for (std::size_t i = 0; i < run.items(); ++i) answers[i] = post_with_future(pool, run, i);
  for (std::size_t i = 0; i < run.items(); ++i) run.store(i, answers[i].get());
  pool.join();
}

void post_then_get(Run& run) {
  asio::thread_pool pool(run.workers());
  for (std::size_t i = 0; i < run.items(); ++i) run.store(i, post_with_future(pool, run, i).get());
  pool.join();
}

const Lesson lesson{.name = "bench-asio",
                    .variants = {contender("post", post<1>, "a post for each item"),
                                 contender("post-several", post<several>, "several submitters"),
                                 contender("futures", futures, "post them all, then get them all"),
                                 contender("post-get", post_then_get, "post one, then get it")}};

int main(int argc, char** argv) { return run_lesson(lesson, argc, argv); }
