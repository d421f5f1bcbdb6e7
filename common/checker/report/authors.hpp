#pragma once

// Whose code a source file is. A story is about the tested code, and says little of the rest.

#include <string_view>

namespace pools::testing::detail {

enum class Author {
  unknown,
  library,  // the standard library, or doctest
  holder,   // a class of ours that only holds values, as a standard container does
  block,    // any other building block, such as a channel
  test,
  own,  // the code that is tested
};

Author author_of(std::string_view path);

// A program has no test, whatever its files are called.
inline bool is_own(Author author, bool is_program) {
  return author == Author::own || (author == Author::test && is_program);
}

}  // namespace pools::testing::detail
