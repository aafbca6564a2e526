"""Learns a grammar with `auto` and scores it, for the benchmarks and for the tests that pin it."""

from __future__ import annotations

import contextlib
import json
import random
import shlex
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

LANGUAGES = Path(__file__).resolve().parent / "languages"
TEACHER_SAMPLES = 25
MAX_FILE_BYTES, MAX_SAMPLES, MAX_TESTS = 40_000, 150, 100

Judge = Callable[[list[str]], list[bool]]


@dataclass(frozen=True)
class Score:
    recall: float
    precision: float
    strictness: float
    queries: int
    estimated_recall: float | None
    own_seconds: float
    """Outside the oracle."""
    size: int

    @property
    def f1(self) -> float:
        return 2 * self.recall * self.precision / (self.recall + self.precision or 1)

    def __str__(self) -> str:
        estimate = f" (estimated {self.estimated_recall:.2f})" if self.estimated_recall else ""
        return (
            f"recall {self.recall:.2f}{estimate}, precision {self.precision:.2f}, "
            f"strictness {self.strictness:.2f}, {self.queries:,} queries, "
            f"{self.own_seconds:.1f} s, {self.size / 1000:.1f} KB"
        )


def share(verdicts: list[bool]) -> float:
    return sum(verdicts) / max(1, len(verdicts))


def near_misses(valid: list[str], judge: Judge, count: int) -> list[str]:
    rng = random.Random(0)
    edited = set()
    for _ in range(count):
        host, donor = rng.choice(valid), rng.choice(valid)
        at, source = rng.randint(0, len(host)), rng.randint(0, len(donor))
        inserted = donor[source : source + rng.choice([0, 1, 1, 3])]
        edited.add(host[:at] + inserted + host[at + rng.choice([0, 1, 1, 3]) :])
    ordered = sorted(edited)
    return [string for string, valid in zip(ordered, judge(ordered), strict=True) if not valid]


@contextlib.contextmanager
def server_judge(command: str) -> Iterator[Judge]:
    pipe = subprocess.PIPE
    with subprocess.Popen(shlex.split(command), stdin=pipe, stdout=pipe, text=True) as server:

        def accepts(string: str) -> bool:
            assert server.stdin and server.stdout
            print(json.dumps(string, ensure_ascii=False), file=server.stdin, flush=True)
            return bool(int(server.stdout.readline()))

        yield lambda strings: [accepts(string) for string in strings]


def split_files(paths: list[Path], judge: Judge) -> tuple[list[str], list[str]]:
    """Samples and tests, three to two, from a shuffle of the distinct files that are valid."""
    texts = set()
    for path in paths:
        if path.is_file() and 0 < path.stat().st_size <= MAX_FILE_BYTES:
            with contextlib.suppress(UnicodeDecodeError):
                texts.add(path.read_bytes().decode("utf-8-sig"))
    shuffled = sorted(texts)
    random.Random(0).shuffle(shuffled)
    valid: list[str] = []
    for text in shuffled:
        if len(valid) < MAX_SAMPLES + MAX_TESTS and judge([text])[0]:
            valid.append(text)
    cut = len(valid) * MAX_SAMPLES // (MAX_SAMPLES + MAX_TESTS)
    return valid[:cut], valid[cut:]


@dataclass(frozen=True)
class Scorer:
    educe: Path
    scratch: Path
    trials: int = 500
    """How many strings are generated, and half as many as the edits that are tried."""

    def run(self, *words: str | Path) -> list[str]:
        """The lines of output. Status 1 is for a rejection, and 2 for an unfinished grammar."""
        command = [str(word) for word in (self.educe, "grammar", *words)]
        done = subprocess.run(command, cwd=self.scratch, capture_output=True, text=True)
        if done.returncode not in (0, 1) and not (done.returncode == 2 and done.stdout):
            raise RuntimeError(f"grammar {words[0]} exited with {done.returncode}: {done.stderr}")
        return done.stdout.split("\n")[:-1]

    def write(self, strings: list[str]) -> Path:
        path = self.scratch / "strings.jsonl"
        path.write_text("".join(json.dumps(string) + "\n" for string in strings))
        return path

    def generate(self, grammar: Path, *options: str) -> list[str]:
        lines = self.run("generate", grammar, "--format=jsonl", *options)
        return list(dict.fromkeys(map(json.loads, lines)))

    def grammar_judge(self, grammar: Path) -> Judge:
        def judge(strings: list[str]) -> list[bool]:
            lines = self.run("check", grammar, "--jsonl", self.write(strings)) if strings else []
            return [line.startswith("accept") for line in lines]

        return judge

    def score(self, samples: list[str], tests: list[str], truth: Judge, *options: str) -> Score:
        learned = self.scratch / "learned.grammar"
        report = self.run(
            "learn", "--jsonl", self.write(samples), "-o", learned, "--json", *options
        )
        outcome = json.loads(report[0])
        ours = self.grammar_judge(learned)
        is_empty = not outcome["samples_covered"]
        made = [] if is_empty else self.generate(learned, "-n", str(self.trials), "--seed=1")
        return Score(
            recall=share(ours(tests)),
            precision=share(truth(sorted(set(made) - set(samples)))),
            strictness=1 - share(ours(near_misses(tests, truth, 2 * self.trials))),
            queries=outcome["queries"] + outcome["probe_queries"] + outcome["check_queries"],
            estimated_recall=outcome["recall"],
            own_seconds=outcome["seconds"] - outcome["oracle_seconds"],
            size=learned.stat().st_size,
        )

    def score_teacher(self, teacher: Path) -> Score:
        cover = self.generate(teacher, "--cover", "-n", "100", "--max-length=300")
        samples = cover[:TEACHER_SAMPLES]
        unseen = self.generate(teacher, "-n", str(self.trials), "--seed=2")
        tests = [string for string in unseen if string not in samples]
        return self.score(samples, tests, self.grammar_judge(teacher), f"--teacher={teacher}")

    def score_files(self, paths: list[Path], server: str, *options: str) -> Score:
        with server_judge(server) as truth:
            samples, tests = split_files(paths, truth)
            return self.score(samples, tests, truth, *options)
