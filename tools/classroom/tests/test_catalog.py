import unittest

from .. import Refusal, catalog
from .support import REFUSED, SLOTS, WAIT_GROUP


class CatalogTest(unittest.TestCase):
    def test_an_exercise_is_read_from_its_files(self) -> None:
        self.assertEqual(WAIT_GROUP.label, "00b ★ Write WaitGroup")
        self.assertEqual(WAIT_GROUP.cases()[2], "the last done wakes every waiter")

    def test_an_id_may_be_typed_loosely(self) -> None:
        for typed in ("00b", "00B", "0b"):
            self.assertEqual(catalog.find(typed), WAIT_GROUP)

    def test_a_mistyped_id_lists_the_right_ones(self) -> None:
        for typed in ("00z", "b", "00", ""):
            with self.subTest(typed), self.assertRaisesRegex(Refusal, "00a .*\n.*00b .*\n.*00c "):
                catalog.find(typed)

    def test_a_selection_is_in_course_order_without_repeats(self) -> None:
        self.assertEqual(catalog.select("00c, 00A 00c"), [SLOTS, REFUSED])
        self.assertEqual(catalog.select("0 00b"), [SLOTS, WAIT_GROUP, REFUSED])
        self.assertEqual(catalog.select(" "), catalog.all_exercises())

    def test_core_selects_the_starred_exercises(self) -> None:
        core = catalog.select("core")
        self.assertEqual(core[:2], [SLOTS, WAIT_GROUP])
        self.assertNotIn(REFUSED, core)

    def test_one_bad_word_refuses_the_selection(self) -> None:
        with self.assertRaisesRegex(Refusal, "no exercise '99'"):
            catalog.select("00a 99")
