#pragma once

// Reads a container's CPU quota from Linux's control groups. The formats are those of cgroups(7),
// proc(5) and the kernel's documents cgroup-v2 and sched-bwc.
//
// This runs before main, where nobody could catch an exception. So it uses no std::string.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "common/sync/status.hpp"

namespace pools::cgroup {

using std::string_view;
using Text = std::array<char, 4096>;  // the longest path that Linux allows
using Open = std::FILE* (*)(const char* path, const char* mode);

// A file that does not exist has no lines.
template <typename Visit>
void for_each_line(const char* path, Open open, Visit visit) {
  std::FILE* const file = open(path, "r");
  if (file == nullptr) return;
  for (Text line; std::fgets(line.data(), static_cast<int>(line.size()), file) != nullptr;) {
    const string_view text = line.data();
    visit(text.substr(0, text.find('\n')));
  }
  std::fclose(file);
}

// Returns what comes before the first `separator`, and leaves what comes after it in `text`.
inline string_view take(string_view& text, string_view separator) {
  const string_view before = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), before.size() + separator.size()));
  return before;
}

inline bool lists_cpu(string_view names) {
  while (!names.empty()) {
    if (take(names, ",") == "cpu") return true;
  }
  return false;
}

// The kernel writes a space in a mount's path as \040.
inline string_view unescape(string_view path, Text& plain) {
  std::size_t size = 0;
  for (; !path.empty(); ++size) {
    const bool octal = path.size() >= 4 && path[0] == '\\';
    const int code = octal ? (path[1] - '0') * 64 + (path[2] - '0') * 8 + (path[3] - '0') : path[0];
    plain[size] = static_cast<char>(code);
    path.remove_prefix(octal ? 4 : 1);
  }
  return {plain.data(), size};
}

// The group in the folder `mount` + `group` may run for `quota` microseconds in each `period`.
// "max" and -1 mean no limit.
inline std::size_t own_quota(string_view mount, string_view group, Open open) {
  const auto read = [&](const char* file, auto visit) {
    Text path;
    const int size =
        std::snprintf(path.data(), path.size(), "%.*s%.*s/%s", static_cast<int>(mount.size()),
                      mount.data(), static_cast<int>(group.size()), group.data(), file);
    if (size < static_cast<int>(path.size())) for_each_line(path.data(), open, visit);
  };
  const auto number = [](string_view digits) { return std::strtoll(digits.data(), nullptr, 10); };
  long long quota = 0;
  long long period = 0;
  read("cpu.max", [&](string_view line) {  // version 2
    quota = number(take(line, " "));
    period = number(line);
  });
  read("cpu.cfs_quota_us", [&](string_view line) { quota = number(line); });  // version 1
  read("cpu.cfs_period_us", [&](string_view line) { period = number(line); });
  return quota > 0 && period > 0 ? static_cast<std::size_t>((quota - 1) / period + 1) : unlimited;
}

// The smallest quota of `group` and its parents, as far as one mount shows them. The mount's line
// reads "id parent device root mount-point options... - type source options".
inline std::size_t quota_in_mount(string_view line, string_view group, bool v2, Open open) {
  string_view place = take(line, " - ");
  const string_view type = take(line, " ");
  take(line, " ");
  if (v2 ? type != "cgroup2" : type != "cgroup" || !lists_cpu(line)) return unlimited;

  for (int field = 0; field < 3; ++field) take(place, " ");
  std::array<Text, 2> texts;
  const string_view root = unescape(take(place, " "), texts[0]);
  const string_view mount = unescape(take(place, " "), texts[1]);

  // A container's mount often shows only the groups from `root` down.
  if (!group.starts_with(root)) return unlimited;
  if (root != "/" || group == "/") group.remove_prefix(root.size());
  if (!group.empty() && (group[0] != '/' || group.starts_with("/.."))) return unlimited;

  std::size_t smallest = own_quota(mount, group, open);
  while (!group.empty()) {
    group = group.substr(0, group.rfind('/'));
    smallest = std::min(smallest, own_quota(mount, group, open));
  }
  return smallest;
}

// This process's quota, rounded up to whole CPUs; or `unlimited`.
inline std::size_t cpu_quota(Open open = std::fopen) {
  std::size_t smallest = unlimited;
  // Each line is "id:controllers:group". Version 2 lists no controllers.
  for_each_line("/proc/self/cgroup", open, [&](string_view group) {
    take(group, ":");
    const string_view controllers = take(group, ":");
    if (!controllers.empty() && !lists_cpu(controllers)) return;
    for_each_line("/proc/self/mountinfo", open, [&](string_view mount) {
      smallest = std::min(smallest, quota_in_mount(mount, group, controllers.empty(), open));
    });
  });
  return smallest;
}

}  // namespace pools::cgroup
