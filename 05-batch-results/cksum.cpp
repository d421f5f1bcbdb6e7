// Prints what `cksum` prints for every file under a folder, and reads a few files at a time.
// The lines come in the order in which the files were found. The first error ends the program.

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>

#include "05-batch-results/in_order.hpp"
#include "common/sync/cpus.hpp"

namespace fs = std::filesystem;

// The checksum that POSIX defines. The table has the effect of each byte's eight bits.
constexpr auto crc_table = [] {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
    std::uint32_t crc = byte << 24;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ (crc >> 31 != 0 ? 0x04C11DB7 : 0);
    table[byte] = crc;
  }
  return table;
}();

std::uint32_t add_byte(std::uint32_t crc, unsigned char byte) {
  return (crc << 8) ^ crc_table[(crc >> 24) ^ byte];
}

// The job. It returns the file's line, or no text for a folder, a link or a device.
std::string line_for(const fs::directory_entry& entry, const std::stop_token& stop) {
  if (entry.is_symlink() || !entry.is_regular_file()) return "";
  std::ifstream file(entry.path(), std::ios::binary);
  std::uint32_t crc = 0;
  std::uint64_t size = 0;
  std::array<char, 16'384> buffer{};
  while (file && !stop.stop_requested()) {
    file.read(buffer.data(), buffer.size());
    const auto count = static_cast<std::size_t>(file.gcount());
    for (std::size_t i = 0; i < count; ++i)
      crc = add_byte(crc, static_cast<unsigned char>(buffer[i]));
    size += count;
  }
  if (!file.eof()) throw std::runtime_error("cannot read " + entry.path().string());
  for (std::uint64_t rest = size; rest > 0; rest >>= 8)
    crc = add_byte(crc, static_cast<unsigned char>(rest));
  return std::to_string(~crc) + ' ' + std::to_string(size) + ' ' + entry.path().string() + '\n';
}

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "Usage: cksum FOLDER\n";
    return 2;
  }
  try {
    fs::recursive_directory_iterator files(argv[1]);
    const auto print = [](const std::string& line) { std::cout << line; };
    pools::must(pools::for_each_in_order(files, pools::usable_cpus(), line_for, print));
    if (!std::cout.flush()) throw std::runtime_error("cannot write the output");
  } catch (const std::exception& error) {
    std::cerr << "cksum: " << error.what() << '\n';
    return 1;
  }
}
