// Lesson 05 on one page: one thread queues a batch, and another reads results as they finish.
//   c++ -std=c++20 -O2 -pthread one_page.cpp && ./a.out [items] [workers]

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <functional>
#include <iostream>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

std::string job(std::size_t i) { return "hello: " + std::to_string(i + 1); }
std::thread start_thread(const std::function<void()>& body);  // The end of the page counts these.

struct Result {
  std::size_t index;
  std::string text;
};

// Lesson 01's channel. The new idea is in run_all, below it.
template <typename T>
class Channel {
 public:
  explicit Channel(std::size_t capacity) : capacity_(capacity) {}

  void send(T item) {
    std::unique_lock lock(mutex_);
    not_full_.wait(lock, [&] { return items_.size() < capacity_; });
    items_.push_back(std::move(item));
    not_empty_.notify_one();
  }

  std::optional<T> receive() {
    std::unique_lock lock(mutex_);
    not_empty_.wait(lock, [&] { return !items_.empty() || closed_; });
    if (items_.empty()) return std::nullopt;
    T item = std::move(items_.front());
    items_.pop_front();
    not_full_.notify_one();
    return item;
  }

  void close() {
    std::lock_guard lock(mutex_);
    closed_ = true;
    not_empty_.notify_all();
  }

 private:
  const std::size_t capacity_;
  std::mutex mutex_;  // guards everything below
  std::deque<T> items_;
  bool closed_ = false;
  std::condition_variable not_full_, not_empty_;
};

void run_all(std::vector<std::string>& results, std::size_t workers) {
  Channel<std::size_t> queued(workers);
  Channel<Result> finished(workers);
  std::atomic<std::size_t> working = workers;
  std::vector<std::thread> threads(workers);
  for (std::thread& thread : threads) {
    thread = start_thread([&] {
      while (const auto i = queued.receive()) finished.send({*i, job(*i)});  // (1) Run, and report.
      if (--working == 0) finished.close();  // (2) The last worker to leave ends the stream.
    });
  }
  threads.push_back(start_thread([&] {  // (3) The producer queues the batch, and then closes it.
    for (std::size_t i = 0; i < results.size(); ++i) queued.send(i);
    queued.close();
  }));
  while (const auto result = finished.receive()) {  // (4) Read the results as they come.
    results[result->index] = result->text;
  }
  for (std::thread& thread : threads) thread.join();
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
  const std::size_t limit = workers + 1;  // The producer is a thread too.
  std::cout << (right == items ? "ok    " : "FAIL  ") << "right results: " << right << " of "
            << items << '\n';
  std::cout << (peak <= limit ? "ok    " : "FAIL  ") << "peak threads: " << peak << ", limit "
            << limit << " (counts only those from start_thread)\n";
  return right == items && peak <= limit ? 0 : 1;
}
