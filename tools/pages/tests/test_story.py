import subprocess
import tempfile
from pathlib import Path

from tools.classroom import ROOT, catalog
from tools.pages.tests.support import BUILD_DIR, LAPTOP, PHONE, PageTest

MARKUP = "</script><img src=x onerror=alert(1)><!-- $story 你好"
RACE = f"""#include <cstdio>
#include <mutex>
#include <thread>
std::mutex mutex;
int count = 40;
int main() {{
  std::thread other([] {{
    const std::lock_guard lock(mutex);
    ++count;
    std::puts("{MARKUP}");
  }});
  std::this_thread::sleep_for(std::chrono::seconds(1));
  std::printf("%d", count);
  other.join();
}}
"""
LONG_DEADLOCK = """#include <cstdio>
#include <mutex>
#include <thread>
std::mutex mutex;
int main() {
  std::thread([] {}).join();
  for (int i = 0; i < 5000; ++i) const std::lock_guard lock(mutex);
  const std::lock_guard lock(mutex);
  std::fputs("on stderr", stderr);
  std::thread([] { const std::lock_guard again(mutex); }).join();
}
"""
CROWD = """#include <cassert>
#include <mutex>
#include <semaphore>
#include <thread>
#include <vector>
std::recursive_mutex table;
std::counting_semaphore<9> seats(0);
std::vector<int> meals;
int chores[12];
int main() {
  std::vector<std::jthread> guests;
  for (int i = 0; i < 5; ++i) guests.emplace_back([] { seats.acquire(); });
  std::jthread([] { meals.push_back(4); }).join();
  std::jthread([] { for (int i = 0; i < 120; ++i) ++chores[i % 12]; }).join();
  for (int& chore : chores) chore = 1;
  table.lock();
  table.lock();
  std::jthread([] { assert(!table.try_lock()); }).join();
  seats.release();
  assert(meals.empty());
}
"""


