// Lesson 02 on one page: still a thread for every item, but it needs a permit to start.
//   c++ -std=c++20 -O2 -pthread one_page.cpp && ./a.out [items] [workers]

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

std::string job(std::size_t i) { return "hello: " + std::to_string(i + 1); }
std::thread start_thread(const std::function<void()>& body);  // The end of the page counts these.

// Lends out a fixed number of permits.
class Semaphore {
 public:
  explicit Semaphore(std::size_t permits) : free_(permits) {}

  void acquire() {
    std::unique_lock lock(mutex_);
    released_.wait(lock, [&] { return free_ > 0; });
    --free_;
  }

  void release() {
    std::lock_guard lock(mutex_);
    ++free_;
    released_.notify_one();
  }

 private:
  std::mutex mutex_;  // guards everything below
  std::size_t free_;
  std::condition_variable released_;
};

struct JobThread {
  std::thread thread;
  std::atomic<bool> done = false;
};

// Joins the threads that are done, and takes them off the list.
void join_finished(std::list<JobThread>& threads) {
  for (auto each = threads.begin(); each != threads.end();) {
    if (each->done) {
      each->thread.join();
      each = threads.erase(each);
    } else {
      ++each;
    }
  }
}

void run_all(std::vector<std::string>& results, std::size_t workers) {
  Semaphore semaphore(workers);
  std::list<JobThread> threads;
  for (std::size_t i = 0; i < results.size(); ++i) {
    semaphore.acquire();     // (1) The loop stops here while all the permits are in use.
    join_finished(threads);  // (2) Join the threads that are done, and only then start another.
    JobThread& next = threads.emplace_back();
    next.thread = start_thread([&results, &semaphore, &next, i] {
      results[i] = job(i);
      next.done = true;  // (3) This comes first, so that whoever gets the permit will join us.
      semaphore.release();
    });
  }
  for (JobThread& each : threads) each.thread.join();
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
