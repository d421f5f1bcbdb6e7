#pragma once

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>

#include "common/harness/options.hpp"
#include "common/harness/os/files.hpp"
#include "common/harness/report/text.hpp"

namespace pools {

// The file of --results or --trace. It is opened before the run, so that a bad path is refused at
// once, but what it holds is replaced only when there is something to put there.
//
// A file that the shell opened for us, as in `--results /dev/stdout >> log`, is never replaced.
class OutputFile {
 public:
  // An empty path means that the flag was not given.
  OutputFile(const std::string& flag, const std::string& path)
      : name_(flag + " " + in_quotes(path)), path_(path) {
    if (path.empty()) return;
    file_ = share_open_file(path);
    replaces_ = file_ == nullptr;
    if (replaces_) file_ = std::fopen(path.c_str(), "ab");
    if (file_ == nullptr) fail();
  }
  OutputFile(const OutputFile&) = delete;
  ~OutputFile() {
    if (file_ != nullptr) std::fclose(file_);
  }

  bool would_replace(const std::string& path) const {
    std::error_code no_such_file;
    return replaces_ && std::filesystem::is_regular_file(path, no_such_file) &&
           std::filesystem::equivalent(path_, path, no_such_file);
  }

  template <typename Write>
  void fill(Write write) {
    if (file_ == nullptr) return;
    if (replaces_) empty_file(file_);
    write(file_);
    if (std::fflush(file_) != 0 || std::ferror(file_) != 0) fail();
  }

 private:
  [[noreturn]] void fail() const {
    const std::string cause = std::generic_category().message(errno);
    throw UsageError(name_ + ": cannot write it: " + cause);
  }

  std::string name_;
  std::string path_;
  std::FILE* file_ = nullptr;
  bool replaces_ = false;
};

}  // namespace pools
