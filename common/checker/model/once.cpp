// What runs once: std::call_once, and the initialiser of a static variable in a function.

#include "common/checker/intercept/real.hpp"
#include "common/checker/memory/access.hpp"
#include "common/checker/memory/order.hpp"
#include "common/checker/model/models.hpp"

namespace pools::testing::detail {
namespace {

// The compiler tests a guard's first byte, and calls the library only while that is 0.
constexpr int done = 0;
constexpr int in_progress = 1;

// Marks a once flag as taken while its function runs, even if that throws. The real pthread_once
// would block a second caller where the scheduler cannot see it.
class OnceInProgress {
 public:
  explicit OnceInProgress(const pthread_once_t* flag) : flag_(flag) {
    while (is_taken(flag)) block(Wait::once, flag);
    next_ = first_;
    first_ = this;
    acquire(flag);
    ran_ = *flag == PTHREAD_ONCE_INIT;
  }
  OnceInProgress(const OnceInProgress&) = delete;
  OnceInProgress& operator=(const OnceInProgress&) = delete;

  ~OnceInProgress() {
    OnceInProgress** link = &first_;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
    if (ran_) release(flag_);
    wake_all(Wait::once, flag_);
  }

 private:
  static bool is_taken(const pthread_once_t* flag) {
    const OnceInProgress* call = first_;
    while (call != nullptr && call->flag_ != flag) call = call->next_;
    return call != nullptr;
  }

  static inline OnceInProgress* first_ = nullptr;
  OnceInProgress* next_ = nullptr;
  const pthread_once_t* flag_;
  bool ran_ = false;  // a caller that finds the work done orders nothing for the next
};

}  // namespace

int call_once(pthread_once_t* flag, void (*function)()) {
  step();
  check_access({Action::update, address_of(flag), sizeof *flag});
  const OnceInProgress call(flag);
  return REAL(pthread_once)(flag, function);
}

bool begin_static(char* guard) {
  record->left_traces = true;
  step(Step::atomic);
  while (guard[in_progress] != 0) block(Wait::once, guard);
  acquire(guard);
  if (guard[done] != 0) return false;
  guard[in_progress] = 1;
  return true;
}

void end_static(char* guard, bool initialised) {
  guard[done] = initialised ? 1 : 0;
  guard[in_progress] = 0;
  release(guard);
  wake_all(Wait::once, guard);
}

}  // namespace pools::testing::detail
