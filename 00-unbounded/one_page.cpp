// Lesson 00 on one page: start a thread for every item, and wait for them all.
//   c++ -std=c++20 -O2 -pthread one_page.cpp && ./a.out [items] [workers]

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <list>
#include <string>
#include <thread>
#include <vector>

// The job is slow, as in the post. Make it slower, and see the threads pile up.
constexpr auto job_time = std::chrono::milliseconds(10);
std::string job(std::size_t i) {
  std::this_thread::sleep_for(job_time);
  return "hello: " + std::to_string(i + 1);
}
std::thread start_thread(const std::function<void()>& body);  // The end of the page counts these.
void watch_the_pile(std::size_t item, std::size_t threads);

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

void run_all(std::vector<std::string>& results, std::size_t /* workers: this lesson has none */) {
  std::list<JobThread> threads;
  for (std::size_t i = 0; i < results.size(); ++i) {
    join_finished(threads);  // (1) A thread that has ended keeps its stack until it is joined.
    JobThread& next = threads.emplace_back();
    next.thread = start_thread([&results, &next, i] {  // (2) A new thread for every item.
      results[i] = job(i);  // Each job writes only its own slot, so it needs no lock.
      next.done = true;
    });
    watch_the_pile(i + 1, threads.size());
  }
  for (JobThread& each : threads) each.thread.join();  // (3) Wait for the rest.
}

// Prints the number of threads at items 1, 10, 100 and so on. A thread costs far more than a
// goroutine, so it also stops the program before the pile can harm your machine.
void watch_the_pile(std::size_t item, std::size_t threads) {
  static std::size_t next_to_print = 1;
  if (item == next_to_print) {
    std::cout << "threads alive at item " << item << ": " << threads << std::endl;
    next_to_print *= 10;
  }
  if (threads == 4'000) {
    std::cerr << "Stopped at item " << item << " with " << threads << " threads alive.\n";
    std::_Exit(3);
  }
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
  const std::size_t limit = items;  // Nothing but the input limits the threads.
  std::cout << (right == items ? "ok    " : "FAIL  ") << "right results: " << right << " of "
            << items << '\n';
  std::cout << (peak <= limit ? "ok    " : "FAIL  ") << "peak threads: " << peak << ", limit "
            << limit << " (counts only those from start_thread)\n";
  return right == items && peak <= limit ? 0 : 1;
}
