import html
import json
import re

from ..grade.scoring import Scheme
from ..judge.verdict import Verdict
from .downloads import ClassTest
from .support import WAIT_GROUP, FakeChecker


class StoryChecker(FakeChecker):
    """An answer breaks the promise that its first word names, in a step at its second line."""

    def check(self, exercise, answer, replay=None):
        if answer.source == b"right":
            return super().check(exercise, answer)
        step = {"thread": 0, "text": "writes qiuCount", "file": answer.name, "line": 2,
                "marked": True}
        story = {"message": "A <race>", "threads": [] if answer.source == b"forged" else ["main"],
                 "steps": [step], "ends": [], "omitted": False}
        return Verdict(False, "broke it", cause=answer.source.split()[0].decode(),
                       story=json.dumps(story))


class ClassPageTest(ClassTest):
    def page(self, answers: dict[str, str]) -> tuple[str, str]:
        """What may be shown to the class, and the rest."""
        self.checker = StoryChecker()
        self.grade({f"{name}/00b.hpp": text for name, text in answers.items()})
        public, _, private = self.text("class.html").partition('id="same"')
        return public, private

    def test_it_has_the_spread_of_scores(self) -> None:
        answers = {"a": "right", "b": "right", "c": "waits"}
        bars = r"<li><b>(\d+)</b>.*?<span>(.*?)</span>"
        self.assertEqual(re.findall(bars, self.page(answers)[0]),
                         [("1", "0"), ("2", "1"), ("0", "2")])
        self.scheme = Scheme.read("00a 00b", "00b=0.5")
        self.assertEqual([bar for bar in re.findall(bars, self.page(answers)[0]) if bar[0] != "0"],
                         [("1", "0–9%"), ("2", "30–39%")])

    def test_the_promise_that_most_broke_comes_first_with_its_story(self) -> None:
        public, _ = self.page({"a": "counts\n1;", "b": "waits\nn++;", "c": "waits\nn++;"})
        self.assertRegex(public, r"<b>2</b> broke “waits”.*A &lt;race&gt;.*<code>n\+\+;</code>"
                                 r"(?s:.*)<b>1</b> broke “counts”")

    def test_a_forged_story_stops_nothing(self) -> None:
        self.assertIn("is damaged", self.page({"a": "forged"})[0])

    def test_a_story_has_nothing_that_names_its_student(self) -> None:
        public, _ = self.page({"2023010101_Ann Qiu_邱安": (
            'waits // by A. Q.\nchannel(qiuCount, ann_2023010101, 邱安, "from A. Q."); /* A. Q. */')})
        self.assertNotRegex(public, "(?i)qiu|ann_|2023010101|邱安|A. Q.")
        self.assertIn('channel(…Count, …_…, …, "...");', html.unescape(public))

    def test_answers_that_differ_only_in_comments_and_spacing_are_the_same(self) -> None:
        model = WAIT_GROUP.read("solution.hpp")
        _, private = self.page({
            "ann": 'f (a, "//x");', "<i>bo": '/* mine */ f(a,\r\n"//x"); // too',
            "cy": 'f(a, "//y");', "di": "x\nint a;", "ed": "x\ninta;",
            "flo": "/* Flo */\n" + model.replace("  ", "\t"),
            "gus": WAIT_GROUP.read("starter.hpp")})
        self.assertEqual(re.findall("<li><b>The same as (.*?):</b> (.*?)</li>", private), [
            ("each other (2)", "&lt;i&gt;bo; ann"), ("the model answer (1)", "flo"),
            ("the starter (1)", "gus")])
