import os
import select
import sys
from unittest import mock

from .. import ROOT
from ..judge import limits
from ..judge.cpus import usable_cpus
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

    def test_time_on_the_clock_does_not_run_while_the_program_does(self) -> None:
        code = "import time\nwhile time.process_time() < 0.4: pass"
        with mock.patch.object(limits, "LAST_RESORT", 1000):
            self.assertTrue(self.python(code, Limits(wall_seconds=0.2)).succeeded)


class CpusTest(ScratchTest):
    def cpus(self, files: dict[str, str]) -> int:
        for name, text in files.items():
            self.write(name, text + "\n")
        with mock.patch("os.sched_getaffinity", return_value=set(range(8))):
            return usable_cpus(self.scratch)

    def test_without_a_quota_the_mask_counts(self) -> None:
        self.assertEqual(self.cpus({}), 8)

    def test_the_quota_of_a_group_above_counts_in_version_2(self) -> None:
        self.assertEqual(3, self.cpus({
            "proc/self/cgroup": "0::/a/b",
            "proc/self/mountinfo": "30 1 0:26 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw",
            "sys/fs/cgroup/a/b/cpu.max": "max 100000", "sys/fs/cgroup/a/cpu.max": "250000 100000"}))

    def test_a_container_in_version_1_sees_only_its_own_groups(self) -> None:
        self.assertEqual(1, self.cpus({
            "proc/self/cgroup": "5:cpuset:/other\n4:cpu,cpuacct:/docker/1/job\n0::/",
            "proc/self/mountinfo": r"31 1 0:27 /docker/1 /my\040cpu ro - cgroup cgroup rw,cpu",
            "my cpu/job/cpu.cfs_quota_us": "-1", "my cpu/job/cpu.cfs_period_us": "100000",
            "my cpu/cpu.cfs_quota_us": "100000", "my cpu/cpu.cfs_period_us": "100000"}))
