#include "common/checker/report/authors.hpp"

namespace pools::testing::detail {

Author author_of(std::string_view path) {
  const auto has = [&](const char* part) { return path.find(part) != std::string_view::npos; };
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  const std::string_view file = path.substr(folder.size());
  if (path.starts_with("/usr/include/") || has("/include/c++/") || has("/lib/gcc/") ||
      has("/lib/clang/") || has("/sysroot/") || file == "doctest.h") {
    return Author::library;
  }
  if (folder.ends_with("/tests/") || has("common/testing/") || file == "check.cpp" ||
      path.ends_with("judge/prelude.hpp") || file.ends_with("_schedules.cpp")) {
    return Author::test;
  }
  if (has("common/sync/task.hpp") || has("common/sync/bounded_queue.hpp")) return Author::holder;
  return has("common/sync/") || has("common/given/") ? Author::block : Author::own;
}

}  // namespace pools::testing::detail
