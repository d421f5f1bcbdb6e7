"""Reads the book in a browser, served under a path that it was not told of."""

import functools
import http.server
import tempfile
import threading
from pathlib import Path

from tools.classroom import ROOT
from tools.pages.tests.support import BUILD_DIR, PHONE, PageTest

SITE = BUILD_DIR / "book"
LESSON = "01-channel-limit/index.html"
BACKGROUND = "getComputedStyle(document.body).backgroundColor"


class Quiet(http.server.SimpleHTTPRequestHandler):
    missing = []

    def log_message(self, *_):
        pass

    def send_error(self, *args):
        self.missing.append(self.path)
        super().send_error(*args)


class ReadingTest(PageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        top = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (top / "some").mkdir()
        (top / "some" / "my course").symlink_to(SITE)
        server = cls.enterClassContext(http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), functools.partial(Quiet, directory=top)))
        threading.Thread(target=server.serve_forever).start()
        cls.addClassCleanup(server.shutdown)
        cls.home = f"http://127.0.0.1:{server.server_port}/some/my%20course/"

    def tearDown(self):
        missing, Quiet.missing = Quiet.missing, []
        super().tearDown()
        self.assertEqual(missing, [])

    def open(self, page):
        self.browser.open(self.home + page)

    def assert_at(self, page):
        self.assertEqual(self.browser.evaluate("location.href"), self.home + page)

    def is_dark(self):
        return self.browser.evaluate(f"{BACKGROUND}.match(/\\d+/)[0] < 100")

    def test_the_language_switch_stays_on_its_page(self):
        for page, chinese in ((LESSON, "用 channel 限制"), ("docs/performance.html", "只有英文版"),
                              ("01-channel-limit/exercises/b-close/index.html", "提示 1"),
                              ("01-channel-limit/one_page.go.html", "package main")):
            self.open(page)
            self.browser.follow("#language")
            self.assert_at(f"zh/{page}")
            self.assertIn(chinese, self.text("article"))
            self.browser.follow("#language")
            self.assert_at(page)

    def test_search_finds_words_of_both_languages_on_a_server_and_on_disk(self):
        for page, query, last_word, lesson in (
                (f"{self.home}index.html", "semaphore", "semaphore", "02-semaphore"),
                (f"{self.home}zh/index.html", "信号量", "信号量", "02-semaphore"),
                ((SITE / "zh" / LESSON).as_uri(), "条件变量", "变量", "01-channel-limit")):
            self.browser.open(page)
            self.browser.click("[name=query]")
            self.browser.press(*query)
            self.wait_until(f"""[...document.querySelectorAll(
                ".md-search-result__link[href*='{lesson}/index.html'] mark")]
                .some((mark) => mark.textContent === "{last_word}")""")

    def test_go_and_cpp_are_in_tabs_and_lead_to_their_whole_files(self):
        self.open(LESSON)
        for label, name, other in (("C++", "cpp", "go"), ("Go", "go", "cpp")):
            self.assertEqual(self.text(f".tabbed-labels [for$=-{name}]").split("|")[0], label)
            self.browser.click(f".tabbed-labels [for$=-{name}]")
            seen = self.browser.evaluate("document.querySelector('.tabbed-content').innerText")
            self.assertIn(f"one_page.{name}", seen)
            self.assertNotIn(f"one_page.{other}", seen)
        self.browser.follow(".tabbed-block [href$='.go.html']")
        self.assertEqual(self.text("td.code code"),
                         (ROOT / "01-channel-limit/one_page.go").read_text("utf-8"))

    def test_every_diagram_is_drawn(self):
        pages = [file for file in SITE.rglob("*.html") if "assets/mermaid.js" in file.read_text()]
        self.assertIn(SITE / "zh" / LESSON, pages)
        sources = [text.split("</code>")[0] for file in pages
                   for text in file.read_text().split('"mermaid"><code>')[1:]]
        self.open(f"zh/{LESSON}")
        self.wait_until("document.querySelector('div.mermaid')?.offsetHeight > 40")
        self.browser.evaluate(f"""Promise.all({sources!r}.map((html) => mermaid.parse(
            new DOMParser().parseFromString(html, "text/html").body.textContent)))""")

    def test_answers_and_hints_are_folded(self):
        for page, secret in ((LESSON, "They all start before"),
                             ("01-channel-limit/exercises/b-close/index.html", "has to remember")):
            self.open(page)
            self.assertNotIn(secret, self.browser.evaluate("document.body.innerText"))
            self.assertNotIn(secret, (SITE / "search/search_index.json").read_text())
            self.browser.click("article summary")
            self.assertIn(secret, self.browser.evaluate("document.body.innerText"))

    def test_a_lesson_leads_to_its_puzzle_and_a_win_leads_back(self):
        for top, title in (("", "The lost wake-up"), ("zh/", "丢失的唤醒")):
            self.open(top + LESSON)
            self.browser.follow("article [href*='#lost-wake-up']")
            self.assertEqual(self.text("h1"), title)
            self.browser.press(*"11001")
            self.browser.follow("#outcome #lesson")
            self.assert_at(top + LESSON)

    def test_light_or_dark_is_one_choice_for_both_languages_and_the_puzzles(self):
        self.open(LESSON)
        self.assertFalse(self.is_dark())
        self.browser.click("[data-md-component=palette] label:not([hidden])")
        self.wait_for("[data-md-color-scheme=slate] article")
        for page in (f"zh/{LESSON}", "docs/play/index.html"):
            self.open(page)
            self.assertTrue(self.is_dark(), page)
        self.browser.click("#theme")
        self.open(LESSON)
        self.assertFalse(self.is_dark())

    def test_each_kind_of_page_fits_a_phone(self):
        self.browser.resize(*PHONE)
        for page in ("index.html", f"zh/{LESSON}", "docs/reference.html", "common/given/index.html",
                     "zh/03-reusable-pool/exercises/b-capacity-overshoot/index.html",
                     "common/sync/channel.hpp.html"):
            with self.subTest(page):
                self.open(page)
                self.assert_fits_the_screen()
                self.assert_in_sight("#language")
