#pragma once

#include <cstdio>

#ifdef _WIN32
#include <io.h>

#include "common/harness/os/windows.hpp"
#else
#include <unistd.h>
#endif

namespace pools {

#ifdef _WIN32

// Whether `stream` is a terminal that understands escape codes. A console must be asked to.
inline bool takes_escape_codes(std::FILE* stream) {
  const auto console = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) &&
         SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

// While this lives, the console reads our output as UTF-8.
class Utf8Console {
 public:
  Utf8Console() { SetConsoleOutputCP(CP_UTF8); }
  Utf8Console(const Utf8Console&) = delete;
  ~Utf8Console() {
    std::fflush(stdout);
    SetConsoleOutputCP(before_);
  }

 private:
  const UINT before_ = GetConsoleOutputCP();
};

#else

inline bool takes_escape_codes(std::FILE* stream) { return isatty(fileno(stream)) != 0; }
class Utf8Console {};

#endif

}  // namespace pools
