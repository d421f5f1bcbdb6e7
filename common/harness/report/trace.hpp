#pragma once

#include <cstdio>
#include <set>
#include <span>

#include "common/harness/report/recorder.hpp"

namespace pools {

// Writes the Trace Event Format, which Perfetto opens: a metadata event ("M") names each thread,
// and a complete event ("X") stands for each job. Its times are in microseconds.
inline void write_trace(std::FILE* file, const char* program, std::span<const Span> spans,
                        std::size_t jobs_run) {
  std::fprintf(file, R"({"otherData": {"jobs_run": %zu, "jobs_recorded": %zu}, "traceEvents": [)",
               jobs_run, spans.size());
  std::fprintf(file, R"(
{"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "%s"}})",
               program);

  std::set<std::size_t> named;
  for (const Span& span : spans) {
    const std::size_t thread = span.thread + 1;
    if (named.insert(thread).second) {
      std::fprintf(file, R"(,
{"ph": "M", "name": "thread_name", "pid": 1, "tid": %zu, "args": {"name": "thread %zu"}})",
                   thread, thread);
    }
    std::fprintf(file, R"(,
{"ph": "X", "cat": "job", "name": "item %zu", "pid": 1, "tid": %zu, "ts": %.3f, "dur": %.3f})",
                 span.item, thread, static_cast<double>(span.start) / 1000,
                 static_cast<double>(span.end - span.start) / 1000);
  }
  std::fputs("\n]}\n", file);
}

}  // namespace pools
