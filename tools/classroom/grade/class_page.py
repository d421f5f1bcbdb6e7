"""Writes class.html: the spread of scores, the promises that broke most, and the equal answers."""

import hashlib
import json
import math
import re
import statistics
from collections import Counter, defaultdict
from html import escape
from pathlib import Path
from string import Template
from typing import Any, Optional

from ..catalog import Exercise
from ..judge.checker import Answer, shown
from ..judge.verdict import Verdict
from . import source_code
from .batch import Pair
from .reports import Grade
from .scoring import Scheme, number

PROMISES_SHOWN = 3  # for each exercise
MAX_BARS = 21
STEPS_SHOWN = 40  # the last ones of a story, and besides them any that are to blame
LINES_SHOWN = 400  # of one answer


class ClassPage:
    def __init__(self, scheme: Scheme) -> None:
        self._scheme = scheme
        self._stories: dict[tuple[Exercise, str], tuple[int, bytes, str, str]] = {}

    def consider(self, pair: Pair, verdict: Verdict) -> None:
        """Keeps the shortest story of each broken promise."""
        exercise, answer = pair
        for broken in _broken(verdict) if answer.name != shown(exercise.starter) else ():
            if broken.story:
                story = len(broken.story), answer.source, answer.name, broken.story
                known = self._stories.get((exercise, broken.cause), story)
                self._stories[exercise, broken.cause] = min(story, known)

    def html(self, grades: list[Grade]) -> bytes:
        exercises = self._scheme.exercises
        template = Template(Path(__file__).with_suffix(".html").read_text("utf-8"))
        return template.substitute(
            spread=self._spread([grade for grade in grades if grade.submission.has_answers]),
            counted=("Each promise was checked by itself." if self._scheme.partial else
                     "A check stops at the first promise that an answer breaks, so only that one "
                     "is counted. With PARTIAL=1, all are."),
            exercises="".join(self._exercise(exercise, grades) for exercise in exercises),
            same="".join(_same_answers(exercise, grades) for exercise in exercises)
            or "<p>There are none.</p>").encode(errors="replace")

    def _spread(self, grades: list[Grade]) -> str:
        if not grades:
            return "<p>No answer was handed in.</p>"
        totals, out_of = [grade.total.points for grade in grades], self._scheme.total
        if out_of < MAX_BARS and all(each.denominator == 1 for each in (out_of, *totals)):
            bars = {str(score): sum(total == score for total in totals)
                    for score in range(int(out_of) + 1)}
        else:
            tenths = Counter(math.floor(total * 10 / out_of) for total in totals)
            bars = {f"{tenth * 10}–{tenth * 10 + 9}%" if tenth < 10 else "100%": tenths[tenth]
                    for tenth in range(11)}
        columns = "".join(
            f'<li><b>{count}</b><i style="height:{8 * count / max(bars.values()):.2f}rem"></i>'
            f"<span>{label}</span></li>" for label, count in bars.items())
        return (f"<p>{_count(len(totals), 'submission')}, out of {number(out_of)} points. "
                f"The median is {number(statistics.median(totals))}, and the mean "
                f'{number(statistics.mean(totals))}.</p><ol class="spread">{columns}</ol>')

    def _exercise(self, exercise: Exercise, grades: list[Grade]) -> str:
        verdicts = [grade.verdicts[exercise] for grade in grades if _answer(grade, exercise)]
        solved = sum(verdict.passed for verdict in verdicts)
        broken = Counter(each.cause for verdict in verdicts for each in _broken(verdict))
        never_ran = sum(not verdict.passed and not verdict.cause for verdict in verdicts)
        facts = [f"{solved} of {_count(len(verdicts), 'answer')} solved it."]
        if never_ran:
            facts.append(f"{never_ran} did not compile, or failed before any promise.")
        most = [promise for promise, _ in broken.most_common()]
        promises = "".join(
            f'<details><summary><meter value="{broken[promise]}" max="{len(verdicts)}"></meter>'
            f"<b>{broken[promise]}</b> broke “{escape(promise)}”</summary>"
            f"{self._story(exercise, promise, grades)}</details>"
            for promise in most[:PROMISES_SHOWN])
        rest = "; ".join(f"{broken[promise]} broke “{escape(promise)}”"
                         for promise in most[PROMISES_SHOWN:])
        return (f"<section><h3>{exercise.id} {escape(exercise.title)}</h3><p>{' '.join(facts)}</p>"
                + promises + (f'<p class="aside">Also: {rest}.</p>' if rest else "")
                + "</section>\n")

    def _story(self, exercise: Exercise, promise: str, grades: list[Grade]) -> str:
        if (exercise, promise) not in self._stories:
            return "<p>These answers were stopped before the checker could record their steps.</p>"
        try:
            return _told(*self._stories[exercise, promise][1:], exercise, grades)
        except (LookupError, TypeError):  # An answer can write its story itself.
            return "<p>The story of this failure is damaged.</p>"


