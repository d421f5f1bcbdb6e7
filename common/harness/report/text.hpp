#pragma once

#include <array>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

namespace pools {

// 1234567 is "1,234,567".
inline std::string grouped(std::size_t number) {
  std::string text = std::to_string(number);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

// "1 job", "2,000 jobs".
inline std::string counted(std::size_t number, const std::string& noun) {
  return grouped(number) + " " + noun + (number == 1 ? "" : "s");
}

inline std::string fixed(double number, int decimals) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), "%.*f", decimals, number);
  return text.data();
}

// "22.4 ns", "1.25 s": about three digits, in the unit that suits them.
inline std::string time_text(double nanoseconds) {
  constexpr std::array units{" ns", " µs", " ms", " s"};
  double value = nanoseconds;
  std::size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  return fixed(value, value < 10 ? 2 : (value < 100 ? 1 : 0)) + units[unit];
}

inline std::string memory_text(std::size_t kib) {
  const double mib = static_cast<double>(kib) / 1024;
  return mib < 1024 ? fixed(mib, 1) + " MiB" : fixed(mib / 1024, 1) + " GiB";
}

inline std::string padded(std::string text, std::size_t width) {
  if (text.size() < width) text.resize(width, ' ');
  return text;
}

// A user's text inside a message. Control characters would break its line, or drive the terminal.
inline std::string in_quotes(std::string_view text) {
  std::string shown = "'";
  for (const char c : text) shown += static_cast<unsigned char>(c) < ' ' ? '?' : c;
  return shown + "'";
}

}  // namespace pools
