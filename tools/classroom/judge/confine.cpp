// Usage: confine MODE SCRATCH READABLE... -- COMMAND...
//
// Runs a command that may change only the folder SCRATCH, read only that and the READABLE files and
// folders, make only the calls in system_calls.hpp, and signal only its own process group. If our
// parent dies, so does the whole group. None of this needs a privilege.
//
// MODE says what to do where the kernel lacks something:
//   whole    run nothing, say what is missing, and exit with 125
//   partly   go on without it
//   nobody   the same, but first change from root to the user nobody

#include <grp.h>
#include <linux/capability.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string_view>

#include "tools/classroom/judge/system_calls.hpp"

namespace confine {
namespace {

constexpr int cannot_confine = 125;
constexpr uid_t nobody = 65534;

[[noreturn]] void give_up(const char* what) {
  std::fputs("cannot confine: ", stderr);
  std::perror(what);
  _exit(cannot_confine);
}

// From landlock(7). Its header and the numbers of its calls are missing on older systems.
namespace landlock {

constexpr long create_ruleset = 444;
constexpr long add_rule = 445;
constexpr long restrict_self = 446;
constexpr int rule_for_a_path = 1;

constexpr std::uint64_t execute = 1 << 0;
constexpr std::uint64_t write_file = 1 << 1;
constexpr std::uint64_t read_file = 1 << 2;
constexpr std::uint64_t read_folder = 1 << 3;
constexpr std::uint64_t remove_file = 1 << 5;
constexpr std::uint64_t make_file = 1 << 8;
constexpr std::uint64_t all_of_version_1 = (1 << 13) - 1;

struct [[gnu::packed]] Rule {
  std::uint64_t rights;
  std::int32_t path;
};

// A path that is not there needs no rule.
void grant(long rules, const char* path, std::uint64_t rights) {
  const int file = open(path, O_PATH | O_CLOEXEC);
  struct stat status = {};
  if (file < 0 || fstat(file, &status) != 0) return;
  if (!S_ISDIR(status.st_mode)) rights &= execute | write_file | read_file;
  const Rule rule = {rights, file};
  if (syscall(add_rule, rules, rule_for_a_path, &rule, 0) != 0) give_up(path);
  close(file);
}

// The scratch folder gets plain files only. A link, a pipe or a deep tree could trap its reader.
bool restrict_to(const char* scratch, const std::vector<const char*>& readable) {
  const long rules = syscall(create_ruleset, &all_of_version_1, sizeof all_of_version_1, 0);
  if (rules < 0) return false;
  const std::uint64_t read = execute | read_file | read_folder;
  for (const char* path : readable) grant(rules, path, read);
  grant(rules, "/dev/null", read_file | write_file);
  grant(rules, scratch, read | write_file | make_file | remove_file);
  return syscall(restrict_self, rules, 0) == 0;
}

}  // namespace landlock

bool become_nobody(const char* scratch) {
  return chown(scratch, nobody, nobody) == 0 && setgroups(0, nullptr) == 0 && setgid(nobody) == 0 &&
         setuid(nobody) == 0;
}

// Root keeps only its right to files of other owners, such as the project's, within Landlock's
// rules.
bool drop_privileges() {
  __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
  __user_cap_data_struct held[2] = {};
  if (syscall(SYS_capget, &header, held) != 0) return false;
  const std::uint32_t kept = held[0].effective & (1U << CAP_DAC_OVERRIDE);
  const __user_cap_data_struct wanted[2] = {{kept, kept, 0}, {}};
  return syscall(SYS_capset, &header, wanted) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0;
}

int install(Filter filter, unsigned long flags) {
  const sock_fprog program = filter.program();
  errno = ENOSYS;
  if (architecture == 0) return -1;
  return static_cast<int>(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

// A filter cannot know which processes are the command's own, so the kernel asks us each time.
void answer_one_question(int questions) {
  seccomp_notif question = {};
  if (ioctl(questions, SECCOMP_IOCTL_NOTIF_RECV, &question) != 0) return;
  const auto target = static_cast<pid_t>(question.data.args[0]);
  seccomp_notif_resp reply = {};
  reply.id = question.id;
  if (target != getpid() && getpgid(target) == getpid()) {
    reply.flags = 1;  // SECCOMP_USER_NOTIF_FLAG_CONTINUE, which Ubuntu 20.04's header lacks
  } else {
    reply.error = -ESRCH;
  }
  ioctl(questions, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

pid_t command = 0;

void end_the_group(int /*signal*/) { kill(0, SIGKILL); }

// Ends this process as the command ended. Our parent then ends what is left of the group.
void on_child(int /*signal*/) {
  int status = 0;
  if (waitpid(command, &status, WNOHANG) <= 0) return;
  if (WIFSIGNALED(status)) {
    std::signal(WTERMSIG(status), SIG_DFL);
    kill(0, WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

[[noreturn]] void supervise(char** words, int questions) {
  sigset_t child_ends;
  sigemptyset(&child_ends);
  sigaddset(&child_ends, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &child_ends, nullptr);  // until `command` is set
  std::signal(SIGCHLD, on_child);
  std::signal(SIGHUP, end_the_group);
  prctl(PR_SET_PDEATHSIG, SIGHUP);

  command = fork();
  if (command < 0) give_up("fork");
  pthread_sigmask(SIG_UNBLOCK, &child_ends, nullptr);
  if (command == 0) {
    execvp(words[0], words);
    give_up(words[0]);
  }
  while (true) questions >= 0 ? answer_one_question(questions) : void(pause());
}

}  // namespace
}  // namespace confine

int main(int argc, char** argv) {
  using namespace confine;
  int dashes = 3;
  while (dashes < argc && std::string_view(argv[dashes]) != "--") ++dashes;
  errno = EINVAL;
  if (dashes + 1 >= argc) give_up("no command");
  const std::string_view mode = argv[1];
  const char* scratch = argv[2];
  const auto need = [&](bool works, const char* what) {
    if (!works && mode == "whole") give_up(what);
  };

  if (getpgrp() != getpid() && setpgid(0, 0) != 0) give_up("a process group");
  if (mode == "nobody" && !become_nobody(scratch)) give_up("the user nobody");
  need(drop_privileges(), "dropping privileges");
  need(landlock::restrict_to(scratch, {argv + 3, argv + dashes}), "Landlock");
  // Without the second flag, some kernels slow the processor down for any process with a filter.
  const int questions = install(Filter(SECCOMP_RET_USER_NOTIF),
                                SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_SPEC_ALLOW);
  need(questions >= 0, "seccomp");
  if (questions < 0) install(Filter(allow), 0);
  supervise(argv + dashes + 1, questions);
}
