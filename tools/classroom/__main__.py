"""The commands behind classroom.mk. docs/exercises.md and docs/grading.md describe them."""

import argparse
import functools
import io
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

from . import Refusal, catalog
from .author import bundles
from .author.spoilers import no_starter_solves_another
from .author.verify import require_sound_checks, verify
from .grade.command import grade
from .grade.scoring import Scheme, number
from .judge.checker import Checker, replay_from_environment, shown
from .judge.limits import limit_files, stop_on_signals
from .judge.toolchain import Toolchain
from .language import translated
from .learn import program, story
from .learn.learner import Learner
from .learn.solution import show_solution
from .learn.watch import Watcher
from .learn.workbook import Workbook

LEARNER_COMMANDS = ("next", "watch", "exercise", "hint", "solution",
                    "progress", "start-over", "check", "story")
INSTRUCTOR_COMMANDS = ("grade", "handout", "autograder", "test-exercises", "prepare")


def parse(argv: list[str]) -> argparse.Namespace:
    """An empty option counts as left out, which is how make passes an unset variable."""
    parser = argparse.ArgumentParser(prog="python3 -m tools.classroom", description=__doc__)
    parser.add_argument("command", choices=LEARNER_COMMANDS + INSTRUCTOR_COMMANDS)
    for option, meaning in {
        "--id": "the exercise, for exercise, hint, solution and start-over",
        "--file": "the program, for check",
        "--args": "its arguments",
        "--only": "ids, lesson numbers, 'core', 'warm-ups', 'optional' or 'all'",
        "--answers": "the learner's folder; answers by default",
        "--submission": "one student's folder or zip, to grade",
        "--submissions": "a class's folder or zip, as the course system gives it, to grade",
        "--roster": "the gradebook's export, as CSV or .xlsx, to fill in",
        "--column": "the roster's column for the scores",
        "--encoding": "the encoding of a roster, and of file names, that are not UTF-8",
        "--weights": "the points of exercises, as in '03z=5 core=2'; 1 by default",
        "--partial": "1 for credit for each promise kept, of those that the starter breaks",
        "--results": "with --submission, a file that always has the results so far",
        "--disposable": "1 to grade on a system that cannot confine the students' code",
        "--minutes": "the autograder's timeout on Gradescope; 10 by default",
        "--build-dir": "where to build and to write results; build by default",
        "--jobs": "how many answers to check at once; by default the CPUs allowed",
    }.items():
        parser.add_argument(option, default="", help=meaning)
    return parser.parse_args(argv)


def folder(typed: str) -> Path:
    return Path(os.path.expanduser(typed)).resolve()


@functools.cache
def checker_for(build_dir: Path, jobs: str) -> Checker:
    if jobs and not (jobs.isdecimal() and 1 <= int(jobs) <= 256):
        raise Refusal(f"JOBS is '{jobs}', but it takes a number from 1 to 256.")
    return Checker(Toolchain(build_dir, int(jobs or 0)))


def run_for_learner(args: argparse.Namespace, build_dir: Path) -> bool:
    if args.command == "check":
        return program.check_aloud(checker_for(build_dir, args.jobs), args.file, args.args,
                                   replay_from_environment(), build_dir)
    learner = Learner(Workbook(folder(args.answers or "answers")),
                      lambda: checker_for(build_dir, args.jobs))
    if args.command == "exercise":
        return learner.attempt(catalog.find(args.id), replay_from_environment())
    if args.command == "story":
        return story.tell(learner, catalog.find(args.id), replay_from_environment(), build_dir)
    if args.command == "next":
        learner.go_to_next(catalog.select(args.only))
    elif args.command == "watch":
        with suppress(KeyboardInterrupt):  # That is how a learner ends it.
            Watcher(learner, catalog.select(args.only)).run()
    elif args.command == "solution":
        show_solution(learner, catalog.find(args.id))
    elif args.command == "hint":
        learner.hint(catalog.find(args.id))
    elif args.command == "progress":
        learner.progress(catalog.select(args.only))
    else:
        learner.start_over(catalog.find(args.id))
    return True


def write_autograder(args: argparse.Namespace, build_dir: Path) -> None:
    scheme = Scheme.read(args.only, args.weights, args.partial)
    seconds, archive = bundles.seconds_for_grading(args.minutes), build_dir / "autograder.zip"
    try:
        checker = checker_for(build_dir, args.jobs)
    except Refusal as reason:  # The zip is for another machine.
        print(f"The checks cannot be tried here. {reason}")
    else:
        print("Trying each check on its starter and its solution ...")
        require_sound_checks(checker, scheme.exercises)
    bundles.write_autograder(archive, scheme, seconds)
    print(f"Wrote {shown(archive)}, for {len(scheme.exercises)} exercises. Set the assignment's "
          f"points to {number(scheme.total)}.")


def run_for_instructor(args: argparse.Namespace, build_dir: Path) -> bool:
    for exercise in catalog.displaced():
        print(f"{shown(exercise.folder)} is left out, because your own exercise has its id. "
              "To have both, give one of them another letter.")
    exercises = catalog.graded(args.only)
    if args.command == "test-exercises":
        exercises = catalog.select(args.only, whole_lessons=True)
        checker = checker_for(build_dir, args.jobs)
        return verify(checker, exercises) and no_starter_solves_another(checker, exercises)
    if args.command == "grade":
        grade(args, lambda: checker_for(build_dir, args.jobs).for_grading(args.disposable == "1"),
              build_dir)
    elif args.command == "handout":
        bundles.write_handout(build_dir / "handout", exercises if args.only.strip() else None)
        print(f"Wrote {shown(build_dir / 'handout')}. Copy it elsewhere before anyone works in it.")
    elif args.command == "autograder":
        write_autograder(args, build_dir)
    else:
        require_sound_checks(checker_for(build_dir, args.jobs), exercises if args.only else [])
        print("Ready to check answers.")
    return True


def main(argv: list[str]) -> int:
    """Returns 0 for success, 1 when a check failed, and 2 when the command could not be done."""
    args = parse(argv)
    run = run_for_learner if args.command in LEARNER_COMMANDS else run_for_instructor
    try:
        return 0 if run(args, folder(args.build_dir or "build")) else 1
    except BrokenPipeError:  # The reader has seen enough, as in `make progress | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for Python's last flush
        return 128 + signal.SIGPIPE
    except (Refusal, OSError) as reason:
        print(translated(str(reason)), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    limit_files()
    stop_on_signals()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace", line_buffering=True)
    status = main(sys.argv[1:])
    if status in (1, 2) and "MAKELEVEL" in os.environ:
        print(translated("(The next line is make's own. It only repeats that the command failed.)"),
              file=sys.stderr)
    sys.exit(status)
