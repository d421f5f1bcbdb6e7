#pragma once

// All that a lesson's main.cpp needs besides its mechanism:
// - Run, in run.hpp, which a variant calls to do the job. Read that file first.
// - run_lesson, which reads the flags, runs a variant, checks it and reports.

#include <cstdio>
#include <new>
#include <string>

#include "common/harness/flags.hpp"
#include "common/harness/report/output_file.hpp"
#include "common/harness/report/report.hpp"
#include "common/harness/report/timeline.hpp"
#include "common/harness/report/trace.hpp"
#include "common/harness/run.hpp"

namespace pools {

inline void print_findings(const Run& run, const Summary& summary) {
  const Options& options = run.options();
  // With --json, standard output holds the object and nothing else.
  std::FILE* extras = options.json ? stderr : stdout;
  if (options.json) {
    std::fputs(report_json(options, summary).c_str(), stdout);
    for (const std::string& note : notes_on(options, summary)) {
      std::fprintf(extras, "note: %s\n", note.c_str());
    }
  } else {
    std::fputs(report_text(options, summary, wants_colour(stdout)).c_str(), stdout);
  }
  if (options.timeline) {
    std::fprintf(extras, "\n%s", Timeline(run.spans()).draw(summary.jobs_run).c_str());
  }
  if (!options.trace_file.empty() && run.spans().size() < summary.jobs_run) {
    std::fprintf(extras, "The trace holds the first %s of %s jobs.\n",
                 grouped(run.spans().size()).c_str(), grouped(summary.jobs_run).c_str());
  }
  if (std::fflush(stdout) != 0) throw UsageError("cannot write to standard output");
  if (!summary.stopped.empty()) {
    std::fprintf(stderr, "%s: %s\n", options.lesson->name, summary.stopped.c_str());
  }
}

inline ExitCode run_variant(const Options& options) {
  OutputFile results_file("--results", options.results_file);
  if (results_file.would_replace(options.trace_file)) {
    throw UsageError("--trace and --results both name " + in_quotes(options.trace_file));
  }
  OutputFile trace_file("--trace", options.trace_file);

  Run run(options);
  const Summary summary = run_and_check(run);
  print_findings(run, summary);

  results_file.fill([&](std::FILE* file) {
    for (const std::string& result : run.results()) std::fprintf(file, "%s\n", result.c_str());
  });
  trace_file.fill([&](std::FILE* file) {
    write_trace(file, options.lesson->name, run.spans(), summary.jobs_run);
  });
  return summary.exit_code();
}

inline int run_lesson(const Lesson& lesson, int argc, char** argv) {
  [[maybe_unused]] const Utf8Console console{};
  const auto refuse = [&](const char* why, ExitCode code) {
    std::fprintf(stderr, "%s: %s\n", lesson.name, why);
    return code;
  };
  try {
    const Options options = parse_flags(lesson, {argv + 1, argv + argc});
    if (!options.help) return run_variant(options);
    std::fputs(help_text(lesson).c_str(), stdout);
    return passed;
  } catch (const UsageError& error) {
    return refuse(error.what(), bad_usage);
  } catch (const std::bad_alloc&) {
    return refuse("out of memory; the input and result arrays take 64 bytes an item",
                  out_of_resources);
  } catch (const std::exception& error) {
    return refuse(error.what(), out_of_resources);
  }
}

}  // namespace pools
