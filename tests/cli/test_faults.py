"""A kill or a full disk, at every call that changes a file, leaves the old file or the new one.

strace injects the faults, so each moment is reached exactly and none depends on timing.
"""

import itertools
import os
import signal
import subprocess
import unittest

from harness import EDUCE, CommandTest

KILLED_AT = ["write", "pwrite64", "ftruncate", "fdatasync", "rename", "unlink", "flock"]
OUT_OF_SPACE_AT = ["write", "pwrite64", "fdatasync", "rename"]

RULE = "rule(x; y) = x is /error/ and x >= y"
BALANCED = "sed -u -E ':a; s/\\(\\)//; ta; s/^\"\"$/1/; t; s/.*/0/'"
LEARN = ["grammar", "learn", "--lines", "samples", "--formalism", "cfg:binary", "--learner"]


def can_trace():
    return subprocess.run(["strace", "true"], capture_output=True).returncode == 0


@unittest.skipUnless(can_trace(), "this machine forbids ptrace")
class Faults(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("data.log", "ok\nerror\n" * 3000)
        self.write("labels", "2\t0\n3\t0\n4\t1\n")
        self.write("samples", "()\n")

    def run_with_fault(self, words, call, fault, nth):
        """The exit status, or None if the command made fewer such calls."""
        done = subprocess.run(
            ["strace", "-o", "trace", "-e", f"trace=?{call}"]
            + ["-e", f"inject=?{call}:{fault}:when={nth}", EDUCE, *words, "--threads", "1"],
            cwd=self.folder,
            capture_output=True,
            env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"},  # which needs ptrace itself
        )
        struck = done.returncode == -signal.SIGKILL or "INJECTED" in self.read("trace").decode()
        return done.returncode if struck else None

    def read(self, name):
        return (self.folder / name).read_bytes()

    def each_fault(self, words, name, old):
        """Runs the command over the old file once for each fault, and yields its exit status."""
        faults = [(call, "signal=KILL") for call in KILLED_AT]
        faults += [(call, "error=ENOSPC") for call in OUT_OF_SPACE_AT]
        statuses = set()
        for call, fault in faults:
            for nth in itertools.count(1):
                self.write(name, old)
                status = self.run_with_fault(words, call, fault, nth)
                if status is None:
                    break
                litter = list(self.folder.glob("*.tmp"))
                self.assertFalse(litter and status != -signal.SIGKILL)
                for path in litter:
                    path.unlink()
                statuses.add(status)
                yield status
        self.assertLessEqual({2, -signal.SIGKILL}, statuses)
        self.assertLessEqual(statuses, {0, 2, -signal.SIGKILL})

    def check_replaced_whole(self, words, name):
        self.educe(*words)
        new = self.read(name)
        for status in self.each_fault(words, name, b"old"):
            self.assertIn(self.read(name), [new] if status == 0 else [b"old", new])

    def test_fitted_rule(self):
        self.check_replaced_whole(["rule", "fit", "-e", RULE, "data.log", "labels", "-o", "r"], "r")

    def test_learned_rule(self):
        self.write("data.log", "ok\nerror\n" * 3)
        self.check_replaced_whole(["rule", "learn", "data.log", "labels", "-o", "r"], "r")

    def test_grammar(self):
        self.check_replaced_whole([*LEARN, "substitutable", "-o", "g"], "g")

    def test_report(self):
        fit = ["rule", "fit", "-e", RULE, "data.log", "labels", "--report", "r.html"]
        self.check_replaced_whole(fit, "r.html")

    def test_index_that_is_extended(self):
        words = ["rule", "index", "-e", RULE, "data.log", "-o", "index"]
        fit = ["rule", "fit", "-e", RULE, "data.log", "labels"]
        self.educe(*words)
        old = self.read("index")
        self.write("data.log", "ok\nerror\n" * 9000)
        expected = self.educe(*fit)
        for _ in self.each_fault(words, "index", old):
            self.assertEqual(self.educe(*fit, "--index", "index"), expected)

    def test_cache(self):
        words = [*LEARN, "primal", "--oracle-server", BALANCED, "--cache", "cache"]
        expected = self.educe(*words)
        all_but_three_answers = self.read("cache")[: -3 * 24]
        for _ in self.each_fault(words, "cache", all_but_three_answers):
            self.assertTrue(self.read("cache").startswith(all_but_three_answers))
            self.assertEqual(self.educe(*words), expected)


class Overlap(CommandTest):
    def test_runs_that_write_one_index_at_once(self):
        self.write("data.log", "ok\nerror\n" * 200_000)
        self.write("labels", "300000\t0\n300002\t1\n")
        words = [EDUCE, "rule", "index", "-e", RULE, "data.log", "-o", "index"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        runs = [subprocess.Popen(words, cwd=self.folder, **quiet) for _ in range(4)]
        self.assertEqual([run.wait() for run in runs], [0] * 4)
        fit = self.educe_json("rule", "fit", "-e", RULE, "data.log", "labels", "--index", "index")
        self.assertEqual(fit["ranges"], {"y": {"first": 300001, "last": 300002}})


if __name__ == "__main__":
    unittest.main()
