#include <cstdio>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "common/sync/channel.hpp"
#include "common/sync/cpus.hpp"
#include "common/sync/wait_group.hpp"
#include "common/testing/scenario.hpp"

using namespace pools;
using namespace pools::testing;

TEST_CASE("a channel and a wait group carry plain writes from thread to thread") {
  for (int round = 0; round < 50; ++round) {
    std::vector<int> data(200);
    Channel<int*> channel(4);
    WaitGroup group;
    std::vector<std::jthread> consumers(3);
    for (std::jthread& consumer : consumers) {
      consumer = std::jthread([&] {
        for (int* slot : channel) {
          ++*slot;
          group.done();
        }
      });
    }
    for (int& slot : data) {
      slot = 1;
      group.add();
      must(channel.send(&slot));
    }
    group.wait();
    CHECK(std::accumulate(data.begin(), data.end(), 0) == 400);
    channel.close();
  }
}

TEST_CASE("a Function holds a move-only callable, and a move empties it") {
  Function<int(int)> add = [owned = std::make_unique<int>(2)](int n) { return n + *owned; };
  const Function<int(int)> moved = std::exchange(add, {});
  CHECK(moved(1) == 3);
  CHECK_THROWS_AS(add(1), std::bad_function_call);
}

TEST_CASE("a Function made from an empty one is empty") {
  CHECK_FALSE(Task(std::function<void()>()));
  CHECK_FALSE(Task(static_cast<void (*)()>(nullptr)));
  CHECK(Task([] {}));
}

TEST_CASE("an error handler that throws does not take the thread with it") {
  int calls = 0;
  run_guarded([] { throw Boom(); },
              [&](const std::exception_ptr&) {
                ++calls;
                throw 42;
              });
  CHECK(calls == 1);
}

TEST_CASE("a timeout that is not a number does not wait") {
  Channel<int> channel(1);
  const Timeout not_a_number(std::numeric_limits<double>::quiet_NaN());
  CHECK(channel.receive_for(not_a_number).status == Status::timed_out);
}

TEST_CASE("must turns a refusal into an exception that names it") {
  CHECK_THROWS_WITH(must(Status::would_deadlock), "refused: would deadlock");
}

#ifdef __linux__
namespace {

using Files = std::map<std::string, std::string>;

// The quota of a process in `groups`, on a machine with these mounts and files; 0 for none.
std::size_t quota_with(const std::string& groups, const std::string& mounts, const Files& others) {
  static Files files;
  files = others;
  files["/proc/self/cgroup"] = groups;
  files["/proc/self/mountinfo"] = "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n" + mounts;
  const std::size_t quota = cgroup::cpu_quota([](const char* path, const char* mode) {
    std::string& text = files[path];
    return text.empty() ? nullptr : fmemopen(text.data(), text.size(), mode);
  });
  return quota == unlimited ? 0 : quota;
}

}  // namespace

TEST_CASE("the CPU quota is the smallest of a group and its parents, rounded up") {
  const std::string mount = "30 22 0:26 / /my\\040groups rw shared:4 - cgroup2 cgroup2 rw\n";
  const Files files = {{"/my groups/a/cpu.max", "250000 100000\n"},
                       {"/my groups/a/free/cpu.max", "max 100000\n"},
                       {"/my groups/a/large/cpu.max", "800000 100000\n"},
                       {"/my groups/a/sm:all/cpu.max", "5000 100000\n"}};
  CHECK(quota_with("0::/a/free\n", mount, files) == 3);
  CHECK(quota_with("0::/a/large\n", mount, files) == 3);
  CHECK(quota_with("0::/a/sm:all\n", mount, files) == 1);
  CHECK(quota_with("0::/b\n", mount, files) == 0);
  CHECK(quota_with("0::/\n", mount, {{"/my groups/cpu.max", "200000 100000\n"}}) == 2);
  CHECK(quota_with("0::/../b\n", mount, {{"/my groups/cpu.max", "200000 100000\n"}}) == 0);
  CHECK(quota_with("", "", {}) == 0);
}

TEST_CASE("version 1 of the control groups is read too, from a mount that shows only a part") {
  const std::string mounts =
      "31 22 0:27 /box /set rw - cgroup cgroup rw,cpuset\n"
      "32 22 0:28 /box /cpu rw - cgroup cgroup rw,cpu,cpuacct\n";
  const Files files = {{"/cpu/cpu.cfs_quota_us", "200000\n"},
                       {"/cpu/cpu.cfs_period_us", "50000\n"},
                       {"/cpu/job/cpu.cfs_quota_us", "-1\n"},
                       {"/cpu/job/cpu.cfs_period_us", "100000\n"}};
  CHECK(quota_with("3:cpuset:/other\n2:cpu,cpuacct:/box/job\n0::/\n", mounts, files) == 4);
  CHECK(quota_with("2:cpu,cpuacct:/box\n", mounts, files) == 4);
  CHECK(quota_with("3:cpuset:/box\n2:cpu,cpuacct:/boxes\n", mounts, files) == 0);
}

TEST_CASE("a thread that is tied to one CPU can use one") {
  const std::jthread tied([] {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK(usable_cpus() == 1);
  });
}
#endif
