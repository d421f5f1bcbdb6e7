import json
import tempfile
import unittest
from pathlib import Path
from shutil import copytree

from tools.classroom.judge.checker import Checker
from tools.classroom.judge.toolchain import Toolchain
from tools.pages import PLAY, puzzles, sheet
from tools.pages.follower import following
from tools.pages.graph import OPERATIONS, explore
from tools.pages.tests.support import BUILD_DIR

WITH_CONTAINERS = """#include <atomic>
#include <cassert>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

std::mutex mutex;
std::deque<int> items;
std::string name;
std::atomic<int> count = 0;

void work() {
  int seen = count.load(std::memory_order_relaxed);
  {
    const std::lock_guard lock(mutex);
    items.push_back(seen);
    name += "x";
    items.pop_front();
  }
  count.compare_exchange_weak(seen, seen + 1, std::memory_order_relaxed);
}

int main() {
  std::thread first(work);
  std::thread second(work);
  first.join();
  second.join();
  assert(count == 2);
}
"""


def operations(steps):
    return tuple((step["thread"], step["action"], step["object"], step["value"], step["line"])
                 for step in steps if step["action"] in OPERATIONS)


class GraphTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.checker = Checker(Toolchain(BUILD_DIR, 1))

    def test_the_graph_has_the_same_runs_as_a_search_that_merges_and_skips_nothing(self):
        def every_run(choices):
            story = follow(choices)
            if story["kind"] != "none" or not story["message"]:
                return {(operations(story["steps"]), story["kind"])}
            offered = story["message"].split()[1:]
            return set().union(*(every_run((*choices, int(thread))) for thread in offered))

        def every_path(state, before):
            if not state.moves:
                return {(before, state.story["kind"])}
            return set().union(*(every_path(states[to], before + operations(steps))
                                 for to, steps in state.moves))

        with following(self.checker, PLAY / "puzzles/02-lost-wake-up/broken.cpp") as follow:
            states = explore(follow)
            runs = every_run(())
            refused = follow((7,))
        self.assertEqual(every_path(states[0], ()), runs)
        self.assertEqual({kind for _, kind in runs}, {"none", "deadlock"})
        self.assertIn("picks thread 7, which cannot move", refused["message"])

    def test_every_move_leads_to_a_later_state(self):
        for line in puzzles.SCRIPT.read_text("utf-8").splitlines()[3:-1]:
            puzzle = json.loads(line.rstrip(","))
            for form in ("broken", "mended"):
                for index, state in enumerate(puzzle[form]["states"]):
                    self.assertTrue(all(move[0] > index for move in state["moves"]))

    def test_an_instructors_puzzle_may_use_containers_and_name_a_lesson_of_their_own(self):
        with tempfile.TemporaryDirectory() as scratch:
            folder = copytree(puzzles.folders()[0], Path(scratch, "11-mine"))
            text = folder / "text.ini"
            text.write_text(text.read_text("utf-8").replace("= 00", "= week 9"), "utf-8")
            (folder / "broken.cpp").write_text(WITH_CONTAINERS)
            made = puzzles.puzzle(self.checker, folder)
        self.assertEqual((made["lesson"], made["reading"]), ("week 9", None))
        endings = [state.get("failure") for state in made["broken"]["states"] if not state["moves"]]
        self.assertEqual(set(endings), {None, "assert"})
        self.assertNotIn("README", sheet.markdown([made], "en"))

    def test_a_mend_that_does_not_mend_is_refused(self):
        with tempfile.TemporaryDirectory() as scratch:
            folder = copytree(puzzles.folders()[0], Path(scratch, "01-copy"))
            (folder / "mended.cpp").write_bytes((folder / "broken.cpp").read_bytes())
            with self.assertRaisesRegex(ValueError, "An order breaks .*mended.cpp"):
                puzzles.puzzle(self.checker, folder)
