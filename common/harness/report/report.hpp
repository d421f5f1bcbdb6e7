#pragma once

#include <string>

#include "common/harness/report/summary.hpp"
#include "common/harness/report/text.hpp"

namespace pools {

inline double per_item(const Options& options, double total) {
  return options.items == 0 ? 0 : total / static_cast<double>(options.items);
}

inline double ns_per_item(const Options& options, const Summary& summary) {
  return per_item(options, summary.nanoseconds);
}

inline std::string settings_text(const Options& options) {
  const auto time = [](auto duration) { return time_text(static_cast<double>(duration.count())); };
  std::string text = counted(options.items, "item");
  if (options.uses_workers()) text += ", " + counted(options.workers, "worker");
  if (options.variant->has_queue) text += ", queue of " + grouped(options.queue);
  if (options.work.count() > 0) text += ", jobs sleep " + time(options.work);
  if (options.spin.count() > 0) text += ", jobs compute " + time(options.spin);
  if (options.uneven && (options.work + options.spin).count() > 0) text += " on average";
  return text;
}

inline std::vector<std::string> notes_on(const Options& options, const Summary& summary) {
  std::vector<std::string> notes;
  if (const auto& claim = options.variant->claimed) {
    const std::size_t claimed = claim->of(options.items, options.workers);
    notes.push_back(summary.peak_threads > claimed
                        ? "the threads passed the post's bound of " + grouped(claimed)
                        : "the post's bound of " + grouped(claimed) +
                              " held this time, but nothing ensures it");
  }
  for (const std::string& flag : options.unused_flags) {
    notes.push_back(flag + " means nothing to this variant");
  }
  if (options.uneven && (options.work + options.spin).count() == 0) {
    notes.emplace_back("--uneven means nothing without --work or --spin");
  }
  return notes;
}

inline std::string report_text(const Options& options, const Summary& summary, bool colour) {
  const auto paint = [&](const char* code, const std::string& words) {
    return colour ? "\033[" + (code + ("m" + words)) + "\033[0m" : words;
  };
  std::string text;
  const auto line = [&](const std::string& mark, const char* label, const std::string& value) {
    text += mark + "  " + padded(label, 14) + value + "\n";
  };
  const auto fact = [&](const char* label, const std::string& value) {
    line("    ", label, value);
  };
  const auto check = [&](const char* label, const Verdict& verdict) {
    line(verdict.ok ? paint("32", "  ok") : paint("1;31", "FAIL"), label, verdict.detail);
  };

  text += paint("1", options.lesson->name + (" " + std::string(options.variant->name))) + ": " +
          settings_text(options) + "\n";
  fact("mirrors", options.variant->mirrors);
  const bool whole_run = summary.stopped.empty() && options.items > 0;
  const auto cost = [&](const char* label, const std::string& total, const std::string& each) {
    fact(label, whole_run ? total + ", " + each + " an item" : total);
  };
  cost("time", time_text(summary.nanoseconds), time_text(ns_per_item(options, summary)));
  cost("CPU time", time_text(summary.cpu_nanoseconds),
       time_text(per_item(options, summary.cpu_nanoseconds)));
  if (const auto switches = summary.context_switches) {
    cost("switches",
         grouped(*switches) + (*switches == 1 ? " context switch" : " context switches"),
         fixed(per_item(options, static_cast<double>(*switches)), 3));
  }
  fact("peak memory", memory_text(summary.peak_rss_kib));
  fact("threads used", grouped(summary.threads_used));
  if (options.lesson->limits_jobs) {
    check("jobs at once", summary.running);
  } else {
    fact("jobs at once", summary.running.detail);
  }
  check("peak threads", summary.threads);
  check("results", summary.results);
  check("each job once", summary.job_count);
  if (!summary.exception.empty()) check("exception", {false, summary.exception});
  for (const std::string& note : notes_on(options, summary)) fact("note", note);
  return text;
}

// The only strings are the lesson's and the variant's own names, which need no escaping.
inline std::string report_json(const Options& options, const Summary& summary) {
  std::string text;
  const auto field = [&](const std::string& key, const std::string& value) {
    text += (text.empty() ? "{\"" : ", \"") + key + "\": " + value;
  };
  field("lesson", '"' + std::string(options.lesson->name) + '"');
  field("variant", '"' + std::string(options.variant->name) + '"');
  field("items", std::to_string(options.items));
  field("workers", std::to_string(options.workers));
  field("results_ok", summary.results_ok() ? "true" : "false");
  field("threads_ok", summary.threads_ok() ? "true" : "false");
  field("peak_threads", std::to_string(summary.peak_threads));
  field("thread_bound", std::to_string(options.thread_bound()));
  field("threads_used", std::to_string(summary.threads_used));
  field("peak_running", std::to_string(summary.peak_running));
  field("seconds", fixed(summary.nanoseconds / 1e9, 9));
  field("ns_per_item", fixed(ns_per_item(options, summary), 1));
  field("peak_rss_kib", std::to_string(summary.peak_rss_kib));
  field("cpu_seconds", fixed(summary.cpu_nanoseconds / 1e9, 6));
  field("context_switches",
        summary.context_switches ? std::to_string(*summary.context_switches) : "null");
  return text + "}\n";
}

}  // namespace pools
