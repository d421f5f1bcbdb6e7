import os
import unittest
from pathlib import Path

from tools.pages.chromium import Chromium
from tools.pages.firefox import Firefox

BUILD_DIR = Path(os.environ.get("BUILD_DIR") or "build").resolve()
ENGINE = {"chromium": Chromium, "firefox": Firefox}[os.environ.get("ENGINE") or "chromium"]
PHONE, LAPTOP, PROJECTOR = (360, 740), (1366, 768), (1280, 720)

# Whether all of an element is on the screen, with nothing over its top or its bottom.
IS_IN_SIGHT = """((element) => {
    const box = element.getClientRects()[0];
    return Boolean(box) && [box.top + 3, box.bottom - 3].every(
        (y) => element.contains(document.elementFromPoint(box.x + box.width / 2, y))); })"""


class PageTest(unittest.TestCase):
    """Every test also proves that its pages threw nothing, and asked nothing of another host."""

    home = "file:"

    @classmethod
    def setUpClass(cls):
        cls.browser = ENGINE()
        cls.addClassCleanup(cls.browser.close)

    def setUp(self):
        self.browser.resize(*LAPTOP)
        self.browser.errors.clear()
        self.browser.requests.clear()

    def tearDown(self):
        self.browser.evaluate("localStorage.clear()")
        self.assertEqual(self.browser.errors, [])
        self.assertEqual([url for url in self.browser.requests
                          if not url.startswith((self.home, "file:", "data:", "about:"))], [])

    def text(self, selector):
        return self.browser.evaluate(
            f"[...document.querySelectorAll({selector!r})].map((e) => e.textContent).join('|')")

    def wait_until(self, condition):
        """The browser's patience is the timeout, and it fails the test."""
        self.browser.evaluate(f"""new Promise((found) => {{
            const look = () => ({condition}) ? found() : setTimeout(look, 5);
            look(); }})""")

    def wait_for(self, selector):
        self.wait_until(f"document.querySelector({selector!r})")

    def assert_in_sight(self, selector):
        self.assertTrue(
            self.browser.evaluate(f"{IS_IN_SIGHT}(document.querySelector({selector!r}))"), selector)

    def assert_fits_the_screen(self):
        self.assertTrue(self.browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
