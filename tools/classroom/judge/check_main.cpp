// The main() of every exercise's check. An exit code of 0 proves nothing, since an answer can call
// exit(0). So a pass needs a receipt, which running.py reads.
//
// The file named by CHECK_RECEIPT comes with a secret on its first line, and on its second the one
// case to run, if not all. It is read and emptied before any code of the answer's has run. Then it
// gets "case NAME" for each case that there is, "started NAME" for each that starts, and the secret
// once all that were asked for have passed.

#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <tuple>
#include <vector>

namespace {

struct Orders {
  Orders() {
    for (char** variable = environ; *variable != nullptr; ++variable) {
      environment.push_back(strdup(*variable));
    }
    environment.push_back(nullptr);
    const char* path = std::getenv("CHECK_RECEIPT");  // NOLINT(concurrency-mt-unsafe): no threads
    if (path == nullptr) return;
    std::ifstream given(path);
    std::getline(std::getline(given, secret), only_case);
    receipt.open(path);
  }

  // Flushes, because the next thing that the answer does may be to crash.
  void write(const std::string& line) { receipt << line << std::endl; }

  std::vector<char*> environment;
  std::string secret;
  std::string only_case;
  std::ofstream receipt;
  int unfinished = 0;
};

// This is in a shared library, whose variables are made before those of the program.
Orders orders;

class Receipt : public doctest::IReporter {
 public:
  explicit Receipt(const doctest::ContextOptions& /*options*/) {}

  void test_case_start(const doctest::TestCaseData& test) override {
    orders.write(std::string("started ") + test.m_name);
  }

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    if (stats.failure_flags == 0 && --orders.unfinished == 0) orders.write(orders.secret);
  }

  void report_query(const doctest::QueryData&) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData&) override {}
  void log_message(const doctest::MessageData&) override {}
};

// In the order in which doctest runs them.
std::vector<doctest::detail::TestCase*> all_cases() {
  std::vector<doctest::detail::TestCase*> cases;
  for (const auto& test : doctest::detail::getRegisteredTests()) {
    // The registry is a std::set, whose order does not depend on the flag that main() sets.
    if (!test.m_skip) cases.push_back(&const_cast<doctest::detail::TestCase&>(test));
  }
  std::stable_sort(cases.begin(), cases.end(), [](const auto* a, const auto* b) {
    return std::tie(a->m_file, a->m_line) < std::tie(b->m_file, b->m_line);
  });
  return cases;
}

}  // namespace

REGISTER_LISTENER("receipt", 0, Receipt);

// The answer's global variables have been made by now, so neither the arguments nor the
// environment need be as they were given.
int main() {
  environ = orders.environment.data();
  for (doctest::detail::TestCase* test : all_cases()) {
    orders.write(std::string("case ") + test->m_name);
    test->m_skip = !orders.only_case.empty() && orders.only_case != test->m_name;
    if (!test->m_skip) ++orders.unfinished;
  }
  const char* const options[] = {"check", "--minimal", "--no-colors", "--abort-after=1"};
  return doctest::Context(std::size(options), options).run();
}
