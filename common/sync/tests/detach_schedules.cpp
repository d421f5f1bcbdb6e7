#include "common/sync/detach.hpp"

#include <doctest/doctest.h>
#include <pthread.h>

#include "common/testing/scheduler.hpp"

using namespace pools::testing;

// Takes the place of libstdc++'s own, and first gives the thread every chance to end.
void std::thread::detach() {
  settle();
  CHECK(threads_alive() == 1);
  pthread_detach(native_handle());
  _M_id = id();
}

TEST_CASE("a detached thread does its work, and does not end while it is being detached") {
  explore([] {
    bool ran = false;
    pools::start_detached([&ran] { ran = true; });
    settle();
    CHECK(ran);
    CHECK(threads_alive() == 0);
  });
}
