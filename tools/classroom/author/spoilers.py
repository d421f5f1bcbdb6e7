"""Tests that no exercise's starter solves another exercise, so any of them can share a handout."""

import re
from concurrent.futures import ThreadPoolExecutor

from ..catalog import Exercise
from ..judge.checker import Answer, Checker

# These rely on the layout that clang-format gives.
CLASS = re.compile(r"^(?:class|struct) (\w+)", re.MULTILINE)
FUNCTION = re.compile(r"^\w[^(=/\n]* (\w+)\(([^{]*)\{", re.MULTILINE)
METHOD = re.compile(r"^  [\w\[][^(=/\n]* (\w+)\(", re.MULTILINE)


def no_starter_solves_another(checker: Checker, exercises: list[Exercise]) -> bool:
    pairs = [(source, target) for source in exercises for target in exercises
             if source != target and might_compile(source, target)]

    def solves(pair: tuple[Exercise, Exercise]) -> bool:
        return checker.check(pair[1], Answer.read(pair[0].starter)).passed

    with ThreadPoolExecutor(checker.toolchain.jobs) as pool:
        spoiled = [pair for pair, solved in zip(pairs, pool.map(solves, pairs)) if solved]
    for source, target in spoiled:
        print(f"WRONG   The starter of {source.id} solves {target.id}.")
    print(f"{len(pairs) - len(spoiled)} of {len(pairs)} starters fail another exercise that they "
          "might fit.")
    return not spoiled


def might_compile(source: Exercise, target: Exercise) -> bool:
    """Whether the source's starter has all that the target's check takes from its own starter."""
    offered, own = source.read("starter.hpp"), target.read("starter.hpp")
    used = _words(target.read("check.cpp"))
    methods = set(METHOD.findall(own)) & used if CLASS.search(own) else set()
    needed = {declaration for declaration in _declarations(own) if declaration[0] in used}
    return needed <= _declarations(offered) and methods <= _words(offered)


def _declarations(code: str) -> set[tuple[str, int]]:
    """The classes and the free functions, each with the number of commas among its parameters."""
    return {*((name, 0) for name in CLASS.findall(code)),
            *((name, parameters.count(",")) for name, parameters in FUNCTION.findall(code))}


def _words(code: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r'"(?:\\.|[^"\\\n])*"|//.*', "", code)))
