"""Generates programs that print the true values of their variables after each statement."""

import random

# Each variable, with the statements that use it. N stands for a number.
USES = {
    "count": ["count = N", "count += N", 'std::sscanf("N", "%d", &count)', "std::swap(count, n)"],
    "left.x": ["left.x = N", "left = right", "std::memset(&left, 0, sizeof left)"],
    "left.y": ["left.y = right.x", "left = Point{N, -N}"],
    "right.x": ["right.x = -N"],
    "right.y": ["right.y += N"],
    "grid[1][0]": ["grid[1][0] = N"],
    "box->hits": ["box->hits += N", "box->hits.exchange(N)"],
    "box->is_open": ["box->is_open = !box->is_open"],
    "box->queue": ["box->queue.push(N)", "if (!box->queue.empty()) box->queue.pop()"],
    "row": ["row.push_back(N)", "if (!row.empty()) row.pop_back()", "row.assign(N % 9, N)",
            "if (!row.empty()) row[0] = N", "std::sort(row.begin(), row.end())"],
    "line": ["line.push_front(N)", "line.push_back(N)", "line.resize(N * 3)",
             "if (!line.empty()) line.pop_front()"],
    "chain": ["chain.push_front(N)", "chain.reverse()", "chain.remove(N)"],
    "single": ["single.push_front(N)", "single.clear()"],
    "keys": ["keys.insert(N)", "keys.erase(N)"],
    "table": ["table[N % 5] = N", "table.erase(N % 5)"],
    "hashed": ["hashed.insert(N)", "hashed.clear()"],
    "word": ['word += "wN"', 'word = "a text that is too long to lie inside, N"', "word.clear()"],
    "maybe": ["maybe = N", "maybe.reset()"],
}

PRELUDE = """
struct Point { int x = 0; short y = 0; };
struct Box { std::atomic<long> hits = 0; bool is_open = false; std::queue<int> queue; };
int count = 3; Point left, right; int grid[2][2]; auto box = std::make_shared<Box>();
std::vector<int> row; std::deque<int> line; std::list<int> chain; std::forward_list<int> single;
std::set<int> keys; std::map<int, int> table; std::unordered_set<int> hashed; std::string word;
std::optional<int> maybe; std::mutex mutex;
"""
HEADERS = ("algorithm atomic cassert cstdio cstring deque forward_list list map memory mutex "
           "optional queue set string thread unordered_set vector")

RECORDER = """
using std::string;
string json(long number) { return std::to_string(number); }
string json(const std::atomic<long>& number) { return json(number.load()); }
string json(const string& text) { return '"' + text + '"'; }
string json(const std::optional<int>& one) { return one ? json(*one) : "null"; }
string json(std::pair<int, int> p) { return "[" + json(p.first) + "," + json(p.second) + "]"; }
template <typename Range> requires requires(Range range) { range.begin(); }
string json(const Range& range) {
  string text;
  for (auto one : range) text += (text.empty() ? "" : ",") + json(one);
  return "[" + text + "]";
}
string json(const std::queue<int>& queue) {
  struct Open : std::queue<int> { using queue::c; };
  return json(queue.*&Open::c);
}
void record() { std::puts(("[" + %s + "]").c_str()); }
""" % ' + "," + '.join(f"json({name})" for name in USES)


def statement(chance: random.Random) -> str:
    use = chance.choice(USES[chance.choice(sorted(USES))])
    use = use.replace("N", str(chance.randrange(1, 60)))
    return f"  {{ std::lock_guard lock(mutex); int n = 1; {use};\n    record(); }}\n"


def source(programs: int, seed: int) -> str:
    """The first argument picks a program. Its two threads take turns, and then an assert fails."""
    chance = random.Random(seed)
    text = "".join(f"#include <{name}>\n" for name in HEADERS.split()) + PRELUDE + RECORDER
    for number in range(2 * programs):
        text += f"void part{number}() {{\n{''.join(statement(chance) for _ in range(15))}}}\n"
    return text + f"""
int main(int, char** words) {{
  void (*parts[])() = {{{", ".join(f"part{number}" for number in range(2 * programs))}}};
  record();
  std::thread other(parts[2 * std::stoi(words[1])]);
  parts[2 * std::stoi(words[1]) + 1]();
  other.join();
  assert(false);
}}
"""
