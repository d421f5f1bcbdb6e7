"""Puts what the compiler or a check printed into words that a learner can act on."""

import re
import signal
from dataclasses import dataclass

from .limits import Run

DATA_RACE = "data race"
LINES_KEPT_OF_REPLAY = 2500  # room for every step that the scheduler keeps
TSAN_FRAMES = "stack_trace_format='    at %S'"  # file and line, without the template's full name

CLUTTER = re.compile(r"""^(
    ={10,} | \[doctest\] | \[scheduler\] | Aborting\ -         # the runner's rules and totals
  | \ {4}at\ (<null> | .*/(c\+\+/\d+|libsanitizer|doctest)/)  # frames inside libraries
  | \ {2}Location\ is\ global\ '(<null>|\?\?)'
).*\n""", re.MULTILINE | re.VERBOSE)

# libstdc++ puts what it asserted at the very end of a long line of template arguments.
LIBRARY_ASSERTION = re.compile(r"^.*/c\+\+/\d+/.*: Assertion '(.*)' failed\.$", re.MULTILINE)
MISUSES = {
    "__n < this->size()": "an index is past the end of a container",
    "!this->empty()": "an element was asked of an empty container",
    "this->_M_is_engaged()": "the value was asked of an empty std::optional",
}


@dataclass(frozen=True)
class Verdict:
    passed: bool
    summary: str  # the rest of a sentence that starts "The answer"
    details: str = ""  # what the compiler or the check printed
    cause: str = ""  # the name of the case that failed, or DATA_RACE
    tsan_skipped: bool = False


def compile_failure(built: Run) -> Verdict:
    because = f": the compiler {built.exceeded}" if built.exceeded else ""
    return Verdict(False, f"does not compile{because}", shortened(built.output))


def run_failure(ran: Run, case: str, replayed: bool) -> Verdict:
    """`case` is the one that started and did not pass, if there is one."""
    story = LIBRARY_ASSERTION.sub(_in_plain_words, CLUTTER.sub("", ran.output))
    story = re.sub(r"  [\w-]+/exercises/[\w-]+/check\.cpp:", "  check.cpp:", story)
    story = shortened(story, LINES_KEPT_OF_REPLAY) if replayed else shortened(story)
    during = f' in "{case}"' if case else ""
    tsan = re.search(r"WARNING: ThreadSanitizer: ([\w -]+)", ran.output)
    misuse = re.search(r"^The standard library stopped the program: (.*)\.$", story, re.MULTILINE)
    if ran.exceeded:
        summary = f"{ran.exceeded}{during}"
    elif tsan:
        summary, case = f"has a {tsan[1].strip()}, which ThreadSanitizer found{during}", DATA_RACE
    elif ran.status < 0:
        summary = f"crashed ({misuse[1] if misuse else signal.strsignal(-ran.status)}){during}"
    elif ran.status == 1 and case:
        # The scheduler's first line says how: a deadlock, an endless loop, a check's own message.
        how = misuse or re.search(r"ERROR: \n(?:A check failed.*\n)? *(.*?)\.?\n", story)
        summary = f'broke the promise "{case}"' + (f" ({how[1]})" if how else "")
    else:
        summary = f"exited early, with code {ran.status}{during}"
    return Verdict(False, summary, story, case)


def _in_plain_words(assertion: re.Match[str]) -> str:
    misuse = MISUSES.get(assertion[1], f"'{assertion[1]}' does not hold")
    return f"The standard library stopped the program: {misuse}."


def shortened(output: str, lines_kept: int = 60, width: int = 300) -> str:
    """The start and the end of long output, without what could drive a terminal."""
    lines = output.strip("\n").splitlines()
    if len(lines) > 2 * lines_kept:
        lines[lines_kept:-lines_kept] = [f"[{len(lines) - 2 * lines_kept} lines left out]"]
    return "".join(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", line[:width]) + "\n"
                   for line in lines)
