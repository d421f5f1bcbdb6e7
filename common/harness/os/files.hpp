#pragma once

#include <cstdio>
#include <cstdlib>
#include <string>
#include <tuple>

#ifdef _WIN32
#include <io.h>
#else
#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#endif

namespace pools {

#ifdef _WIN32

inline void empty_file(std::FILE* file) { _chsize(_fileno(file), 0); }
inline std::FILE* share_open_file(const std::string& /*path*/) { return nullptr; }

#else

// Does nothing to a pipe or a terminal.
inline void empty_file(std::FILE* file) { std::ignore = ftruncate(fileno(file), 0); }

// If this process is already writing to the file at `path`, returns a second stream that shares
// that one's position. Otherwise returns null. It compares files, not names, because /dev/stdout,
// /dev/fd/1 and the `log` of `>> log` are all one file. Call it while there is only one thread.
inline std::FILE* share_open_file(const std::string& path) {
  struct stat wanted {};
  DIR* descriptors = stat(path.c_str(), &wanted) == 0 ? opendir("/dev/fd") : nullptr;
  if (descriptors == nullptr) return nullptr;

  std::FILE* shared = nullptr;
  while (const dirent* entry = readdir(descriptors)) {  // NOLINT(concurrency-mt-unsafe)
    const int descriptor = entry->d_name[0] == '.' ? -1 : std::atoi(entry->d_name);
    struct stat found {};
    if (shared == nullptr && fstat(descriptor, &found) == 0 && found.st_dev == wanted.st_dev &&
        found.st_ino == wanted.st_ino && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY) {
      shared = fdopen(dup(descriptor), "w");  // Unlike fopen, fdopen never empties a file.
    }
  }
  closedir(descriptors);
  return shared;
}

#endif

}  // namespace pools
