#include "common/checker/report/places.hpp"

#include <link.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>

#include "common/checker/memory/regions.hpp"
#include "common/checker/report/authors.hpp"

namespace pools::testing::detail {
namespace {

bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

Author author_of_line(const std::string& line) {
  if (line.starts_with("??") || line.ends_with(":?") || line.ends_with(":0"))
    return Author::unknown;
  return author_of(std::string_view(line).substr(0, line.rfind(':')));
}

std::string without_folder(const std::string& place) { return place.substr(place.rfind('/') + 1); }

// The working folder, or the project's root, is left out of a path.
std::string shorten(std::string path) {
  const std::string this_file = __FILE__;
  char folder[PATH_MAX] = {};
  const std::string roots[] = {this_file.substr(0, this_file.rfind("common/checker/")),
                               std::string(getcwd(folder, sizeof folder) ? folder : "") + "/"};
  for (std::size_t dot = 0; (dot = path.find("/./")) != std::string::npos;) path.erase(dot, 2);
  for (const std::string& root : roots) {
    if (root.size() > 1 && path.starts_with(root)) return path.substr(root.size());
  }
  return path;
}

void set_line(Place& place, const std::string& line, const std::string& inside) {
  const std::size_t colon = line.rfind(':');
  if (colon == std::string::npos) return;
  place.file = shorten(line.substr(0, colon));
  place.line = std::atoi(line.c_str() + colon + 1);
  place.inside = without_folder(inside);
}

// The child was a fork of this process, so its addresses are ours.
std::uintptr_t offset_in_program(const void* return_address) {
  const Address call = address_of(return_address) - 1;
  return program_region.contains(call) ? call - _r_debug.r_map->l_addr : 0;
}

// What addr2line says of each offset. With inlining one has several lines, innermost first.
using SourceLines = std::map<std::uintptr_t, std::vector<std::string>>;

void ask_addr2line(SourceLines& frames) {
  if (frames.empty()) return;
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

Place place_of(const Stack& stack, const SourceLines& frames, bool is_program) {
  Place place;
  std::string block;  // the innermost line of a building block, if the stack has passed one
  std::string test;   // likewise
  for (int i = 0; i < stack.depth; ++i) {
    for (const std::string& line : frames.at(offset_in_program(stack.frames[i]))) {
      const Author author = author_of_line(line);
      if (is_own(author, is_program) && !contains(line, "common/testing/")) {
        place.is_own = true;
        set_line(place, line, test.empty() ? block : test);
        return place;
      }
      if (!test.empty()) continue;
      const bool in_gate = contains(line, "common/testing/gate.hpp");
      const bool in_promises = contains(line, "common/testing/promises.");
      place.in_gate |= in_gate;
      place.in_promises |= in_promises && block.empty();
      if (author == Author::block) {
        // All their waits end up in Deadline::wait, so the line that called it says more.
        if (block.empty() || contains(block, "/deadline.hpp:")) block = line;
      } else if (author == Author::test && !in_gate && !in_promises &&
                 !contains(line, "common/testing/scenario.hpp")) {
        test = line;
        place.by_test = true;
      }
    }
  }
  set_line(place, test.empty() ? block : test, test.empty() ? "" : block);
  return place;
}

}  // namespace

std::vector<Place> find_places(const std::vector<const Stack*>& stacks, bool is_program) {
  static SourceLines frames;
  SourceLines unknown;
  for (const Stack* stack : stacks) {
    for (int i = 0; i < stack->depth; ++i) {
      const std::uintptr_t offset = offset_in_program(stack->frames[i]);
      if (!frames.contains(offset)) unknown.try_emplace(offset);
    }
  }
  ask_addr2line(unknown);
  frames.merge(unknown);

  std::vector<Place> places;
  places.reserve(stacks.size());
  for (const Stack* stack : stacks) places.push_back(place_of(*stack, frames, is_program));
  return places;
}

}  // namespace pools::testing::detail
