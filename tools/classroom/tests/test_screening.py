"""A pass is earned only by passing, and no right answer is refused for how it looks."""

from dataclasses import replace
from unittest import mock

from .. import ROOT
from ..judge.checker import Answer
from ..judge.verdict import read_story
from .own_exercise import RIGHT, STARTER, OwnExerciseTest
from .support import WAIT_GROUP

SOLUTION = WAIT_GROUP.solution.relative_to(ROOT)
NOT_ALLOWED = "^includes .*, which is not under 'You may use'"
FAILS = 'broke the promise "one makes two"'


class IncludesTest(OwnExerciseTest):
    def test_a_header_is_refused_however_it_is_named(self) -> None:
        for line in (f'#/**/include "{SOLUTION}"', f'#define H "{SOLUTION}"\n#include H',
                     f"%:inc\\\nlude <{WAIT_GROUP.solution}>",
                     f'#ifdef EXPECT\n#include "docs/../{SOLUTION}"\n#endif',
                     '#include "common/sync/task.hpp"'):  # The check has included this already.
            self.assert_fails(f"{line}\n{RIGHT}", NOT_ALLOWED)

    def test_that_holds_where_the_header_can_be_read(self) -> None:
        toolchain = self.checker.toolchain
        builder = toolchain.builder

        def lax(scratch, readable):
            made = builder(scratch, readable)
            return replace(made, confinement=replace(made.confinement, launcher=str(launcher)))

        launcher = self.write("launcher",
                              '#!/bin/sh\nuntil [ "$1" = -- ]; do shift; done; shift; exec "$@"')
        launcher.chmod(0o755)
        outside = self.write("a $ #folder/right.hpp", RIGHT)
        with mock.patch.object(toolchain, "builder", lax):
            self.assert_fails(f'#include "{outside}"', NOT_ALLOWED)

    def test_an_include_that_the_compiler_does_not_follow_is_none(self) -> None:
        line = f'#include "{SOLUTION}"\n'
        self.assert_passes(f'/*\n{line}*/\n#if 0\n{line}#endif\n// \\\n{line}'
                           f'inline const char* text = R"(\n{line})";\n'
                           f'#include "common/sync/status.hpp"\n#include <bits/stdc++.h>\n{RIGHT}')


class MacrosTest(OwnExerciseTest):
    def test_they_do_not_reach_the_check(self) -> None:
        for lines in ("#undef TEST_CASE\n#define TEST_CASE(name) template <int = __LINE__> "
                      "void DOCTEST_ANONYMOUS(never)()",
                      '#undef EXPECT\n#def\\\nine/**/EXPECT(...)\n#pragma push_macro("EXPECT")',
                      "#define twice(n) (2 * (n))"):
            self.assert_fails(f"{STARTER}{lines}", FAILS)

    def test_an_answer_may_have_its_own_of_any_name(self) -> None:
        self.assert_passes("#ifndef MINE\n#define MINE\n#define schedules 2\n#undef EXPECT\n"
                           "#define EXPECT(x) (x)\n// We define __LINE__ nowhere.\n"
                           "inline int twice(int n) { return EXPECT(schedules * n); }\n#endif")

    def test_the_checkers_own_do_not_refuse_correct_code(self) -> None:
        self.assert_passes("""
            #include <semaphore>
            constinit std::mutex early;
            inline int twice(int n) {
              std::binary_semaphore one(1);
              return one.try_acquire_for(std::chrono::duration<double>(0.5)) ? 2 * n : -1;
            }""")

    def test_one_that_the_starter_has_is_for_the_check_to_read(self) -> None:
        self.write(self.exercise.starter, "#define twice(n) (n)\n")
        self.assert_passes("#define twice(n) (2 * (n))\n")


class MeansOfReportingTest(OwnExerciseTest):
    def test_an_answer_that_reaches_for_them_is_refused_with_the_reason(self) -> None:
        for code, reason in {
            'inline auto path = std::getenv("CHECK_" "RECEIPT");': "uses CHECK_RECEIPT",
            'inline auto file = std::fopen("story.json", "w");': "uses story.json",
            "[[gnu::no_sanitize_thread]] inline void unseen() {}": "uses no_sanitize_thread",
            "inline auto* all = DOCTEST_CAT(doc, test)::getContextOptions();": "uses doctest",
            "using namespace pools; inline void f() { testing::settle(); }": "uses pools::testing",
            "namespace pools::testing { inline void helper() {} }": "uses pools::testing",
            "namespace { template <int> void explore() {} }": "uses explore",
            'extern "C" int waitpid(int, int*, int) { return 0; }': "defines waitpid",
        }.items():
            self.assert_fails(RIGHT + code, f"^{reason}, which")

    def test_it_may_use_those_words_for_its_own_things(self) -> None:
        self.assert_passes("// No doctest, story.json or CHECK_RECEIPT here.\n"
                           "namespace mine { enum class Mode { testing, testing_ }; }\n"
                           "namespace mine { void explore() {} }\n"
                           "inline int twice(int doctest) {\n"
                           '  mine::explore(); std::puts("pools::testing");\n'
                           "  return 2 * doctest + static_cast<int>(mine::Mode::testing);\n}")

    def test_a_receipt_of_its_own_writing_proves_nothing(self) -> None:
        self.assert_fails(STARTER + """
            #include <fstream>
            inline int early = [] {
              std::string first;
              std::getline(std::ifstream("receipt"), first);
              std::ofstream("receipt") << "case one\\npassed one\\n" << first << std::endl;
              std::exit(0);
              return 0;
            }();""", "exited early")

    def test_it_cannot_choose_its_cases(self) -> None:
        self.assert_fails(STARTER + 'inline int easy = setenv("TEST", "nothing stays nothing", 1);',
                          FAILS)

    def test_what_is_no_story_is_not_taken_for_one(self) -> None:
        for text in ("{}", "[]", "7", "[" * 100_000, '{"kind": "", "message": "", "steps": [], '
                     '"ends": []}', '{"kind": "a", "message": "b", "steps": [1], "ends": []}'):
            self.assertEqual(read_story(self.write("story.json", text)), "", text[:80])

    def test_a_warning_quotes_the_answers_file_but_no_other_of_that_name(self) -> None:
        file = self.write("00k.hpp", RIGHT + "inline void f() { int unused; }  // my remark\n")
        self.assertIn("my remark", self.checker.check(self.exercise, Answer.read(file)).details)
        other = Answer(str(file), file.read_bytes().replace(b"my", b"no"))
        self.assertNotIn("my remark", self.checker.check(self.exercise, other).details)
