"""`make story`: puts a failure, its sources and the viewer of docs/play into a single page."""

import json
from pathlib import Path
from string import Template
from typing import Mapping, Optional, Sequence

from .. import ROOT
from ..catalog import Exercise
from ..judge.checker import Answer, shown
from ..judge.verdict import Verdict
from ..language import say
from .learner import Learner

VIEWER = ROOT / "docs" / "play"
SCRIPTS = ("words.js", "page.js", "state.js", "viewer.js", "story.js")


def tell(learner: Learner, exercise: Exercise, replay: Mapping[str, str], build_dir: Path) -> bool:
    """Returns False if the answer fails in a way that has no steps to show."""
    page = build_dir / "story" / f"{exercise.id}.html"
    page.unlink(missing_ok=True)
    learner.begin(exercise)
    answer = learner.answer(exercise)
    verdict = None if replay else learner.workbook.record(exercise, answer).read()
    if verdict is None:
        say(f"Checking {answer.name} ...")
        verdict = learner.check(exercise, answer, replay)
    if verdict.passed:
        say(f"Your answer to {exercise.id} passes, so there is no failure to step through.")
    elif verdict.story:
        say(f"Your answer to {exercise.id} {verdict.summary}.")
        write_page(page, exercise.label, verdict, answer, exercise.sources())
    else:
        say(f"{verdict.details}\nYour answer to {exercise.id} {verdict.summary}, so there are no "
            "steps to show.")
    return verdict.passed or bool(verdict.story)


def page_for_program(source: Path, build_dir: Path) -> Path:
    """The folder is in its name, because every lesson has a one_page.cpp."""
    return build_dir / "story" / f"{source.parent.name}-{source.stem}.html"


def write_page(page: Path, title: str, verdict: Verdict, own: Answer,
               allowed: Optional[Sequence[Path]] = None) -> None:
    """`own` is the learner's file, as it was when it was checked.

    An answer can give its lines any file's name, with #line. So only `allowed` files are shown.
    """
    story = json.loads(verdict.story)
    sources = {own.name: own.source}
    for name in dict.fromkeys(step["file"] for step in story["steps"] + story["ends"]):
        path = (ROOT / name).resolve()
        if name not in sources and path.is_file() and (allowed is None or path in allowed):
            sources[name] = path.read_bytes()
    story.update(title=title, promise=verdict.cause)
    story["sources"] = [[name, text.decode("utf-8-sig", "replace")]
                        for name, text in sources.items()]
    template = Template(Path(__file__).with_suffix(".html").read_text("utf-8"))
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(template.substitute(
        style=(VIEWER / "viewer.css").read_text("utf-8"),
        script="".join((VIEWER / name).read_text("utf-8") for name in SCRIPTS),
        # With no "<" in it, nothing that a learner wrote can end the element that holds it.
        story=json.dumps(story).replace("<", "\\u003c")), "utf-8")
    say(f"To step through it, open this page in a browser: {shown(page)}")
