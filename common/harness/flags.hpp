#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/harness/options.hpp"
#include "common/harness/os/threads.hpp"
#include "common/harness/quantities.hpp"
#include "common/sync/cpus.hpp"

namespace pools {

inline constexpr std::size_t max_items = 20'000'000;
inline constexpr std::size_t max_workers = 10'000;
inline constexpr std::size_t max_threads = max_workers + 2;  // with the main thread and a producer

struct Flag {
  const char* name;
  const char* value;  // its name in the help, or null for a switch
  const char* help;
};

inline constexpr std::array<Flag, 16> all_flags{{
    {"--variant", "NAME", "which of the variants above to run"},
    {"--items", "N", "how many items, 0 to 20M: 100000, 100k, 1M, 1e6, 1,000,000"},
    {"--workers", "N", "how many jobs may run at once, 1 to 10,000"},
    {"--queue", "N", "the queue's capacity, 1 to 1M (default 1,024)"},
    {"--work", "TIME", "each job also sleeps this long: 0, 50us, 10ms, 0.5s"},
    {"--spin", "TIME", "each job also computes this long"},
    {"--uneven", nullptr, "job times rise evenly, from 0 to twice --work or --spin"},
    {"--fail-at", "I", "the job of item I throws"},
    {"--bound", "N", "check the thread count against N, not the variant's bound"},
    {"--ceiling", "N", "stop unbounded threads at N, up to 10,000"},
    {"--verbose", nullptr, "print a line for each item, with the thread count"},
    {"--results", "FILE", "write the result array, a line for each slot"},
    {"--json", nullptr, "print one JSON object instead of the report"},
    {"--timeline", nullptr, "draw a lane for each thread"},
    {"--trace", "FILE", "write who ran what when, as JSON that Perfetto opens"},
    {"--help", nullptr, "print this"},
}};

// Each flag that was given, with its value. Of two with the same name, the later wins.
using GivenFlags = std::map<std::string, std::string>;

inline GivenFlags split_flags(const std::vector<std::string>& words) {
  GivenFlags given;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    const std::string name = words[i] == "-h" ? "--help" : words[i].substr(0, equals);
    const auto* flag = std::find_if(all_flags.begin(), all_flags.end(),
                                    [&](const Flag& known) { return name == known.name; });
    if (flag == all_flags.end()) {
      throw UsageError("unknown flag " + in_quotes(name) + "; --help lists the flags");
    }

    std::string value;
    if (equals != std::string::npos) {
      if (flag->value == nullptr) throw UsageError(name + " takes no value");
      value = words[i].substr(equals + 1);
    } else if (flag->value != nullptr && i + 1 < words.size() && !words[i + 1].starts_with("--")) {
      value = words[++i];
    }
    if (flag->value != nullptr && value.empty()) {
      throw UsageError(name + " needs a value: " + flag->help);
    }
    given[name] = value;
  }
  return given;
}

inline const Variant& find_variant(const Lesson& lesson, const std::string& name) {
  std::string names;
  for (const Variant& variant : lesson.variants) {
    if (name == variant.name) return variant;
    names += std::string(names.empty() ? "" : ", ") + variant.name;
  }
  throw UsageError("no such variant; this lesson has " + names);
}

inline Options default_options(const Lesson& lesson, std::size_t cpus = usable_cpus()) {
  Options options{.lesson = &lesson,
                  .variant = lesson.variants.begin(),
                  .items = lesson.default_items,
                  .workers = lesson.workers_per_cpu * cpus};
  // A little below the system's limit, for the threads that are on their way out.
  options.ceiling = std::min(options.ceiling, os_thread_limit() - 48);
  return options;
}

inline void apply_flag(Options& options, const std::string& name, const std::string& value) {
  if (name == "--variant") options.variant = &find_variant(*options.lesson, value);
  if (name == "--items") options.items = parse_count(value, 0, max_items);
  if (name == "--workers") options.workers = parse_count(value, 1, max_workers);
  if (name == "--queue") options.queue = parse_count(value, 1, 1'000'000);
  if (name == "--work") options.work = parse_time(value);
  if (name == "--spin") options.spin = parse_time(value);
  if (name == "--uneven") options.uneven = true;
  if (name == "--fail-at") options.fail_at = parse_count(value, 1, max_items);
  if (name == "--bound") options.bound = parse_count(value, 1, max_items + 1);
  if (name == "--ceiling") options.ceiling = parse_count(value, 1, max_workers);
  if (name == "--verbose") options.verbose = true;
  if (name == "--results") options.results_file = value;
  if (name == "--json") options.json = true;
  if (name == "--timeline") options.timeline = true;
  if (name == "--trace") options.trace_file = value;
  if (name == "--help") options.help = true;
}

// What is wrong only in combination.
inline void check_together(const Options& options) {
  if (options.fail_at > options.items) {
    throw UsageError("--fail-at " + grouped(options.fail_at) + ": this run has only " +
                     counted(options.items, "item"));
  }
  const std::size_t threads = options.variant->bound.of(0, options.workers);
  if (threads > max_threads) {
    throw UsageError("--workers " + grouped(options.workers) + ": variant " +
                     options.variant->name + " would start " + grouped(threads) +
                     " threads, and the limit is about 10,000");
  }
  if (!options.trace_file.empty() && options.trace_file == options.results_file) {
    throw UsageError("--trace and --results both name " + in_quotes(options.trace_file));
  }
}

inline Options parse_flags(const Lesson& lesson, const std::vector<std::string>& words) {
  const GivenFlags given = split_flags(words);
  // Counting the CPUs reads several files, so it is done only when the answer is needed.
  Options options = default_options(lesson, given.contains("--workers") ? 1 : usable_cpus());
  for (const auto& [name, value] : given) {
    try {
      apply_flag(options, name, value);
    } catch (const UsageError& error) {
      throw UsageError(name + " " + in_quotes(value) + ": " + error.what());
    }
  }
  if (!given.contains("--work")) options.work = options.variant->default_work;
  check_together(options);

  const auto note_unless = [&](bool used, const char* name) {
    if (!used && given.contains(name)) options.unused_flags.emplace_back(name);
  };
  note_unless(options.uses_workers(), "--workers");
  note_unless(options.variant->has_queue, "--queue");
  note_unless(options.variant->bound.per_item > 0, "--ceiling");
  return options;
}

inline std::string help_text(const Lesson& lesson) {
  const Options defaults = default_options(lesson);
  std::string text = std::string("Usage: ") + lesson.name + " [flags]\n\nVariants:\n";
  for (const Variant& variant : lesson.variants) {
    text += "  " + padded(variant.name, 16) + variant.summary + "\n";
  }
  text += "\nFlags:\n";
  for (const Flag& flag : all_flags) {
    const std::string value = flag.value != nullptr ? flag.value : "";
    text += "  " + padded(flag.name + (" " + value), 16) + flag.help + "\n";
  }
  return text + "\nDefaults: --variant " + defaults.variant->name + " --items " +
         grouped(defaults.items) + " --workers " + grouped(defaults.workers) + " --ceiling " +
         grouped(defaults.ceiling) +
         "\nExit code: 0 passed, 1 a check failed, 2 bad usage, 3 out of threads or memory\n";
}

}  // namespace pools
