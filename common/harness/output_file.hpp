#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>
#include <tuple>

#include "common/harness/options.hpp"
#include "common/harness/text.hpp"

namespace pools {

// The file of --results or --trace. It is opened before the run, so that a bad path is refused at
// once, but what it holds is replaced only when there is something to put there.
class OutputFile {
 public:
  // An empty path means that the flag was not given.
  OutputFile(const std::string& flag, const std::string& path)
      : name_(flag + " " + in_quotes(path)) {
    if (path.empty()) return;
    file_ = std::fopen(path.c_str(), "a");
    if (file_ == nullptr) fail();
  }
  OutputFile(const OutputFile&) = delete;
  ~OutputFile() {
    if (file_ != nullptr) std::fclose(file_);
  }

  template <typename Write>
  void fill(Write write) {
    if (file_ == nullptr) return;
    std::ignore = ftruncate(fileno(file_), 0);  // Fails for a pipe, which has nothing to replace.
    write(file_);
    if (std::fflush(file_) != 0 || std::ferror(file_) != 0) fail();
  }

 private:
  [[noreturn]] void fail() const {
    const std::string cause = std::generic_category().message(errno);
    throw UsageError(name_ + ": cannot write it: " + cause);
  }

  std::string name_;
  std::FILE* file_ = nullptr;
};

}  // namespace pools
