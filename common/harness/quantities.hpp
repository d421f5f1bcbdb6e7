#pragma once

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>

#include "common/harness/options.hpp"
#include "common/harness/report/text.hpp"

// Counts and times as people type them. Each function throws a UsageError that says what is wrong
// with the text; the caller adds the flag's name.

namespace pools {

struct Quantity {
  double number;
  std::string unit;  // in lower case
  bool plain_decimal;
};

// Drops the separators from "1,000,000". Three digits must follow each comma, because "1,5" means
// one and a half in much of the world.
inline std::string without_separators(std::string_view text) {
  const auto is_digit = [&](std::size_t i) {
    return i < text.size() && std::isdigit(static_cast<unsigned char>(text[i])) != 0;
  };
  std::string kept;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ',') {
      const bool ends_a_number = !kept.empty() && kept != "0" && is_digit(i - 1);
      if (!ends_a_number || !is_digit(i + 1) || !is_digit(i + 2) || !is_digit(i + 3) ||
          is_digit(i + 4)) {
        throw UsageError("a comma may only separate thousands, as in 1,500; for a half write 1.5");
      }
    } else if (text[i] != '_' && text[i] != ' ') {
      kept += static_cast<char>(std::tolower(static_cast<unsigned char>(text[i])));
    }
  }
  return kept;
}

inline Quantity parse_quantity(std::string_view text, const char* examples) {
  const std::string typed = without_separators(text);
  // strtod alone would also take "nan", "inf" and hexadecimal.
  const std::string digits = typed.substr(0, typed.find_first_not_of("0123456789.e+-"));
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  const auto length = static_cast<std::size_t>(end - digits.c_str());
  if (length == 0) throw UsageError(std::string("not a number; try ") + examples);
  if (number < 0) throw UsageError("must not be negative");
  return {number, typed.substr(length), typed.find('.') < length && typed.find('e') >= length};
}

inline std::size_t parse_count(std::string_view text, std::size_t least, std::size_t most) {
  constexpr const char* examples = "8, 100k, 1M or 1,000,000";
  constexpr std::array<std::pair<std::string_view, double>, 5> scales{
      {{"", 1}, {"k", 1e3}, {"m", 1e6}, {"g", 1e9}, {"b", 1e9}}};

  const Quantity typed = parse_quantity(text, examples);
  for (const auto& [suffix, scale] : scales) {
    if (typed.unit != suffix) continue;
    const double count = std::round(typed.number * scale);
    // "100.000" is refused too: it may mean a hundred or a hundred thousand.
    if ((typed.plain_decimal && suffix.empty()) || std::abs(typed.number * scale - count) > 1e-6) {
      throw UsageError("must be a whole number; to separate thousands use ',' or '_'");
    }
    if (count < static_cast<double>(least) || count > static_cast<double>(most)) {
      throw UsageError("must be from " + grouped(least) + " to " + grouped(most));
    }
    return static_cast<std::size_t>(count);
  }
  throw UsageError(std::string("not a count; try ") + examples);
}

inline std::chrono::nanoseconds parse_time(std::string_view text) {
  constexpr const char* examples = "50us, 10ms or 0.5s";
  constexpr double one_hour = 3600e9;
  // The two µ look alike: one is the micro sign and one the Greek letter.
  constexpr std::array<std::pair<std::string_view, double>, 7> units{
      {{"ns", 1}, {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}}};

  const Quantity typed = parse_quantity(text, examples);
  if (typed.unit.empty() && typed.number == 0) return {};
  for (const auto& [unit, nanoseconds] : units) {
    if (typed.unit != unit) continue;
    if (typed.number * nanoseconds > one_hour) throw UsageError("must be an hour at most");
    return std::chrono::nanoseconds(std::llround(typed.number * nanoseconds));
  }
  throw UsageError(std::string("needs a unit (ns, us, ms, s or min), as in ") + examples);
}

}  // namespace pools
