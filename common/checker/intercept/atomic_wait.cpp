// From version 16, libstdc++ waits on an atomic inside its compiled library, and hands back the
// value that it loaded there. The checker does not see that load, and so would miss what it orders.
// Told that there is no value, the library's header loads the atomic again, in plain sight.

#include <atomic>

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE >= 16

#include <chrono>
#include <semaphore>

#include "common/checker/intercept/real.hpp"

namespace std::__detail {

__wait_result_type __wait_impl(const void* address, __wait_args_base& arguments) {
  const auto wait = pools::testing::detail::real<&__wait_impl>(
      "_ZNSt8__detail11__wait_implEPKvRNS_16__wait_args_baseE");
  __wait_result_type result = wait(address, arguments);
  result._M_has_val = false;
  return result;
}

__wait_result_type __wait_until_impl(const void* address, __wait_args_base& arguments,
                                     const chrono::nanoseconds& deadline) {
  const auto wait = pools::testing::detail::real<&__wait_until_impl>(
      "_ZNSt8__detail17__wait_until_implEPKvRNS_16__wait_args_baseE"
      "RKNSt6chrono8durationIlSt5ratioILl1ELl1000000000EEEE");
  __wait_result_type result = wait(address, arguments, deadline);
  result._M_has_val = false;
  return result;
}

}  // namespace std::__detail

#endif
