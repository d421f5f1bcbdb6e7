// Lesson 06 on one page: a call that runs on a worker, and waits for its answer.
//   c++ -std=c++20 -O2 -pthread one_page.cpp && ./a.out [items] [workers]

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <functional>
#include <future>
#include <iostream>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

std::string job(std::size_t i) { return "hello: " + std::to_string(i + 1); }
std::thread start_thread(const std::function<void()>& body);  // The end of the page counts these.

template <typename In, typename Out>
class SyncPool {
 public:
  SyncPool(std::size_t workers, std::function<Out(In)> function) : function_(std::move(function)) {
    for (std::size_t n = 0; n < workers; ++n) {
      workers_.push_back(start_thread([this] { work(); }));
    }
  }

  Out process(In input) {
    std::promise<Out> promise;
    std::future<Out> answer = promise.get_future();
    std::unique_lock lock(mutex_);
    calls_.push_back({std::move(input), std::move(promise)});  // (1) Queue it with the promise.
    not_empty_.notify_one();
    lock.unlock();
    return answer.get();  // (2) Sleep until a worker has kept the promise.
  }

  ~SyncPool() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    not_empty_.notify_all();
    lock.unlock();
    for (std::thread& worker : workers_) worker.join();
  }

 private:
  struct Call {
    In input;
    std::promise<Out> promise;
  };

  void work() {
    while (true) {
      std::unique_lock lock(mutex_);
      not_empty_.wait(lock, [&] { return !calls_.empty() || closed_; });
      if (calls_.empty()) return;
      Call call = std::move(calls_.front());
      calls_.pop_front();
      lock.unlock();
      call.promise.set_value(function_(std::move(call.input)));  // (3) Run it, and wake its caller.
    }
  }

  const std::function<Out(In)> function_;
  std::vector<std::thread> workers_;
  std::mutex mutex_;  // guards everything below
  std::deque<Call> calls_;
  bool closed_ = false;
  std::condition_variable not_empty_;
};

void run_all(std::vector<std::string>& results, std::size_t workers) {
  SyncPool<std::size_t, std::string> pool(workers, job);
  for (std::size_t i = 0; i < results.size(); ++i) results[i] = pool.process(i);
}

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
