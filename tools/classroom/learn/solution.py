"""`make solution-ID`: shows the model answer, and why it is right."""

import textwrap

from .. import Refusal
from ..catalog import Exercise
from ..judge.checker import shown
from ..language import page_of, say, sections, translated
from .learner import Learner


def show_solution(learner: Learner, exercise: Exercise) -> None:
    path = exercise.folder / "solution.hpp"
    if not path.is_file():
        raise Refusal(f"There is no solution to {exercise.id} in this copy: a handout holds none. "
                      f"For a hint: make hint-{exercise.id}")
    if not learner.has_solved(exercise) and not _agrees(exercise):
        say(f"Not shown. For a hint: make hint-{exercise.id}")
        return
    say(f"{exercise.label}\n\nThe model answer, {shown(path)}:\n")
    print(exercise.read(path.name))
    if mistakes := sorted(exercise.folder.glob("wrong/*.patch")):
        say("Why it is right. It avoids each of these mistakes:\n")
        for patch in mistakes:
            mistake = patch.read_text(encoding="utf-8").partition("Fails:")[0]
            print(textwrap.fill(translated(" ".join(mistake.split())), 100, initial_indent="- ",
                                subsequent_indent="  "))
    if (exercise.folder / "explanation.md").is_file():
        explanation = page_of(exercise, "explanation.md").read_text("utf-8").partition("\n")[2]
        say(f"\nThe README's question:\n\n{_question(exercise)}\n\n"
            f"Its answer:\n\n{explanation.strip()}")


def _question(exercise: Exercise) -> str:
    """A translation has headings of its own, and the question comes last."""
    page = page_of(exercise, "README.md")
    if page.name == "README.md":
        return exercise.section("Explain the interleaving")
    return "".join(sections(page)[-1:])


def _agrees(exercise: Exercise) -> bool:
    question = f"You have not solved {exercise.id} yet. Show its solution anyway? [y/N] "
    try:
        reply = input(translated(question))
    except EOFError:
        print()
        return False
    return reply.strip().lower() in ("y", "yes", "是")
