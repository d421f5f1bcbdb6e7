// Linked into every exercise's check. An exit code of 0 proves nothing, since an answer can call
// exit(0). So this listener appends "started NAME" and "passed NAME" for each test case to the file
// named by CHECK_RECEIPT, and checker.py passes an answer only when every case is on that receipt.

#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>

namespace {

class Receipt : public doctest::IReporter {
 public:
  explicit Receipt(const doctest::ContextOptions& /*options*/) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no test has started a thread yet.
    if (const char* path = std::getenv("CHECK_RECEIPT")) file_.open(path, std::ios::app);
  }

  void test_case_start(const doctest::TestCaseData& test) override {
    name_ = test.m_name;
    write("started");
  }

  void test_case_end(const doctest::CurrentTestCaseStats& stats) override {
    if (stats.failure_flags == 0) write("passed");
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

 private:
  // Flushes, because the next thing that the answer does may be to crash.
  void write(const char* event) { file_ << event << ' ' << name_ << std::endl; }

  std::ofstream file_;
  const char* name_ = "";
};

}  // namespace

REGISTER_LISTENER("receipt", 0, Receipt);
