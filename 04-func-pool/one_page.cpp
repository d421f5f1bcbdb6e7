// Lesson 04 on one page: give the pool its function once, and queue only the arguments.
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

template <typename Arg>
class FuncPool {
 public:
  FuncPool(std::size_t capacity, std::function<void(Arg)> function)
      : capacity_(capacity), function_(std::move(function)) {}

  void invoke(Arg arg) {
    std::unique_lock lock(mutex_);
    not_full_.wait(lock, [&] { return queue_.size() < 1'024; });  // (1) Wait for room.
    queue_.push_back(std::move(arg));
    not_empty_.notify_one();
    ++unfinished_;
    // (2) Start a worker only if there are more unfinished jobs than workers.
    if (unfinished_ > workers_.size() && workers_.size() < capacity_) {
      workers_.push_back(start_thread([this] { work(); }));
    }
  }

  ~FuncPool() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    not_empty_.notify_all();
    lock.unlock();
    for (std::thread& worker : workers_) worker.join();
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    while (true) {
      not_empty_.wait(lock, [&] { return !queue_.empty() || closed_; });
      if (queue_.empty()) return;  // (3) Closed, and nothing is left.
      Arg arg = std::move(queue_.front());
      queue_.pop_front();
      not_full_.notify_one();
      lock.unlock();  // (4) Call it without the lock, or only one job could run at a time.
      function_(std::move(arg));
      lock.lock();
      --unfinished_;
    }
  }

  const std::size_t capacity_;
  const std::function<void(Arg)> function_;
  std::mutex mutex_;  // guards everything below
  std::vector<std::thread> workers_;
  std::deque<Arg> queue_;
  std::size_t unfinished_ = 0;  // queued or running
  bool closed_ = false;
  std::condition_variable not_full_, not_empty_;
};

void run_all(std::vector<std::string>& results, std::size_t workers) {
  FuncPool<std::size_t> pool(workers, [&](std::size_t i) { results[i] = job(i); });
  for (std::size_t i = 0; i < results.size(); ++i) pool.invoke(i);
}  // Destroying the pool waits until every argument has been used.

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