def _told(source: bytes, name: str, text: str, exercise: Exercise, grades: list[Grade]) -> str:
    """The story `text` of the answer with this source and name."""
    names = _pattern_of_names([alias for grade in grades for alias in grade.aliases
                               if _answer(grade, exercise) == Answer(name, source)])

    def safe(said: str) -> str:
        return escape(names.sub("…", said))

    story = json.loads(text)
    code = source_code.without_prose(source).decode("utf-8", "replace").split("\n")

    def row(step: dict[str, Any]) -> str:
        thread, line = step["thread"], step["line"]
        own = step["file"] == name and 0 < line <= len(code)
        marked = ' class="marked"' if step["marked"] else ""
        quoted = code[line - 1].strip()[:200] if own else ""
        return (f'<tr{marked}><th class="thread{thread % 6}">'
                f"{safe(story['threads'][thread]) if thread >= 0 else ''}</th>"
                f"<td>{safe(step['text'])}</td><td>{line if own else ''}</td>"
                f"<td><code>{safe(quoted)}</code></td></tr>")

    first = len(story["steps"]) - STEPS_SHOWN
    steps = "".join(row(step) for place, step in enumerate(story["steps"])
                    if place >= first or step["marked"])
    ends = "".join(row(step) for step in story["ends"])
    listing = "\n".join(f"{place:3}  {safe(line.rstrip()[:200])}"
                        for place, line in enumerate(code[:LINES_SHOWN], 1) if line.strip())
    return (f"<pre>{safe(story['message'])}</pre><table><tr><th>Thread<th>Step"
            f"{' (not all the early ones)' if story['omitted'] or first > 0 else ''}"
            f'<th>Line<th>Code{steps}<tr><th colspan="4">At the end{ends}</table>'
            f"<details><summary>The answer, without its comments</summary><pre>{listing}</pre>"
            "</details>")


def _answer(grade: Grade, exercise: Exercise) -> Optional[Answer]:
    return grade.submission.choices[exercise].answer


def _broken(verdict: Verdict) -> tuple[Verdict, ...]:
    return verdict.broken or ((verdict,) if verdict.cause else ())


def _pattern_of_names(aliases: list[str]) -> re.Pattern[str]:
    """Finds them in identifiers too: ann in ann_count and annCount, but not in channel."""
    parts = {part for alias in aliases for part in re.findall(r"[^\W\d_]{2,}|\d{4,}", alias)}
    either = "|".join(map(re.escape, sorted(parts, key=lambda part: (-len(part), part)))) or "(?!)"
    return re.compile(f"(?:(?<![A-Za-z])|(?![a-z]))(?i:{either})(?:(?![a-z])|(?<![A-Za-z]))")


def _same_answers(exercise: Exercise, grades: list[Grade]) -> str:
    def digest(source: bytes) -> bytes:
        return hashlib.sha256(source_code.bare(source)).digest()

    names = defaultdict(list)
    for grade in grades:
        if answer := _answer(grade, exercise):
            names[digest(answer.source)].append(grade.name)
    model = exercise.folder / "solution.hpp"
    known = {digest(b""): "Empty", digest(exercise.starter.read_bytes()): "The same as the starter"}
    if model.exists():
        known[digest(model.read_bytes())] = "The same as the model answer"
    items = "".join(f"<li><b>{known.get(code, 'The same as each other')} ({len(group)}):</b> "
                    f"{escape('; '.join(group))}</li>"
                    for code, group in sorted(names.items(), key=lambda item: -len(item[1]))
                    if code in known or len(group) > 1)
    return f"<h3>{exercise.id} {escape(exercise.title)}</h3><ul>{items}</ul>\n" if items else ""


def _count(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
