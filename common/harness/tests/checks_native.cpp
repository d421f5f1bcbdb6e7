// The checks are fed wrong arrays and variants that break their promises.

#include "common/harness/harness.hpp"
#include "common/testing/scenario.hpp"

using namespace pools;
using namespace pools::testing;

namespace {

Summary summary_of(void (*function)(Run&), const std::vector<std::string>& words) {
  const Lesson lesson{.name = "lesson",
                      .variants = {{.name = "v", .run = function, .summary = "", .mirrors = ""}}};
  Run run(parse_flags(lesson, words));
  return run_and_check(run);
}

// Holds every item's job in progress at once, each on its own thread.
void all_at_once(Run& run) {
  Gate gate;
  std::vector<std::jthread> threads(run.items());
  for (std::size_t i = 0; i < run.items(); ++i) {
    threads[i] = std::jthread([&, i] {
      const auto running = run.begin_job();
      gate.pass();
      run.finish_job(i);
    });
  }
  gate.wait_for_arrivals(static_cast<int>(run.items()));
  gate.open();
}

}  // namespace

TEST_CASE("the slot check names the first bad item") {
  CHECK(check_slots({"hello: 1", "hello: 2"}, 2).ok);
  CHECK(check_slots({}, 0).ok);
  CHECK_FALSE(check_slots({"hello: 1"}, 2).ok);
  const Verdict swapped = check_slots({"hello: 1", "hello: 3", "hello: 2"}, 3);
  CHECK_FALSE(swapped.ok);
  CHECK(swapped.detail == "item 2 has 'hello: 3' (2 bad slots in all)");
  CHECK(check_slots({"hello: 1", ""}, 2).detail == "item 2 has no result (1 bad slot in all)");
}

TEST_CASE("the set check allows any order, but nothing lost, doubled or made up") {
  const Verdict shuffled = check_as_set({"hello: 2", "hello: 1", "hello: 3"}, 3);
  CHECK(shuffled.ok);
  CHECK(shuffled.detail == "all are there, 2 of them out of order");
  CHECK(check_as_set({"hello: 1", "hello: 1"}, 2).detail == "item 2 is missing (1 of 2 lost)");
  for (const char* second : {"hello: 1", "hello: 3", "hello: 02", "howdy: 2", ""}) {
    CHECK_FALSE(check_as_set({"hello: 1", second}, 2).ok);
  }
  CHECK_FALSE(check_as_set({"hello: 1", "hello: 1"}, 1).ok);
}

TEST_CASE("a job that runs twice fails the run, although every slot is right") {
  const Summary stored_twice = summary_of(
      [](Run& run) {
        for (const std::size_t i : {0U, 1U, 1U}) run.job(i);
      },
      {"--items=2"});
  CHECK(stored_twice.results.ok);
  CHECK(stored_twice.job_count.detail == "item 2 ran twice");
  CHECK(stored_twice.exit_code() == check_failed);

  const Summary computed_twice = summary_of(
      [](Run& run) {
        run.compute(0);
        run.job(0);
      },
      {"--items=1"});
  CHECK(computed_twice.exit_code() == check_failed);
}

TEST_CASE("too many jobs at once fail the run, whatever the thread bound") {
  const Summary summary = summary_of(all_at_once, {"--items=4", "--workers=3", "--bound=99"});
  CHECK(summary.threads.ok);
  CHECK(summary.running.detail == "4, over the limit of 3");
  CHECK(summary.threads_used == 4);
  CHECK(summary.exit_code() == check_failed);
}

TEST_CASE("threads that never run a job are counted too") {
  const auto with_bystanders = [](Run& run) {
    Gate gate;
    const std::jthread first([&] { gate.pass(); });
    const std::jthread second([&] { gate.pass(); });
    run.job(0);
    gate.open();
  };
  const Summary summary = summary_of(with_bystanders, {"--items=1", "--workers=1"});
  CHECK(summary.results_ok());
  CHECK(summary.peak_threads >= 3);  // An earlier test's threads may still be on their way out.
  CHECK(summary.exit_code() == check_failed);
}

TEST_CASE("the ceiling stops a variant at exactly that many threads") {
  const auto hold_threads = [](Run& run) {
    Gate gate;
    std::vector<std::jthread> threads;
    const Defer open([&] { gate.open(); });
    for (std::size_t i = 0; i < run.items(); ++i) {
      run.stop_at_ceiling();
      threads.emplace_back([&] { gate.pass(); });
    }
  };
  const Summary summary = summary_of(hold_threads, {"--items=100", "--ceiling=40"});
  CHECK(summary.peak_threads == 40);
  CHECK(summary.exit_code() == out_of_resources);
}

TEST_CASE("jobs are counted exactly on more threads than the meter has tallies") {
  const Summary summary = summary_of(all_at_once, {"--items=300", "--workers=300", "--bound=999"});
  CHECK(summary.jobs_run == 300);
  CHECK(summary.peak_running == 300);
  CHECK(summary.exit_code() == passed);
}

#ifndef _WIN32  // It counts no context switches, and its jobs spin by the ordinary clock.
TEST_CASE("the CPU time and the context switches of threads that have ended are counted") {
  const Summary summary = summary_of(all_at_once, {"--items=4", "--spin=10ms", "--uneven"});
  CHECK(summary.cpu_nanoseconds >= 39e6);
  CHECK(summary.context_switches.value_or(0) > 0);  // Somebody waited at the gate.
}
#endif

TEST_CASE("recover reports an exception, and the other jobs go on") {
  const Summary summary = summary_of(
      [](Run& run) {
        for (std::size_t i = 0; i < run.items(); ++i) run.recover([&] { run.job(i); });
      },
      {"--items=3", "--fail-at=2"});
  CHECK(summary.exception == "the job of item 2 threw");
  CHECK(summary.results.detail == "item 2 has no result (1 bad slot in all)");
}

TEST_CASE("the timeline tells taking turns from overlapping") {
  const auto row = [](const std::vector<Span>& spans, const std::string& label) {
    const std::string text = Timeline(spans).draw(spans.size());
    return text.substr(text.find('|', text.find(label)) + 1, Timeline::columns);
  };
  const std::vector<Span> in_turn{{1, 0, 0, 2600}, {2, 1, 2600, 5199}};
  CHECK(row(in_turn, "at once") == std::string(52, '1'));
  CHECK(row(in_turn, "thread 2").starts_with(std::string(26, ' ') + "█"));
  const std::vector<Span> overlapping{{1, 0, 0, 5199}, {2, 1, 2600, 5199}};
  CHECK(row(overlapping, "at once") == std::string(26, '1') + std::string(26, '2'));
}

TEST_CASE("a recorder stops at its capacity, and the timeline says so") {
  Recorder recorder(2);
  for (std::size_t item = 1; item <= 3; ++item) recorder.close(recorder.open(item, 0));
  CHECK(Timeline(recorder.spans()).draw(3).ends_with("Shows the first 2 of 3 jobs.\n"));
}
