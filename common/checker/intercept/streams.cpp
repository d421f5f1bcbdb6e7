// A stream does its work inside the compiled library, where no access is announced. But each input
// and output begins by making a sentry. That counts as a write of the stream, as do the few other
// members that are listed here.

#include "common/checker/intercept/streams.hpp"

#include <fstream>
#include <iostream>
#include <sstream>

#include "common/checker/core/baton.hpp"
#include "common/checker/intercept/real.hpp"
#include "common/checker/memory/stacks.hpp"

namespace pools::testing::detail {
namespace {

// One member stands for the whole stream: its width, which every << sets back to zero.
struct StreamWidth : std::ios_base {
  static Address of(const std::ios_base& stream) {
    return address_of(&(stream.*&StreamWidth::_M_width));
  }
};

void announce_stream(Action action, const std::ios_base& stream) {
  const Address width = StreamWidth::of(stream);
  if (!scheduled() || is_in_standard_stream(width)) return;
  // A library may have a stream of its own, in a frame below those of the tested code.
  if (stack_owner(width) == self && width < frames_of(*self).back().low) return;
  find_caller_in_its_blocks();
  check_access({action, width, sizeof(std::streamsize)});
}

}  // namespace

bool is_in_standard_stream(Address address) {
  const auto is_in = [&](const auto&... streams) {
    return ((address - address_of(&streams) < sizeof streams) || ...);
  };
  // Called with `true`, sync_with_stdio changes nothing, and says how things are.
  return is_in(std::cout, std::cerr, std::clog, std::cin, std::wcout, std::wcerr, std::wclog,
               std::wcin) &&
         std::ios_base::sync_with_stdio(true);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists
#define POOLS_STREAM(action, Result, name, parameters, arguments, symbol) \
  Result name parameters asm(symbol);                                     \
  Result name parameters {                                                \
    announce_stream(Action::action, stream);                              \
    return real<name>(symbol) arguments;                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

POOLS_STREAM(write, void, begin_output, (void* sentry, std::ostream& stream), (sentry, stream),
             "_ZNSo6sentryC1ERSo")
POOLS_STREAM(write, void, begin_input, (void* sentry, std::istream& stream, bool keeps_spaces),
             (sentry, stream, keeps_spaces), "_ZNSi6sentryC1ERSib")
POOLS_STREAM(write, void, begin_wide_output, (void* sentry, std::wostream& stream),
             (sentry, stream), "_ZNSt13basic_ostreamIwSt11char_traitsIwEE6sentryC1ERS2_")

// str() and str(text), as C++20 has them and as earlier versions do.
#define POOLS_STRING_STREAM(Stream, symbol)                                                      \
  POOLS_STREAM(read, std::string, text_of_##Stream, (const std::Stream& stream), (stream),       \
               "_ZNKR" symbol "3strEv")                                                          \
  POOLS_STREAM(read, std::string, text_of_older_##Stream, (const std::Stream& stream), (stream), \
               "_ZNK" symbol "3strEv")                                                           \
  POOLS_STREAM(write, void, copy_into_##Stream, (std::Stream & stream, void* text),              \
               (stream, text), "_ZN" symbol "3strERKNS_12basic_stringIcS2_S3_EE")                \
  POOLS_STREAM(write, void, move_into_##Stream, (std::Stream & stream, void* text),              \
               (stream, text), "_ZN" symbol "3strEONS_12basic_stringIcS2_S3_EE")
POOLS_STRING_STREAM(ostringstream, "St7__cxx1119basic_ostringstreamIcSt11char_traitsIcESaIcEE")
POOLS_STRING_STREAM(stringstream, "St7__cxx1118basic_stringstreamIcSt11char_traitsIcESaIcEE")

POOLS_STREAM(write, void, close_ofstream, (std::ofstream & stream), (stream),
             "_ZNSt14basic_ofstreamIcSt11char_traitsIcEE5closeEv")
POOLS_STREAM(write, void, close_fstream, (std::fstream & stream), (stream),
             "_ZNSt13basic_fstreamIcSt11char_traitsIcEE5closeEv")

}  // namespace pools::testing::detail
