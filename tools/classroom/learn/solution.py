"""`make solution-ID`: shows the model answer, and why it is right."""

import textwrap

from .. import Refusal
from ..catalog import Exercise
from ..judge.checker import shown
from .learner import Learner


def show_solution(learner: Learner, exercise: Exercise) -> None:
    path = exercise.folder / "solution.hpp"
    if not path.is_file():
        raise Refusal(f"There is no solution to {exercise.id} in this copy: a handout holds none. "
                      f"For a hint: make hint-{exercise.id}")
    if not learner.has_solved(exercise) and not _agrees(exercise):
        print(f"Not shown. For a hint: make hint-{exercise.id}")
        return
    print(f"{exercise.label}\n\nThe model answer, {shown(path)}:\n\n{exercise.read(path.name)}")
    if mistakes := sorted(exercise.folder.glob("wrong/*.patch")):
        print("Why it is right. It avoids each of these mistakes:\n")
        for patch in mistakes:
            mistake = patch.read_text(encoding="utf-8").partition("Fails:")[0]
            print(textwrap.fill(mistake, 100, initial_indent="- ", subsequent_indent="  "))
    if (exercise.folder / "explanation.md").is_file():
        explanation = exercise.read("explanation.md").partition("\n")[2].strip()
        print(f"\nThe README's question:\n\n{exercise.section('Explain the interleaving')}\n\n"
              f"Its answer:\n\n{explanation}")


def _agrees(exercise: Exercise) -> bool:
    try:
        reply = input(f"You have not solved {exercise.id} yet. Show its solution anyway? [y/N] ")
    except EOFError:
        print()
        return False
    return reply.strip().lower() in ("y", "yes")
