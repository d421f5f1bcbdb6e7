// The main() of every test binary. It is doctest's own, plus one thing: the environment's TEST
// picks the test case with exactly that name, which doctest's wildcard filters cannot always say.

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

constexpr int exit_skipped = 77;  // what CTest is told to report as "skipped"

// Marks every other test case as skipped. Returns whether any is left.
bool keep_only(const char* name) {
  bool found = false;
  for (const auto& test : doctest::detail::getRegisteredTests()) {
    const bool wanted = std::strcmp(test.m_name, name) == 0;
    // The registry is a std::set, whose order does not depend on this flag.
    const_cast<doctest::detail::TestCase&>(test).m_skip = !wanted;
    found = found || wanted;
  }
  return found;
}

}  // namespace

int main(int argc, char** argv) {
  const char* name = std::getenv("TEST");  // NOLINT(concurrency-mt-unsafe): no threads yet
  if (name != nullptr && *name != '\0' && !keep_only(name)) {
    std::printf("No test here is named \"%s\".\n", name);
    return exit_skipped;
  }
  return doctest::Context(argc, argv).run();
}
