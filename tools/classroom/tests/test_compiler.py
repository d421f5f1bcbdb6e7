"""Where the exercises cannot work, the learner gets one sentence that says where they can."""

import os
import subprocess
import sys

from .. import ROOT
from .support import ScratchTest

GLIBC = "__GLIBC__ 2", "__LP64__ 1"


class UnsuitableSystemTest(ScratchTest):
    def refusal(self, before: str = "", **variables: str) -> str:
        """What `make exercise-00a` says, after the Python statements in `before` have run."""
        program = (f"import os, pathlib, runpy, sys\n{before}\n"
                   "runpy.run_module('tools.classroom', run_name='__main__')")
        ran = subprocess.run([sys.executable, "-c", program, "exercise", "--id=00a",
                              f"--answers={self.scratch}", f"--build-dir={self.scratch}"], cwd=ROOT,
                             env={"PATH": os.environ["PATH"], **variables}, capture_output=True,
                             text=True)
        self.assertEqual(ran.returncode, 2, ran.stdout + ran.stderr)
        self.assertNotIn("Traceback", ran.stderr)
        return ran.stderr

    def assert_points_elsewhere(self, said: str, need: str) -> None:
        self.assertRegex(said, rf"\A.*{need}.*use the dev container or WSL.*\n\Z")

    def compiler_with(self, *macros: str) -> str:
        lines = "".join(f"echo '#define {macro}'\n" for macro in macros)
        return f"sh {self.write('compiler.sh', lines)}"

    def test_windows(self) -> None:
        self.assert_points_elsewhere(self.refusal("os.name = 'nt'"), "need Linux")

    def test_a_mac(self) -> None:
        self.assert_points_elsewhere(
            self.refusal("sys.platform = 'darwin'; del os.sched_getaffinity"), "need Linux")

    def test_an_old_python(self) -> None:
        self.assert_points_elsewhere(self.refusal("sys.version_info = (3, 8)"), "Python 3.9")

    def test_no_compiler(self) -> None:
        self.assert_points_elsewhere(self.refusal(CXX="no-such++"), "no C.. compiler")

    def test_another_library(self) -> None:
        for macros, need in (((*GLIBC, "_LIBCPP_VERSION 190107"), "libstdc"),
                             ((*GLIBC, "_GLIBCXX_RELEASE 10"), "libstdc.. 11"),
                             (("__LP64__ 1", "_GLIBCXX_RELEASE 14"), "glibc"),
                             (("__GLIBC__ 2", "_GLIBCXX_RELEASE 14"), "64-bit")):
            self.assert_points_elsewhere(self.refusal(CXX=self.compiler_with(*macros)), need)

    def test_flags_that_are_wrong(self) -> None:
        self.assertRegex(self.refusal(CXXFLAGS="--no-such"), "(?s)error.*--no-such' cannot compile")
        self.assertIn("CXXFLAGS cannot be split", self.refusal(CXXFLAGS="-DNAME='x"))
