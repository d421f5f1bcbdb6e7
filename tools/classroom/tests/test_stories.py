"""A story's state is true, and its marks lead to the cause."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from .. import catalog
from ..judge.checker import Answer
from ..judge.running import environment
from . import story_programs
from .support import CompilerTest


class StoriesOfOneSource(CompilerTest):
    """Builds the source once. Its first argument chooses what it does."""

    @classmethod
    def build(cls, source):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder, cls.source = Path(scratch.name), source
        (cls.folder / "generated.cpp").write_text(source, "utf-8")
        built = cls.checker.toolchain.build_program([cls.folder / "generated.cpp"],
                                                    cls.folder / "program", ["-w"])
        assert built.succeeded, built.output

    def tell(self, program, **replay):
        ran = subprocess.run([self.folder / "program", program], capture_output=True, timeout=300,
                             env=environment(self.folder, "again", replay), encoding="utf-8")
        self.assertEqual(ran.returncode, 1, ran.stdout)
        self.text = ran.stdout
        return json.loads((self.folder / "story.json").read_text("utf-8"))


def values_of(story, name):
    return [step["changes"][name] for step in story["steps"] if step["changes"].get(name)]


def marked(story):
    return [step for step in story["steps"] if step["marked"]]


class TrueValuesTest(StoriesOfOneSource):
    PROGRAMS = 6

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.build(story_programs.source(cls.PROGRAMS, seed=2))

    def agrees(self, shown, truth):
        """A container may show only its first values, and says so with dots."""
        if not (parts := re.fullmatch(r"size (\d+)(?:: (.*))?", shown)):
            return json.loads(shown.replace("nullopt", "null")) == truth
        listed = (parts[2] or "[]").replace("{", "[").replace("}", "]")
        first = json.loads(re.sub(r"(, )?\.\.\.", "", listed))
        return (int(parts[1]) == len(truth) and list(first) == list(truth[:len(first)])
                and (len(first) < len(truth)) == ("..." in listed))

    def test_every_value_shown_is_the_one_that_the_program_records(self):
        compared = set()
        for program in range(self.PROGRAMS):
            for seed in ("1", "5"):
                with self.subTest(program=program, seed=seed):
                    compared |= self.compare(self.tell(str(program), SEED=seed)["steps"])
        self.assertEqual(compared, set(story_programs.USES))

    def compare(self, steps):
        records = [dict(zip(story_programs.USES, json.loads(step["value"])))
                   for step in steps if step["action"] == "print"]
        self.assertEqual(len(records), 31)
        state, compared, made = {}, set(), 0
        for step in steps:
            state.update(step["changes"])
            made += step["action"] == "print"
            if not made:
                continue
            before, after = records[made - 1], records[min(made, len(records) - 1)]
            # A statement lies between two records. Only while it runs may either one be so.
            is_running = step["action"] not in ("print", "lock", "unlock")
            for name in filter(state.get, before):
                truths = [before[name]] + [after[name]] * is_running
                if name == "table" and is_running:  # table[key] adds a zero, and then it is set
                    truths.append([[key, dict(before[name]).get(key, 0)] for key, _ in after[name]])
                if name == "row" and is_running and sorted(before[name]) == after[name]:
                    continue  # std::sort goes through other orders
                self.assertTrue(any(self.agrees(state[name], truth) for truth in truths),
                                f"{name} is shown as {state[name]}, not as {truths}, at {step}")
                compared.add(name)
            if step["action"] in ("write", "update", "push", "pop") and step["object"] in after:
                self.assertEqual(step["value"], state[step["object"]], step)
                if step["object"] != "table":
                    self.assertTrue(self.agrees(step["value"], after[step["object"]]), step)
        return compared


class CauseTest(StoriesOfOneSource):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.build(Path(__file__).with_name("stories.cpp").read_text("utf-8"))

    def labels(self, steps):
        lines = self.source.splitlines()
        return [lines[step["line"] - 1].rpartition("// ")[2] for step in steps]

    def test_a_failed_assert_leads_to_the_test_that_was_out_of_date(self):
        story = self.tell("two_shelves")
        self.assertEqual(self.labels(marked(story)), ["LOOK", "TAKE", "TAKE"])
        self.assertEqual(values_of(story, "upper.books"), ["4", "1", "-2"])
        self.assertEqual(values_of(story, "lower.books"), ["1", "4", "7"])
        self.assertEqual([end["action"] for end in story["ends"]], ["failed"])
        self.assertRegex(self.text, r"variables at the end:\n +upper.books +-2\n")

    def test_each_object_has_one_name_of_its_own(self):
        story = self.tell("same_names")
        self.assertEqual([values_of(story, name) for name in ("tally #1", "tally #2")],
                         [["0", "1", "2"]] * 2)
        self.assertLessEqual({"ada.door", "shelves[2].books", 'rooms["east"].books'},
                             {step["object"] for step in story["steps"]})
        self.assertEqual(values_of(story, "sign")[-1], 'size 28: "x图书馆图书馆图..."')
        self.assertEqual([step["text"] for step in marked(story)],
                         ["frees the memory of *spare", "reads spare->books"])
        self.assertEqual(marked(story)[0]["changes"].get("spare->books", ""), "")

    def test_a_temporary_goes_by_the_reference_to_it(self):
        self.assertEqual([step["object"] for step in marked(self.tell("temporary"))], ["pages"] * 2)

    def test_a_channel_and_a_semaphore_show_what_they_hold(self):
        story = self.tell("channel")
        self.assertEqual(values_of(story, "orders.items_")[-1], "size 2: [6, 7]")
        self.assertEqual(sorted(step["action"] for step in story["steps"]
                                if step["action"] in ("push", "pop")), ["pop"] + ["push"] * 3)
        self.assertEqual(values_of(story, "ovens"), ["1", "0", "0"])
        self.assertEqual(self.labels(marked(story)), ["LAST_PERMIT", "NO_PERMIT"])

    def test_a_deadlock_leads_to_the_threads_in_its_cycle(self):
        story = self.tell("cycle")
        self.assertEqual(self.labels(marked(story)), ["FIRST_PEN"] * 3 + ["SECOND_PEN"] * 3)
        self.assertIn("thread 1, thread 2 and thread 3 wait for each other", story["message"])

    def test_the_cause_is_kept_however_far_back_it_is(self):
        for program, cause in (("far_race", {"FAR_WRITE", "FAR_READ"}),
                               ("far_notify", {"EARLY_NOTIFY", "LATE_WAIT"}),
                               ("far_write", {"DECIDES"})):
            with self.subTest(program):
                story = self.tell(program, SEED="2")
                self.assertTrue(story["omitted"])
                self.assertEqual(set(self.labels(marked(story))), cause)
                self.assertLess(sum(not step["folded"] for step in story["steps"]), 25)
                self.assertEqual(self.text.count("\n* "), 2 * len(cause))

    def test_a_step_says_what_happened(self):
        steps = self.tell("only_tries")["steps"]
        texts = [step["text"] for step in steps]
        self.assertIn("tries to lock library, and fails: it is held by main", texts)
        self.assertIn("updates taken (was true, now true)", texts)
        self.assertIn("waits on news", texts)
        self.assertEqual(steps[texts.index("notifies tried: wakes main")]["wakes"], [0])

    def test_a_second_unlock_leads_to_the_first(self):
        story = self.tell("unlocks_twice")
        self.assertRegex(self.text, r"^Misuse: your code unlocks library twice\.\n")
        self.assertEqual(self.labels(marked(story)), ["UNLOCK", "GUARD_ENDS"])

    def test_a_print_has_its_line_and_is_cut_between_characters(self):
        prints = [step for step in self.tell("prints")["steps"] if step["action"] == "print"]
        self.assertEqual(self.labels(prints), ["PRINTF", "COUT", "LONG"])
        self.assertEqual([step["value"] for step in prints],
                         ["1\n", "2nd\n", "x" + "池" * 666 + "\n[1002 more bytes are left out]"])

    def test_a_stale_read_leads_to_the_write_that_it_missed(self):
        story = self.tell("stale_read")
        self.assertEqual(self.labels(marked(story)), ["MISSED", "STALE"])
        self.assertEqual(marked(story)[1]["value"], "0")
        self.assertEqual(values_of(story, "data")[-1], "1")


class ExerciseTest(CompilerTest):
    def marks_of(self, exercise_id, source=None):
        exercise = catalog.find(exercise_id)
        answer = Answer("mine.hpp", (source or exercise.read("starter.hpp")).encode())
        return marked(json.loads(self.checker.check(exercise, answer).story))

    def test_each_kind_of_mistake_has_its_step_among_the_marks(self):
        for exercise_id, step in {"00b": "calls wait()", "02a": "starts thread",
                                  "03c": "reads group.count_ (0)", "04m": "reads full_"}.items():
            with self.subTest(exercise_id):
                self.assertIn(step, " ".join(each["text"] for each in self.marks_of(exercise_id)))

    def test_a_variable_has_no_value_once_its_block_has_ended(self):
        self.assertEqual(self.marks_of("00q")[0]["changes"].get("i"), "")

    def test_a_failed_check_leads_to_the_learners_lines_and_variables(self):
        exercise = catalog.find("01a")
        verdict = self.checker.check(exercise, Answer("mine.hpp", exercise.starter.read_bytes()))
        story = json.loads(verdict.story)
        self.assertEqual({step["file"] for step in marked(story)}, {"mine.hpp"})
        self.assertIn("adds to items_ (now size 3: [0, 1, 2])",
                      [step["text"] for step in marked(story)])
        self.assertLessEqual({"items_", "capacity_", "mutex_"}, set(story["own"]))
        self.assertIn("call", [step["action"] for step in story["steps"]])
        self.assertNotIn("the test", verdict.details)
