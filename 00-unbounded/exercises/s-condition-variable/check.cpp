#include <doctest/doctest.h>

#include <array>
#include <cstddef>
#include <string>

#include "common/testing/promises.hpp"

#include ANSWER

using namespace pools::testing;
using pools::exercise::Notice;

namespace {

// Long enough to own memory.
std::string news() { return "the lecture is in room 101 today"; }

void check_reads(Notice& notice, const std::string& posted) {
  const std::string text = notice.read();
  EXPECT(text == posted, "read() returned \"", text, "\", not \"", posted, "\"");
}

void check_all_are_woken(int count, const std::string& text) {
  Notice notice;
  const Callers readers(static_cast<std::size_t>(count), "reader",
                        [&](std::size_t) { check_reads(notice, text); });
  EXPECT(readers.returned() == 0, "read() returned before anything was posted");
  notice.post(text);
  EXPECT(readers.returned() == count, "the text is posted, but a reader is still asleep");
}

}  // namespace

TEST_CASE("read returns at once if the text has been posted") {
  explore({.schedules = 5, .spurious_wakeups = false}, [] {
    Notice notice;
    notice.post(news());
    const Callers reader("reader", [&] {
      check_reads(notice, news());
      check_reads(notice, news());
    });
    EXPECT(reader.returned() == 1, "the text is posted, but the reader is asleep");
  });
}

TEST_CASE("read sleeps until the text is posted") {
  explore({.schedules = 50}, [] { check_all_are_woken(1, news()); });
}

TEST_CASE("post wakes every reader") {
  explore({.schedules = 30}, [] { check_all_are_woken(3, news()); });
}

TEST_CASE("a post that races with read is not missed") {
  explore({.schedules = 150}, [] {
    Notice notice;
    const Callers readers(2, "reader", [&](std::size_t) { check_reads(notice, news()); });
    notice.post(news());
    EXPECT(readers.returned() == 2, "the text is posted, but a reader is still asleep");
  });
}

TEST_CASE("the text may be empty") {
  explore({.schedules = 10}, [] {
    check_all_are_woken(1, "");
    Notice notice;
    notice.post("");
    check_reads(notice, "");
  });
}

TEST_CASE("the text may be long and may hold any character") {
  explore(at_scale, [] { check_all_are_woken(2, std::string(many_calls, '\0') + news()); });
}

TEST_CASE("two notices do not affect each other") {
  explore({.schedules = 30}, [] {
    std::array<Notice, 2> notices;
    const Strings texts = numbered_items(2);
    const Callers readers(2, "reader", [&](std::size_t i) { check_reads(notices[i], texts[i]); });
    settle();
    notices[1].post(texts[1]);
    EXPECT(readers.returned() == 1, "one notice of two is posted, so one read must return");
    notices[0].post(texts[0]);
  });
}

TEST_CASE("read neither gives up nor polls") {
  explore(without_polling, [] {
    Notice notice;
    const Callers readers(2, "reader", [&](std::size_t) { check_reads(notice, news()); });
    let_a_year_pass();
    EXPECT(readers.returned() == 0, "read() gave up on a text that comes late");
    notice.post(news());
    EXPECT(readers.returned() == 2, "a text that comes late does not wake every reader");
  });
}

TEST_CASE("there may be very many readers") {
  explore(at_scale, [] { check_all_are_woken(many_threads, std::string(1'000, 'x')); });
}

TEST_CASE("readers on many threads share one notice") {
  Notice notice;
  const Callers readers(4, "reader", [&](std::size_t) { check_reads(notice, news()); });
  notice.post(news());
}
