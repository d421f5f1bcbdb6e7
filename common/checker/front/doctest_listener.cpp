// Ends a schedule at the first doctest check that fails in it.

#include <doctest/doctest.h>

#include <sstream>
#include <string>
#include <vector>

#include "common/checker/core/baton.hpp"
#include "common/checker/front/explore.hpp"

namespace pools::testing::detail {
namespace {

bool is_warning(doctest::assertType::Enum kind) { return kind & doctest::assertType::is_warn; }

// The messages of CHECK_MESSAGE and INFO that are in scope, outermost first. There are several
// when a check fails while the condition of another is being computed.
std::vector<std::string> active_messages() {
  std::vector<std::string> messages;
  for (int i = 0; i < doctest::IReporter::get_num_active_contexts(); ++i) {
    std::ostringstream out;
    doctest::IReporter::get_active_contexts()[i]->stringify(&out);
    messages.push_back(out.str());
  }
  return messages;
}

[[noreturn]] void fail_check(std::string text, const std::vector<std::string>& context) {
  for (const std::string& message : context) text += "\n  context: " + message;
  if (self == record->threads) fail(Finding::check, "A check failed:\n  %s", text.c_str());
  fail(Finding::check, "A check failed on %s:\n  %s", self->name, text.c_str());
}

doctest::String describe(const doctest::AssertData& check) {
  const auto text = doctest::String(doctest::assertString(check.m_at)) + "( " + check.m_expr + " )";
  if (check.m_threw) return text + " threw " + check.m_exception;
  if (check.m_at & doctest::assertType::is_normal) return text + " with values: " + check.m_decomp;
  return text + " did not throw";
}

// Doctest tells its listeners of an assertion first, before it prints or throws anything.
class Listener : public doctest::IReporter {
 public:
  explicit Listener(const doctest::ContextOptions& /*options*/) {}

  void log_assert(const doctest::AssertData& check) override {
    if (!scheduled() || !check.m_failed || is_warning(check.m_at)) return;
    std::string text = describe(check).c_str();
    std::vector<std::string> messages = active_messages();
    if (!messages.empty()) {  // The innermost is this check's own, and says it in plainer words.
      text = messages.back() + "\n  " + text;
      messages.pop_back();
    }
    fail_check(text, messages);
  }

  void log_message(const doctest::MessageData& message) override {
    if (!scheduled() || is_warning(message.m_severity)) return;
    fail_check(message.m_string.c_str(), active_messages());
  }

  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {
    if (scheduled()) fail(Finding::unmodelled, "Put the SUBCASE around explore(), not inside it.");
  }

  void test_case_start(const doctest::TestCaseData& test) override { begin_case(test); }

  void test_run_end(const doctest::TestRunStats& /*stats*/) override { print_coverage(); }

  void report_query(const doctest::QueryData& /*query*/) override {}
  void test_run_start() override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
  void subcase_end() override {}
};

DOCTEST_REGISTER_LISTENER("scheduler", 1, Listener);

}  // namespace
}  // namespace pools::testing::detail
