// Usage: program PLUGIN. A job on each pool waits for that pool from inside the plugin.

#include <dlfcn.h>

#include <atomic>

#include "tools/checks/plugin/plugin.hpp"

using namespace pools;

int main(int argc, char** argv) {
  void* const plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
  if (plugin == nullptr) return 2;
  const auto wait = reinterpret_cast<decltype(&wait_in_plugin)>(dlsym(plugin, "wait_in_plugin"));

  std::atomic<std::size_t> refused = 0;
  const auto job_on = [&](Target target) {
    return [&, target](auto...) { return refused += wait(&target) == Status::would_deadlock, 0; };
  };
  const auto run = [](const Task& task) { return task(), 0; };
  {
    BasicPool basic(1);
    must(basic.submit(job_on(&basic)));
    ElasticPool elastic(1);
    must(elastic.submit(job_on(&elastic)));
    FuncPool<Task> func(1, run);
    must(func.invoke(job_on(&func)));
    RingPool<Task> ring(1, run);
    must(ring.invoke(job_on(&ring)));
    SyncPool<Task, int> sync(1, run);
    must(sync.process(job_on(&sync)));

    BatchPool pool(1);
    must(pool.queue(job_on(&pool)));
    must(pool.queue([&](const std::stop_token&) {
      return job_on(must(pool.queue([](const std::stop_token&) { return 0; })).get())();
    }));
    Batch<int> batch(pool);
    must(batch.queue(job_on(&batch)));
    must(pool.wait());
  }
  return refused == std::variant_size_v<Target> ? 0 : 1;
}
