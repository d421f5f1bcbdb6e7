#include "common/testing/scheduler/places.hpp"

#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

namespace pools::testing::detail {
namespace {

bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

bool is_tested_code(const std::string& place) {
  if (contains(place, "common/testing/")) return contains(place, "common/testing/tests/");
  return !place.starts_with("??") && !place.ends_with(":?") && !place.ends_with(":0") &&
         !place.starts_with("/usr/include/") && !contains(place, "/include/c++/") &&
         !contains(place, "/lib/gcc/") && !contains(place, "/doctest.h:");
}

// Every lesson calls these, so a line of theirs does not say which call it was.
bool is_building_block(const std::string& place) {
  return contains(place, "common/sync/") && !contains(place, "common/sync/tests/");
}

std::string without_folder(const std::string& place) { return place.substr(place.rfind('/') + 1); }

// Relative to the project's root or the working folder, or else the file's name alone.
std::string shorten(std::string place) {
  const std::string this_file = __FILE__;
  char folder[PATH_MAX] = {};
  const std::string roots[] = {this_file.substr(0, this_file.rfind("common/testing/")),
                               std::string(getcwd(folder, sizeof folder) ? folder : "") + "/"};
  for (std::size_t dot = 0; (dot = place.find("/./")) != std::string::npos;) place.erase(dot, 2);
  for (const std::string& root : roots) {
    if (root.size() > 1 && place.starts_with(root)) return place.substr(root.size());
  }
  return without_folder(place);
}

// The child was a fork of this process, so its addresses are ours.
std::uintptr_t offset_in_program(const void* return_address) {
  const std::uintptr_t call = reinterpret_cast<std::uintptr_t>(return_address) - 1;
  return call - _r_debug.r_map->l_addr;
}

// What addr2line says of each offset. With inlining one has several lines, innermost first.
using Frames = std::map<std::uintptr_t, std::vector<std::string>>;

void ask_addr2line(Frames& frames) {
  std::string command = "addr2line -a -i -e /proc/" + std::to_string(getpid()) + "/exe";
  char text[PATH_MAX];
  for (const auto& [offset, lines] : frames) {
    std::snprintf(text, sizeof text, " %zx", offset);
    command += text;
  }
  std::FILE* output = popen((command + " </dev/null 2>/dev/null").c_str(), "r");
  if (output == nullptr) return;
  std::uintptr_t offset = 0;
  while (std::fgets(text, sizeof text, output) != nullptr) {
    std::string line(text, std::strcspn(text, "\n"));
    line = line.substr(0, line.find(" (discriminator"));
    if (line.starts_with("0x")) {
      offset = std::strtoull(text, nullptr, 16);
    } else {
      frames[offset].push_back(line);
    }
  }
  pclose(output);
}

Place place_of(const Stack& stack, const Frames& frames) {
  bool in_gate = false;
  std::string block;  // the innermost line of a building block, if the stack has passed one
  for (int i = 0; i < stack.depth; ++i) {
    for (const std::string& line : frames.at(offset_in_program(stack.frames[i]))) {
      if (contains(line, "common/testing/gate.hpp")) in_gate = true;
      if (!is_tested_code(line)) continue;
      if (!is_building_block(line)) {
        return {shorten(line) + (block.empty() ? "" : ", in " + without_folder(block)), in_gate};
      }
      // All their waits end up in Deadline::wait, so the line that called it says more.
      if (block.empty() || contains(block, "/deadline.hpp:")) block = line;
    }
  }
  return {shorten(block), in_gate};
}

}  // namespace

std::vector<Place> find_places(const std::vector<const Stack*>& stacks) {
  Frames frames;
  for (const Stack* stack : stacks) {
    for (int i = 0; i < stack->depth; ++i) frames.try_emplace(offset_in_program(stack->frames[i]));
  }
  ask_addr2line(frames);

  std::vector<Place> places;
  places.reserve(stacks.size());
  for (const Stack* stack : stacks) places.push_back(place_of(*stack, frames));
  return places;
}

}  // namespace pools::testing::detail
