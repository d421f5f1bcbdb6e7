#pragma once

#include <exception>
#include <new>
#include <optional>
#include <string>
#include <system_error>

#include "common/harness/os/memory.hpp"
#include "common/harness/os/time.hpp"
#include "common/harness/report/checks.hpp"
#include "common/harness/run.hpp"

namespace pools {

enum ExitCode { passed = 0, check_failed = 1, bad_usage = 2, out_of_resources = 3 };

// What a run measured, and what the checks made of it.
struct Summary {
  double nanoseconds = 0;
  double cpu_nanoseconds = 0;
  std::optional<std::size_t> context_switches;  // if the system counts them
  std::size_t jobs_run = 0;
  std::size_t peak_threads = 0;
  std::size_t threads_used = 0;
  std::size_t peak_running = 0;
  std::size_t peak_rss_kib = 0;

  Verdict results;
  Verdict job_count;
  Verdict threads;
  Verdict running;
  std::string exception;  // the first that reached the harness, unless it stopped the run
  std::string stopped;    // why the run ended early, and how far it got

  bool results_ok() const { return results.ok && job_count.ok && exception.empty(); }
  bool threads_ok() const { return threads.ok && running.ok; }
  ExitCode exit_code() const {
    if (!stopped.empty()) return out_of_resources;
    return results_ok() && threads_ok() ? passed : check_failed;
  }
};

inline void explain_error(const Run& run, std::size_t rss_before_kib, Summary& summary) {
  const std::string progress =
      ", after " + grouped(summary.jobs_run) + " of " + counted(run.items(), "item");
  try {
    std::rethrow_exception(run.first_error());
  } catch (const CeilingReached&) {
    const std::size_t resident = std::max(summary.peak_rss_kib, rss_before_kib) - rss_before_kib;
    summary.stopped = "stopped at the ceiling of " + counted(run.options().ceiling, "thread") +
                      progress + ".\nThe threads took " + memory_text(resident) +
                      " of memory, not counting the kernel's share, and reserved\n" +
                      memory_text((summary.peak_threads - 1) * thread_stack_kib()) +
                      " of address space for their stacks.";
  } catch (const std::bad_alloc&) {
    summary.stopped = "out of memory" + progress;
  } catch (const std::system_error& error) {
    summary.stopped = std::string("could not start a thread (") + error.what() + ")" + progress;
  } catch (const std::exception& error) {
    summary.exception = error.what();
  } catch (...) {
    summary.exception = "something that is not a std::exception was thrown";
  }
}

inline Summary run_and_check(Run& run) {
  const Options& options = run.options();
  const std::size_t rss_before_kib = peak_rss_kib();

  Summary summary;
  const CpuUse before = cpu_use();
  summary.nanoseconds = static_cast<double>(run.execute().count());
  const CpuUse after = cpu_use();
  summary.cpu_nanoseconds = static_cast<double>((after.time - before.time).count());
  if (before.context_switches && after.context_switches) {
    summary.context_switches = *after.context_switches - *before.context_switches;
  }
  summary.peak_rss_kib = peak_rss_kib();
  summary.jobs_run = run.meter().jobs_run();
  summary.peak_threads = run.meter().peak_threads();
  summary.threads_used = run.meter().threads_used();
  summary.peak_running = run.meter().peak_running();

  summary.results = options.variant->appends ? check_as_set(run.results(), run.items())
                                             : check_slots(run.results(), run.items());
  summary.job_count = check_job_count(summary.jobs_run, run.items(), run.repeated_item());
  summary.threads = check_at_most(summary.peak_threads, options.thread_bound(), "bound");
  summary.running = options.lesson->limits_jobs
                        ? check_at_most(summary.peak_running, run.workers(), "limit")
                        : Verdict{true, grouped(summary.peak_running)};
  if (run.first_error()) explain_error(run, rss_before_kib, summary);
  return summary;
}

}  // namespace pools
