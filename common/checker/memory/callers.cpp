#include "common/checker/memory/callers.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <string_view>

#include "common/checker/core/baton.hpp"
#include "common/checker/report/debug_info.hpp"

namespace pools::testing::detail {
namespace {

// Those from atomic_shared_ptr on are callers themselves. The others only pass a call on.
enum class Role {
  own,
  wrapper,

  notify,
  semaphore,
  atomic_shared_ptr,
  waiters,
  library
};

struct Routine {
  Region code;
  Role role;
  const Entry* entry;  // of a notify
};
OwnVector<Routine>& routines = *new OwnVector<Routine>;  // all but the tested code's own, in order

// A mangled name begins _Z, then Z if it is inside a function, N if it is in a class or namespace,
// letters for const and its kin, and St for std. Each identifier follows its length.
Role role_of(std::string_view name) {
  const auto skip = [&](const char* letters) {
    name.remove_prefix(std::min(name.find_first_not_of(letters), name.size()));
  };
  const auto is = [&](auto... starts) { return (name.starts_with(starts) || ...); };
  const auto has = [&](const char* part) { return name.find(part) != name.npos; };

  if (!is("_Z")) return Role::own;
  const bool is_lambda = is("_ZZ");
  skip("_ZNKVL");
  // A check counts with a Tally, and must get the true count though it orders nothing.
  if (is("9__gnu_cxx", "7doctest", "5pools7testing5Tally")) return Role::library;
  if (is("15__gthread_yield")) return Role::wrapper;
  if (!is("St")) return Role::own;
  name.remove_prefix(2);
  skip("0123456789");
  if (is_lambda) return Role::library;
  if (is("_Sp_atomic")) return Role::atomic_shared_ptr;
  if (is("__detail") && has("__waiter")) return Role::waiters;
  if (is("counting_semaphore", "__platform_semaphore")) return Role::semaphore;
  // These only load an atomic, and promise no more than that load does.
  if (is("stop_") && has("stop_requestedEv")) return Role::wrapper;
  if (is("latch8try_wait", "this_thread")) return Role::wrapper;
  if (!is("atomic", "__atomic_base", "__atomic_impl", "__atomic_ref", "__atomic_float")) {
    return Role::library;
  }
  return has("10notify_one") || has("10notify_all") ? Role::notify : Role::wrapper;
}

void read_symbols(const char* program) {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(program);
  const std::span sections(reinterpret_cast<const Elf64_Shdr*>(program + header->e_shoff),
                           header->e_shnum);
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB) continue;
    const char* names = program + sections[table.sh_link].sh_offset;
    const std::span symbols(reinterpret_cast<const Elf64_Sym*>(program + table.sh_offset),
                            table.sh_size / sizeof(Elf64_Sym));
    for (const Elf64_Sym& symbol : symbols) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
      const Address begin = symbol.st_value + _r_debug.r_map->l_addr;
      const Role role = role_of(names + symbol.st_name);
      if (role != Role::own) routines.push_back({{begin, begin + symbol.st_size}, role, nullptr});
    }
  }
  std::sort(routines.begin(), routines.end(),
            [](const Routine& a, const Routine& b) { return a.code.begin < b.code.begin; });
}

Routine* routine_at(Address code) {
  const auto is_before = [](Address wanted, const Routine& it) { return wanted < it.code.begin; };
  const auto after = std::upper_bound(routines.begin(), routines.end(), code, is_before);
  return after != routines.begin() && after[-1].code.contains(code) ? &after[-1] : nullptr;
}

// A notify never touches its atomic, so only the debug information can say which one it is.
void find_notifies() {
  const auto is_notify = [](const Routine& routine) { return routine.role == Role::notify; };
  if (std::none_of(routines.begin(), routines.end(), is_notify)) return;
  for (const Entry& entry : debug_info()) {
    Routine* routine = entry.tag == Tag::function ? routine_at(entry.address) : nullptr;
    if (routine != nullptr && is_notify(*routine)) routine->entry = &entry;
  }
}

}  // namespace

void load_callers() {
  const int file = open("/proc/self/exe", O_RDONLY);
  const auto size = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
  void* program = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (program == MAP_FAILED) return;
  read_symbols(static_cast<const char*>(program));
  munmap(program, size);
  find_notifies();
}

Caller find_caller() {
  Caller caller;
  const Frames& frames = frames_of(*self);
  for (std::size_t i = frames.size() - 1; i > 0 && !caller.is_library; --i) {
    const Routine* routine = routine_at(frames[i].code);
    if (routine == nullptr) break;
    caller.through_std_semaphore |= routine->role == Role::semaphore;
    caller.is_atomic_shared_ptr = routine->role == Role::atomic_shared_ptr;
    caller.is_table_of_waiters = routine->role == Role::waiters;
    caller.is_library = routine->role >= Role::atomic_shared_ptr;
  }
  return caller;
}

Address atomic_being_notified() {
  const Frames& frames = frames_of(*self);
  std::size_t outermost = frames.size();
  while (outermost > 1 && routine_at(frames[outermost - 1].code) != nullptr) --outermost;
  if (outermost == frames.size()) return 0;
  const Entry* function = routine_at(frames[outermost].code)->entry;
  if (function == nullptr) return 0;

  const Address base =
      function->frame_is_at_caller ? frames[outermost - 1].low : frames[outermost].frame_pointer;
  for (const Entry* first = function->first_child; first != nullptr; first = first->next) {
    if (first->tag != Tag::parameter || !first->is_in_frame) continue;
    return *static_cast<const Address*>(pointer_to(base + static_cast<Address>(first->offset)));
  }
  return 0;
}

}  // namespace pools::testing::detail
