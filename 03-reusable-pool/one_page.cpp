// Lesson 03 on one page: keep the threads, and hand each of them one task after another.
//   c++ -std=c++20 -O2 -pthread one_page.cpp && ./a.out [items] [workers]

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <functional>
#include <iostream>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

std::string job(std::size_t i) { return "hello: " + std::to_string(i + 1); }
std::thread start_thread(const std::function<void()>& body);  // The end of the page counts these.

struct Worker {
  std::thread thread;
  std::function<void()> task;  // empty while the worker is idle
  std::condition_variable wake;
};

class Pool {
 public:
  explicit Pool(std::size_t capacity) : capacity_(capacity) {}

  void submit(std::function<void()> task) {
    std::unique_lock lock(mutex_);
    // (1) Wait for an idle worker, or for room to start one.
    worker_free_.wait(lock, [&] { return !idle_.empty() || workers_.size() < capacity_; });
    if (idle_.empty()) start_worker();  // (2) Start one only if none is idle.
    Worker* worker = idle_.back();
    idle_.pop_back();
    worker->task = std::move(task);  // (3) Hand it the task.
    worker->wake.notify_one();
  }

  ~Pool() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    for (Worker& worker : workers_) worker.wake.notify_one();
    lock.unlock();
    for (Worker& worker : workers_) worker.thread.join();
  }

 private:
  void start_worker() {
    Worker& worker = workers_.emplace_back();
    worker.thread = start_thread([this, &worker] { work(worker); });
    idle_.push_back(&worker);
  }

  void work(Worker& me) {
    std::unique_lock lock(mutex_);
    while (true) {
      me.wake.wait(lock, [&] { return me.task || closed_; });
      if (!me.task) return;
      lock.unlock();  // (4) Run it without the lock, or only one task could run at a time.
      me.task();
      lock.lock();
      me.task = nullptr;
      idle_.push_back(&me);  // (5) Do not end: wait for another task.
      worker_free_.notify_one();
    }
  }

  const std::size_t capacity_;
  std::mutex mutex_;            // guards everything below
  std::deque<Worker> workers_;  // A deque does not move its elements as it grows.
  std::vector<Worker*> idle_;
  bool closed_ = false;
  std::condition_variable worker_free_;
};

void run_all(std::vector<std::string>& results, std::size_t workers) {
  Pool pool(workers);
  for (std::size_t i = 0; i < results.size(); ++i) {
    pool.submit([&results, i] { results[i] = job(i); });
  }
}  // Destroying the pool waits for the last tasks.

// The rest is the same in every lesson: the count of threads, the arguments and the two checks.
std::atomic<std::size_t> alive = 0;
std::size_t peak = 0;  // Only the main thread starts threads, so this needs no lock.

std::thread start_thread(const std::function<void()>& body) {
  if (const std::size_t now = ++alive; now > peak) peak = now;
  try {
    return std::thread([body] {
      body();
      --alive;
    });
  } catch (const std::exception& error) {
    std::cerr << "The system could not start a thread: " << error.what() << ".\n";
    std::_Exit(3);  // End at once, without waiting for the other threads.
  }
}

bool parse(const std::string& text, std::size_t& number) {
  number = std::strtoul(text.c_str(), nullptr, 10);
  return text == std::to_string(number);  // False for a sign, a letter or an overflow.
}

int main(int argc, char** argv) {
  std::size_t items = 100'000, workers = 4;
  const bool parsed = (argc < 2 || parse(argv[1], items)) && (argc < 3 || parse(argv[2], workers));
  if (!parsed || argc > 3 || items > 10'000'000 || workers < 1 || workers > 1'000) {
    std::cerr << "Usage: one_page [items, 0 to 10000000] [workers, 1 to 1000]\n";
    return 2;
  }
  std::vector<std::string> results(items);
  run_all(results, workers);

  std::size_t right = 0;
  for (std::size_t i = 0; i < items; ++i) {
    if (results[i] == "hello: " + std::to_string(i + 1)) ++right;
  }
  const std::size_t limit = workers;
  std::cout << (right == items ? "ok    " : "FAIL  ") << "right results: " << right << " of "
            << items << '\n';
  std::cout << (peak <= limit ? "ok    " : "FAIL  ") << "peak threads: " << peak << ", limit "
            << limit << " (counts only those from start_thread)\n";
  return right == items && peak <= limit ? 0 : 1;
}
