"""Learning grammars with `auto`

Each language is learned with default options and scored. Recall is the share of unseen valid inputs
that the grammar accepts. Precision is the share of its distinct generated strings that are valid.
Strictness is the share of near misses (a valid input after one edit that makes it invalid) that it
rejects. Queries are all that reach the oracle.

The languages of `bench/auto/tuned` and `bench/auto/held-out` are grammar files, which serve as
teachers. Each gives 25 samples that use all its rules, and 500 test inputs. The real parsers run as
commands, with at most 40,000 queries, on the samples and tests of `bench/auto/programs` (the Lua
samples are those of `examples/lua`). They take minutes, so they run only with `REAL_PARSERS=1` in
the environment, and need Debian's `graphviz`, `bc`, `php-cli` and `golang-go` besides the peers.
"""

from __future__ import annotations

import json
import os
import random
import shlex
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import Bench

FOLDER = Path(__file__).resolve().parents[1] / "auto"
PROGRAMS = {
    "lua": "luac5.4 -p {}",
    "dot": "nop -p {}",
    # mawk makes room for all the fields up to one that a program names, such as $1000000000.
    "awk": "prlimit --as=30000000 mawk -W dump -f {}",
    # bc exits with 0 after a syntax error.
    "bc": """sh -c 'test -z "$(bc -c "$0" 2>&1 >/dev/null)"' {}""",
    "php": "php -n -l {}",
    "go": "gofmt -e {}",
}
SAMPLES = 25
GOOD = 0.98
QUERY_TARGET = 10_000

Judge = Callable[[list[str]], list[bool]]


@dataclass(frozen=True)
class Score:
    recall: float
    precision: float
    strictness: float
    queries: int

    @property
    def f1(self) -> float:
        return 2 * self.recall * self.precision / (self.recall + self.precision or 1)

    def __str__(self) -> str:
        return (
            f"recall {self.recall:.3f}, precision {self.precision:.3f}, "
            f"strictness {self.strictness:.3f}, {self.queries:,} queries"
        )


def write_strings(bench: Bench, strings: list[str]) -> Path:
    return bench.write("strings.jsonl", "".join(json.dumps(string) + "\n" for string in strings))


def generate(bench: Bench, grammar: Path, *options: str) -> list[str]:
    lines = bench.output([bench.educe, "grammar", "generate", grammar, "--format=jsonl", *options])
    return list(dict.fromkeys(json.loads(line) for line in lines.split("\n") if line))


def grammar_judge(bench: Bench, grammar: Path) -> Judge:
    def judge(strings: list[str]) -> list[bool]:
        inputs = write_strings(bench, strings)
        lines = bench.output([bench.educe, "grammar", "check", grammar, "--jsonl", inputs])
        return [line.startswith("accept") for line in lines.split("\n") if line]

    return judge


def program_judge(bench: Bench, command: str) -> Judge:
    def accepts(string: str) -> bool:
        path = bench.scratch / "input"
        path.write_bytes(string.encode())
        words = [word.replace("{}", str(path)) for word in shlex.split(command)]
        return not subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True).returncode

    return lambda strings: [accepts(string) for string in strings]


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


def share(verdicts: list[bool]) -> float:
    return sum(verdicts) / max(1, len(verdicts))


def learn_and_score(
    bench: Bench, samples: list[str], tests: list[str], oracle: list[str], truth: Judge
) -> Score:
    learned = bench.scratch / "learned.grammar"
    inputs = write_strings(bench, samples)
    learn = ["grammar", "learn", "--jsonl", str(inputs), *oracle, "-o", str(learned), "--json"]
    spent_budget = 2  # which still leaves a grammar
    outcome = json.loads(bench.time([bench.educe, *learn], runs=1, status=(0, spent_budget)).output)
    ours = grammar_judge(bench, learned)
    count = bench.size(500, 20)
    return Score(
        recall=share(ours(tests)),
        precision=share(truth(generate(bench, learned, "-n", str(count), "--seed=1"))),
        strictness=1 - share(ours(near_misses(tests, truth, 2 * count))),
        queries=outcome["queries"] + outcome["probe_queries"] + outcome["check_queries"],
    )


def score_teacher(bench: Bench, teacher: Path) -> Score:
    cover = generate(bench, teacher, "--cover", "-n", str(4 * SAMPLES), "--max-length=300")
    samples = cover[:SAMPLES]
    tests = [s for s in generate(bench, teacher, "-n", "500", "--seed=2") if s not in samples]
    oracle = ["--teacher", str(teacher)]
    return learn_and_score(bench, samples, tests, oracle, grammar_judge(bench, teacher))


def read_programs(name: str, part: str) -> list[str]:
    example = FOLDER.parents[1] / "examples" / name / part
    if example.is_dir():
        return [path.read_text() for path in sorted(example.iterdir())]
    return (FOLDER / "programs" / f"{name}.{part}").read_text().split("%%\n")


def score_program(bench: Bench, name: str, command: str) -> Score:
    samples, tests = read_programs(name, "samples"), read_programs(name, "tests")
    oracle = ["--oracle", command, "--max-queries", str(bench.size(40_000, 300))]
    return learn_and_score(bench, samples, tests, oracle, program_judge(bench, command))


def run(bench: Bench) -> None:
    for group in ("tuned", "held-out"):
        teachers = sorted((FOLDER / group).glob("*.grammar"))[: bench.size(100, 1)]
        solved = 0
        for teacher in teachers:
            score = score_teacher(bench, teacher)
            solved += min(score.f1, score.strictness) >= GOOD and score.queries <= QUERY_TARGET
            bench.figure(
                f"F1, {teacher.stem} ({group})", score.f1, detail=str(score), at_least=GOOD
            )
        bench.figure(f"{group} languages on all targets", solved, at_least=len(teachers))
    if not os.environ.get("REAL_PARSERS"):
        return
    bench.need("luac5.4", "nop", "mawk", "prlimit", "bc", "php", "gofmt")
    for name, command in PROGRAMS.items():
        score = score_program(bench, name, command)
        bench.figure(f"F1, {name}", score.f1, detail=str(score), at_least=0.95)
