#include "common/testing/scheduler/places.hpp"

#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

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
  return place.substr(place.rfind('/') + 1);
}

// The child was a fork of this process, so its addresses are ours.
std::uintptr_t offset_in_program(const void* return_address) {
  const std::uintptr_t call = reinterpret_cast<std::uintptr_t>(return_address) - 1;
  return call - _r_debug.r_map->l_addr;
}

// What addr2line says of one address. With inlining it has several lines, innermost first.
struct Frame {
  std::uintptr_t offset;
  Place place;
};

Frame* find_frame(std::vector<Frame>& frames, std::uintptr_t offset) {
  for (Frame& frame : frames) {
    if (frame.offset == offset) return &frame;
  }
  return nullptr;
}

void ask_addr2line(std::vector<Frame>& frames) {
  std::string command = "addr2line -a -i -e /proc/" + std::to_string(getpid()) + "/exe";
  char text[PATH_MAX];
  for (const Frame& frame : frames) {
    std::snprintf(text, sizeof text, " %zx", frame.offset);
    command += text;
  }
  std::FILE* output = popen((command + " </dev/null 2>/dev/null").c_str(), "r");
  if (output == nullptr) return;
  Frame* frame = nullptr;
  while (std::fgets(text, sizeof text, output) != nullptr) {
    std::string line(text, std::strcspn(text, "\n"));
    line = line.substr(0, line.find(" (discriminator"));
    if (line.starts_with("0x")) {
      frame = find_frame(frames, std::strtoull(text, nullptr, 16));
    } else if (frame != nullptr && frame->place.file_and_line.empty()) {
      if (contains(line, "common/testing/gate.hpp")) frame->place.in_gate = true;
      if (is_tested_code(line)) frame->place.file_and_line = shorten(line);
    }
  }
  pclose(output);
}

}  // namespace

std::vector<Place> find_places(const std::vector<const Stack*>& stacks) {
  std::vector<Frame> frames;
  for (const Stack* stack : stacks) {
    for (int i = 0; i < stack->depth; ++i) {
      const std::uintptr_t offset = offset_in_program(stack->frames[i]);
      if (find_frame(frames, offset) == nullptr) frames.push_back({offset, {}});
    }
  }
  ask_addr2line(frames);

  std::vector<Place> places;
  for (const Stack* stack : stacks) {
    Place place;
    for (int i = 0; i < stack->depth && place.file_and_line.empty(); ++i) {
      const Place& found = find_frame(frames, offset_in_program(stack->frames[i]))->place;
      place = {found.file_and_line, place.in_gate || found.in_gate};
    }
    places.push_back(place);
  }
  return places;
}

}  // namespace pools::testing::detail