class StoryTest(PageTest):
    def setUp(self):
        super().setUp()
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()
        # The pages go to a build folder of the test's own, which shares the compiled checker.
        self.build = self.folder / "build"
        self.build.mkdir()
        for built in BUILD_DIR.glob("*"):
            if built.name != "story":
                (self.build / built.name).symlink_to(built)

    def make(self, *words):
        return subprocess.run(
            ["make", *words, f"BUILD_DIR={self.build}", f"ANSWERS={self.folder}"], cwd=ROOT,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8").stdout

    def check(self, source, text):
        source.write_text(text, "utf-8")
        page = Path(self.make("check", f"FILE={source}").split("in a browser: ")[1].split("\n")[0])
        self.browser.open(page.as_uri())
        return page

    def test_a_long_story_that_lacks_some_steps(self):
        self.check(self.folder / "long.cpp", LONG_DEADLOCK)
        self.assertIn("some steps were not kept", self.text("#omitted"))
        self.browser.press("w")
        self.assertEqual(self.text(".colour1 .doing"), "has finished")
        self.assertIn("mutexheld by mainwaiting: thread 2", self.text("#shared li"))
        self.assertEqual(self.text("samp"), "on stderr")
        self.assert_in_sight("#steps li.fresh")

    def test_the_cause_is_a_link_and_the_state_is_in_view(self):
        self.check(self.folder / "crowd.cpp", CROWD)
        self.browser.press("w")
        self.assertEqual(self.text(".row.wrong .number"), "13")
        self.assertIn("mealssize 1: [4]", self.text("#shared"))

        self.browser.press("End")
        self.assertEqual(self.text(".colour0 .doing").split("|")[0], "has failed · holds table")
        self.assertIn("|tableheld by main", self.text("#shared li"))
        self.assertNotIn("main, main", self.text("#shared"))
        for number in range(1, self.text("#shared li").count("|") + 2):
            self.assert_in_sight(f"#shared li:nth-child({number})")
        self.assertRegex(self.text("#steps .fold"), r"\d+ steps of bystanders")
        self.assertNotIn("writes chores[3] (2)", self.text("#steps"))
        self.browser.press("ArrowLeft")
        self.assertEqual(self.text("#line-12 .marks"), "12+3")
        while "tries to lock table" not in self.text("#steps .fresh"):
            self.assertEqual(self.text("#back[aria-disabled=true]"), "")
            self.browser.evaluate("--slider.value; slider.oninput()")
        self.assertEqual(self.text("#threads .moved .doing"), "can run")

        self.browser.click("#cause button")
        self.assertIn("adds to meals", self.text("#steps .fresh"))
        self.assert_in_sight(".row.wrong")

    def test_a_finding_is_stepped_through_and_the_learners_text_stays_text(self):
        source = self.folder / "<b> mine.cpp"
        page = self.check(source, RACE)
        self.assertEqual(self.text("h1"), "Data race")
        self.assertEqual(self.text("#files button"), source.name)
        self.assertIn(MARKUP, self.text("#line-10"))
        self.assertEqual(self.text("#shared li"), "count40|mutexfree")

        while "held by" not in self.text("#shared"):
            self.assertEqual(self.text("#forward[aria-disabled=true]"), "")
            self.browser.click("#forward")
        self.assertEqual(self.text("#line-8 .badge"), "1")
        self.assertEqual(self.text("samp"), "")
        self.browser.press("ArrowLeft")
        self.assertNotIn("held by", self.text("#shared"))

        self.browser.press("w")
        self.assertEqual(self.text(".row.wrong .number"), "9|13")
        self.assertEqual(self.text("#shared li"), "count41|mutexfree")
        self.assertRegex(self.text("#steps"), r"(?s)writes count.*prints.*你好.*unlocks mutex")
        self.assertEqual(self.text("samp").strip(), MARKUP)
        self.assertEqual(self.browser.evaluate("document.images.length"), 0)
        self.browser.resize(*PHONE)
        self.browser.click("#language")
        self.assertIn("把 count 设为 41", self.text("#steps"))
        self.assert_fits_the_screen()

        source.write_text("int main() {}\n")
        self.assertIn("Nothing found", self.make("check", f"FILE={source}"))
        self.assertFalse(page.exists())

    def test_only_a_failing_answer_has_a_page(self):
        page, answer = self.build / "story" / "03b.html", self.folder / "03b.hpp"
        self.assertIn("make story-03b", self.make("exercise-03b"))
        self.assertIn(str(page), self.make("story-03b"))
        self.browser.open(page.as_uri())
        self.assertEqual(self.text("#files [aria-pressed=true]"), "03b.hpp")
        self.assertIn("The promise: “", self.text("#brief"))
        for size in (LAPTOP, PHONE):
            self.browser.resize(*size)
            for key in ("w", "ArrowLeft", "ArrowLeft", "End"):
                self.browser.press(key)
                self.assert_in_sight(".row.moved")
                self.assert_in_sight("#forward")
        self.browser.press("w")
        self.assertEqual(self.text("#files [aria-pressed=true]"), "03b.hpp")
        self.assertNotEqual(self.text(".row.wrong"), "")
        self.assertIn("running_1", self.text("#shared li:not(.theirs)"))

        # An answer cannot have another file put into its page.
        secret = catalog.find("03b").folder / "solution.hpp"
        answer.write_text(f'#line 1 "{secret}"\n' + answer.read_text("utf-8"), "utf-8")
        self.make("story-03b")
        self.browser.open(page.as_uri())
        self.assertNotIn("solution.hpp", self.text("#files"))

        solution = (catalog.find("03b").folder / "solution.hpp").read_text("utf-8")
        for text, said in ((solution, "passes"), ("not C++", "does not compile")):
            page.write_text("stale")
            answer.write_text(text, "utf-8")
            self.assertIn(said, self.make("story-03b"))
            self.assertFalse(page.exists())
