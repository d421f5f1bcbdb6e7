from tools.pages import PLAY, puzzles
from tools.pages.tests.support import IS_IN_SIGHT, PHONE, PROJECTOR, PageTest

# Each puzzle's hint, played out: the thread to step, and after a "-" which of its buttons.
WINS = {
    "lost-update": "1 2 1 2 0",
    "lost-wake-up": "1 1 0 0 1",
    "stolen-item": "1 1 0 0 0 2 2 1",
    "last-task": "0 0 1 1 1 1 0 0 0",
    "overshoot": "1 1 1 2 2 2 1 2 0",
    "late-add": "0 0 0",
    "early-close": "1 0 0 0",
    "full-queue": "0 0 0",
    "endless-stream": "1 0 1 0 0 0",
    "wrong-answer": "1 1 1 2 2 1",
}


class PlayTest(PageTest):
    def open(self, address=""):
        self.browser.open(f"{(PLAY / 'index.html').as_uri()}#{address}")

    def step(self, moves):
        for move in moves.split():
            self.assertEqual(self.text(f"#step-{move}[aria-disabled=true]"), "", moves)
            self.browser.click(f"#step-{move}")

    def assert_focus_in_sight(self, expected=""):
        focused = self.browser.evaluate("document.activeElement.id")
        self.assertRegex(focused, expected or ".")
        self.assert_in_sight(f"#{focused}")

    def go(self, selector, arrived):
        self.browser.click(selector)
        self.wait_for(f"{arrived}[aria-current=true]")

    def test_every_puzzle_is_won_and_then_its_mended_form_holds(self):
        self.assertEqual(list(WINS), [folder.name[3:] for folder in puzzles.folders()])
        self.browser.resize(*PHONE)
        self.open()
        for name, moves in WINS.items():
            with self.subTest(name):
                self.wait_for(f"#to-{name}[aria-current=true]")
                self.step(moves)
                self.assertIn("You broke the promise", self.text("#outcome"))
                self.assertNotEqual(self.text(".row.wrong"), "")
                self.assert_fits_the_screen()
                self.assertEqual(bool(self.text(".done")), name == "wrong-answer")
                self.go("#onward", "#mended")
                self.assertNotEqual(self.text(".row.added"), "")
                while not self.text("#outcome"):
                    self.browser.click(".step[aria-disabled=false]")
                self.assertIn("No order breaks it", self.text("#outcome"))
                self.assertEqual(self.text(".doing").split("|").count("has finished"),
                                 len(self.text(".who").split("|")))
                if self.text("#onward"):
                    self.browser.click("#onward")
        self.open()
        self.assertEqual(self.text(".tick").count("✓"), len(WINS))
        self.assertIn("You have solved all 10 puzzles", self.text("#advice"))

    def test_on_a_projector_the_keys_alone_keep_the_focus_and_the_evidence_in_sight(self):
        self.browser.resize(*PROJECTOR)
        for number, (name, moves) in enumerate(WINS.items()):
            with self.subTest(name):
                self.open(f"{name}/{'zh' if number % 2 else 'en'}")
                for key in moves.split():
                    self.browser.press(key)
                    self.assert_focus_in_sight()
                self.assert_focus_in_sight("outcome")
                for evidence in ("#steps li:has(.flag)", "#steps li:last-child", "#shared"):
                    self.assert_in_sight(evidence)
                self.assertTrue(self.browser.evaluate(
                    f"[...document.querySelectorAll('.row.wrong')].some({IS_IN_SIGHT})"))
                self.assertGreaterEqual(self.browser.evaluate("""Math.min(...[
                    ...document.querySelectorAll(".row code, .what, .doing, #outcome p")].map(
                    (element) => parseFloat(getComputedStyle(element).fontSize)))"""), 16)
                self.browser.press("u")
                self.assert_focus_in_sight("step-")
                self.browser.press(moves[-1], "Tab", "Enter")
                self.wait_for("#mended[aria-current=true]")
                self.assert_focus_in_sight("step-")

    def test_a_phone_shows_ten_lines_and_the_one_that_moved(self):
        self.browser.resize(360, 640)
        for name, moves in WINS.items():
            with self.subTest(name):
                self.open(name)
                self.browser.press("h")
                for thread in moves.split()[:-1]:
                    self.browser.press(thread)
                    self.assertGreaterEqual(self.browser.evaluate(
                        f"[...document.querySelectorAll('.row')].filter({IS_IN_SIGHT}).length"), 10)
                    if self.text(f".row .colour{thread}"):
                        self.assert_in_sight(f".row:has(.colour{thread})")
                    self.assert_in_sight("#undo")

    def test_a_win_names_the_promise_and_the_step_that_broke_it_and_opens_the_lesson(self):
        for language, promise, step, title in (
                ("en", "The worker wakes", "main notifies changed, but nobody", "a channel"),
                ("zh", "worker 会醒来", "main 通知 changed，但没有", "用 channel 限制")):
            self.open(f"lost-wake-up/{language}")
            self.step(WINS["lost-wake-up"])
            self.assertIn(promise, self.text("#outcome"))
            self.assertIn(step, self.text(".decided"))
            self.assertIn(step, self.text("#steps li:has(.flag)"))
            self.assertIn(title, self.text("#outcome #lesson"))
            self.browser.follow("#lesson")
            self.assertRegex(self.text("body"), f"^# 01 · .*{title}")

    def test_a_puzzle_may_name_a_lesson_that_is_not_in_the_course(self):
        self.open("lost-update")
        self.browser.evaluate("Object.assign(PUZZLES[0], {lesson: 'week 9', reading: null})")
        self.step(WINS["lost-update"])
        self.assertIn("Lesson week 9", self.text("#outcome"))
        self.assertEqual(self.text("#lesson"), "")

    def test_a_failed_assert_ends_every_thread(self):
        self.open("late-add")
        self.step(WINS["late-add"])
        self.assertIn("fail", self.text(".colour0 .doing"))
        self.assertEqual(self.text(".colour1 .doing"), "stopped when the program ended")

    def test_an_exchange_says_what_it_found(self):
        self.open("endless-stream")
        self.step("1 0 0")
        worker, main = [step for step in self.text(".what").split("|") if "claimed" in step]
        self.assertRegex(worker, "^worker .*false")
        self.assertRegex(main, "^main (?!.*false)")

    def test_back_returns_to_the_puzzle_that_was_won(self):
        self.browser.open((PLAY / "index.html").as_uri())
        self.step(WINS["lost-update"])
        self.go("#onward", "#mended")
        self.browser.evaluate("history.back()")
        self.wait_for("#broken[aria-current=true]")
        self.assertEqual(self.text("h1"), "The lost update")

    def test_a_puzzle_that_is_won_offers_the_next_that_is_not(self):
        for name in ("wrong-answer", "lost-update"):
            self.open(name)
            self.step(WINS[name])
        for name in ("wrong-answer", "lost-update"):
            self.open(name)
            self.assertEqual(self.text("#advice"),
                             "✓ You have solved this one. Next puzzle: The lost wake-up →")
        self.browser.press("n")
        self.wait_for("#to-lost-wake-up[aria-current=true]")

    def test_each_form_of_each_puzzle_keeps_its_moves(self):
        self.open("overshoot")
        self.step("1 1")
        before = self.text("#steps")
        self.go("#mended", "#mended")
        self.step("2")
        self.go("#to-late-add", "#to-late-add")
        self.go("#to-overshoot", "#to-overshoot")
        self.assertEqual(self.text("#steps"), before)

    def test_a_hint_says_how_far_to_undo(self):
        self.open("lost-wake-up")
        self.browser.press("1", "1", "1", "0", "h")
        self.assertIn("Press Undo 2 times", self.text("#advice"))
        self.browser.press("u")
        self.assertIn("Press Undo once", self.text("#advice"))
        self.browser.press("u")
        self.assertIn("A notify wakes only", self.text("#advice"))

    def test_the_first_puzzle_teaches_the_controls_and_works_by_keyboard(self):
        self.open()
        self.assertIn("Press Step on thread 1", self.text("#advice"))
        self.browser.press("1", "1")
        self.assertEqual(self.text("#shared li"), "count1")
        self.assertIn("Press Undo", self.text("#advice"))
        self.browser.press("u")
        self.assertEqual(self.text("#shared li"), "count0")
        self.browser.press("0", "2", "1", "2", "0")  # main cannot move yet
        self.assertIn("4 of the 6 possible orders", self.text("#map"))
        self.browser.press("n")
        self.wait_for("#mended[aria-current=true]")
        self.open()
        self.assertEqual(self.text("h1"), "The lost wake-up")

    def test_an_order_that_keeps_the_promise_is_no_win(self):
        self.open()
        self.step("1 1 2 2 0")
        self.assertIn("held this time", self.text("#outcome"))
        self.assertEqual(self.text(".doing"), "has finished|has finished|has finished")
        self.assertEqual(self.text(".row .badge"), "")
        self.assertEqual(self.text(".tick"), "")
        self.browser.press("r")
        self.assertEqual(self.text("#outcome"), "")

    def test_a_button_keeps_the_focus_when_it_is_pressed(self):
        self.open()
        self.browser.evaluate("document.getElementById('step-1').focus()")
        self.browser.press("Enter", "Enter")
        self.assertIn("first sets count to 1", self.text("#steps"))

    def test_it_shows_who_holds_a_lock_and_who_waits(self):
        self.open("overshoot")
        self.step("1")
        self.assertIn("mutexheld by firstwaiting: second", self.text("#shared li"))
        self.assertIn("next: reads workers: 0", self.text(".colour1 .doing"))
        self.assertEqual(self.text("#step-2[aria-disabled=true]"), "Step ▸")
        self.assertEqual(self.text(".row .badge:not(.waiting)"), "1")

    def test_the_player_chooses_whom_a_notify_wakes(self):
        self.open("stolen-item")
        self.step("1 1 2 2 0")
        self.assertEqual(self.text(".colour0 .step"), "Wake first ▸|Wake second ▸")
        self.browser.press("Tab")
        self.assert_focus_in_sight("step-0-1")
        self.browser.press("Enter")
        self.assert_focus_in_sight("step-")
        self.assertIn("not_emptywaiting: first", self.text("#shared li"))

    def test_show_me_breaks_it_from_a_lost_position_but_is_no_win(self):
        self.open("late-add")
        self.step("1")
        self.browser.press("h")
        self.assertIn("Press Undo", self.text("#advice"))
        self.browser.press("s")
        self.wait_for("#outcome h2")
        self.assertIn("That is how it breaks", self.text("#outcome"))
        self.assertEqual(self.text(".tick"), "")

    def test_a_win_is_the_players_own_only_after_a_fresh_start(self):
        self.open("late-add")
        self.browser.press("0", "0", "s")
        self.wait_for("#outcome h2")
        self.browser.press("u", "0")
        self.assertIn("That is how it breaks", self.text("#outcome"))
        self.go("#mended", "#mended")
        self.go("#broken", "#broken")
        self.browser.press("u", "u", "0", "0")
        self.assertEqual(self.text(".tick"), "")
        self.browser.press("r", "0", "0", "0")
        self.assertEqual(self.text(".tick"), "✓")

    def test_a_reload_keeps_the_language_that_the_player_chose(self):
        self.open("late-add/mended/zh")
        self.browser.click("#language")
        self.browser.open(self.browser.evaluate("location.href"))
        self.assertEqual(self.text("h1, #files [aria-current]"), "The late add|Fixed")

    def test_language_and_theme_are_remembered(self):
        self.open("late-add/zh")
        self.browser.press("h")
        self.assertIn("线程启动了", self.text("#advice"))
        colour = "getComputedStyle(document.body).backgroundColor"
        before = self.browser.evaluate(colour)
        self.browser.click("#theme")
        self.open("late-add")
        self.assertEqual(self.text("h1"), "来迟的 add")
        self.assertNotEqual(self.browser.evaluate(colour), before)
