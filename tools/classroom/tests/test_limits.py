import os
import select
import sys

from .. import ROOT
from ..judge.limits import MIB, Limits, Run, run
from .support import ScratchTest


class LimitsTest(ScratchTest):
    def python(self, code: str, limits: Limits = Limits()) -> Run:
        return run([sys.executable, "-c", f"import os, signal\n{code}"], limits, self.scratch)

    def test_a_program_within_its_limits_gives_its_status_and_all_its_output(self) -> None:
        ran = self.python("os.write(2, b'\\xff'); print('x' * 200_000); exit(3)")
        self.assertEqual(ran, Run(3, "\ufffd" + "x" * 200_000 + "\n", ""))

    def test_a_sleeper_is_stopped_even_if_it_closes_its_output(self) -> None:
        ran = self.python("os.close(1); os.close(2); signal.pause()", Limits(wall_seconds=0.3))
        self.assertEqual(ran.exceeded, "did not finish in 0.3 s")

    def test_a_spinning_child_counts_against_its_parent(self) -> None:
        ran = self.python("if os.fork(): os.wait()\nwhile True: pass", Limits(cpu_seconds=0.2))
        self.assertEqual(ran.exceeded, "did not finish in 0.2 s of processor time")

    def test_a_flood_is_cut_off(self) -> None:
        ran = self.python("while True: print('x' * 9999)", Limits(output_mib=1))
        self.assertEqual(ran.exceeded, "printed more than 1 MiB")
        self.assertLessEqual(len(ran.output), 2 * MIB)

    def test_memory_is_limited(self) -> None:
        ran = self.python("kept = b'x' * (80 << 20); signal.pause()", Limits(memory_mib=64))
        self.assertEqual(ran.exceeded, "used more than 64 MiB of memory")

    def test_threads_are_limited(self) -> None:
        code = "import threading\nfor _ in range(9): threading.Thread(target=signal.pause).start()"
        self.assertEqual(self.python(code, Limits(threads=8)).exceeded, "had more than 8 threads")

    def test_the_size_of_a_file_is_limited(self) -> None:
        code = (f"import sys; sys.path.append({str(ROOT)!r})\n"
                "from tools.classroom.judge.limits import limit_files; limit_files()\n"
                "open('sparse', 'w').truncate(513 << 20)")
        self.assertIn("File too large", self.python(code).output)

    def test_a_child_left_behind_is_ended(self) -> None:
        fifo = self.scratch / "held by the child"
        os.mkfifo(fifo)
        reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        ran = self.python(f"held = open({fifo.name!r}, 'w')\nif not os.fork(): signal.pause()")
        self.assertTrue(ran.succeeded)
        self.assertEqual(select.select([reader], [], [], 30)[0], [reader])  # at its end of file
