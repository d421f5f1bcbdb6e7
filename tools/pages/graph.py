"""Finds every state of a small program, by asking the checker to follow one order after another.

A move is one operation on a mutex, a condition variable or an atomic. The rest of what a thread
does (starting, joining, finishing, using plain variables) cannot depend on the order unless there
is a data race, which the checker would report. So it is done at once, as part of the move before.
"""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Callable, Iterator

Step = dict[str, Any]
Story = dict[str, Any]
Choices = tuple[int, ...]
Follow = Callable[[Choices], Story]

OPERATIONS = {"load", "store", "update", "lock", "unlock", "wait", "wake", "notify_one",
              "notify_all"}
LOCAL = {"read", "write", "start", "join", "finish"}
# These make no difference to what can happen next: a try that had to wait, and a global's end.
# A container is used under a lock, and a puzzle shows only numbers.
UNSHOWN = {"find_locked", "begin_join", "destroy", "push", "pop"}


@dataclass
class State:
    choices: Choices  # one of the ways to get here
    story: Story
    moves: list[tuple[int, list[Step]]] = field(default_factory=list)  # to which state, and how


def explore(follow: Follow) -> list[State]:
    """The first state comes first, and every move leads to a later one."""
    start = _without_choosing(follow, ())
    states = [State(start, follow(start))]
    known: dict[object, int] = {}
    for state in states:
        for choices in _moves(follow, state.choices):
            story = follow(choices)
            index = known.setdefault(_order(story), len(states))
            if index == len(states):
                states.append(State(choices, story))
            state.moves.append((index, steps_of(story)[len(steps_of(state.story)):]))
    return states


def steps_of(story: Story) -> list[Step]:
    if unknown := {step["action"] for step in story["steps"]} - OPERATIONS - LOCAL - UNSHOWN:
        raise ValueError(f"A puzzle cannot have these steps: {', '.join(sorted(unknown))}.")
    return [step for step in story["steps"] if step["action"] not in UNSHOWN]


def places_of(story: Story) -> list[Step]:
    """In a run that has only paused, no thread is running more than another."""
    return [{**end, "action": "ready", "object": ""}
            if end["action"] in ("ready", "running") and story["kind"] == "none" else end
            for end in story["ends"]]


def _offered(story: Story, choice: str) -> list[int]:
    words = story["message"].split()
    return [int(word) for word in words[1:]] if words[:1] == [choice] else []


def _operations(story: Story) -> list[Step]:
    return [step for step in story["steps"] if step["action"] in OPERATIONS]


def _moves(follow: Follow, choices: Choices) -> Iterator[Choices]:
    for thread in _offered(follow(choices), "move"):
        moved = (*choices, thread)
        for made in [(*moved, woken) for woken in _offered(follow(moved), "wake")] or [moved]:
            yield _without_choosing(follow, made)


def _without_choosing(follow: Follow, choices: Choices) -> Choices:
    """Runs every thread up to its next operation."""
    story = follow(choices)
    for thread in _offered(story, "move"):
        after = follow((*choices, thread))
        if not _offered(after, "wake") and len(_operations(after)) == len(_operations(story)):
            return _without_choosing(follow, (*choices, thread))
    return choices


def _order(story: Story) -> object:
    """The happens-before order: each thread's operations, and which change each of them followed.

    In two runs with the same order every thread has seen the same values, so the states are equal.
    """
    changes: Counter[str] = Counter()
    seen: list[list[object]] = [[] for _ in story["threads"]]
    for step in _operations(story):
        for name in [step["object"]] + ([step["value"]] if step["action"] == "wait" else []):
            seen[step["thread"]].append((step["action"], name, changes[name], step["other"]))
            changes[name] += step["action"] != "load"
    return tuple(tuple(operations) for operations in seen)
