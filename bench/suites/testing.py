"""Test inputs from a grammar

A grammar is learned from up to 60 real files for each of five parsers written in Python. The
parser then reads those samples and 1,000 more inputs, from `generate --fuzz --like SAMPLES` or from
one to three random byte edits of a sample. The figure is the number of its lines that ran, over all
inputs and over those that it accepts, as a mean of three seeds. The mix was chosen on TOML, C and
regular expressions, and not on the other two.
AFL++ fuzzes the tests' parser of queries for 100,000 runs from four seeds, with educe's mutator
and without.
"""

from __future__ import annotations

import os
import random
import re
import statistics
import sys
from types import FrameType
from typing import Any

from harness import ROOT, Bench
from suites._learned import Learned, generate, learned_grammars, write_jsonl
from suites._parsers import PARSERS, Parse, accepts

AFL = ROOT / "tests" / "fuzz" / "afl"
EDIT_LETTERS = "\t\n" + "".join(map(chr, range(32, 127)))

Lines = set[tuple[str, int]]


class Tracer:
    def __init__(self, parse: Parse, sources: str):
        self.parse, self.sources = parse, re.compile(sources)
        self.is_traced: dict[str, bool] = {}
        self.lines: Lines = set()

    def enter(self, frame: FrameType, event: str, argument: object) -> Any:
        path = frame.f_code.co_filename
        if path not in self.is_traced:
            self.is_traced[path] = bool(self.sources.search(path))
        return self.step if self.is_traced[path] else None

    def step(self, frame: FrameType, event: str, argument: object) -> Any:
        self.lines.add((frame.f_code.co_filename, frame.f_lineno))
        return self.step

    def cover(self, inputs: list[str]) -> tuple[Lines, Lines]:
        """The lines that all the inputs run, and those that the valid ones do."""
        by_verdict: tuple[Lines, Lines] = set(), set()
        for text in inputs:
            self.lines = set()
            sys.settrace(self.enter)
            is_valid = accepts(self.parse, text)
            sys.settrace(None)
            by_verdict[is_valid].update(self.lines)
        return by_verdict[False] | by_verdict[True], by_verdict[True]


def byte_edits(samples: list[str], count: int, seed: int) -> list[str]:
    rng = random.Random(seed)
    edited = rng.choices(samples, k=count)
    for i, text in enumerate(edited):
        for _ in range(rng.randint(1, 3)):
            at, (inserted, deleted) = (
                rng.randint(0, len(text)),
                rng.choice([(1, 0), (0, 1), (1, 1)]),
            )
            text = text[:at] + rng.choice(EDIT_LETTERS) * inserted + text[at + deleted :]
        edited[i] = text
    return edited


def compare_coverage(bench: Bench, learned: Learned) -> None:
    tracer = Tracer(PARSERS[learned.name].load(), PARSERS[learned.name].sources)
    base, _ = tracer.cover(learned.samples)
    count, seeds = bench.size(1000, 20), range(bench.size(3, 1))
    like = "--like", "--jsonl", write_jsonl(bench, "samples", learned.samples)
    ours = [
        tracer.cover(generate(bench, learned.grammar, "--fuzz", *like, "-n", count, "--seed", seed))
        for seed in seeds
    ]
    theirs = [tracer.cover(byte_edits(learned.samples, count, seed)) for seed in seeds]
    for i, among in enumerate(("all inputs", "valid inputs")):
        own, other = (
            statistics.mean(len(base | run[i]) for run in runs) for runs in (ours, theirs)
        )
        detail = f"samples {len(base)}, with byte edits {other:.0f}, with --fuzz {own:.0f}"
        name = f"Lines beyond byte edits, {learned.name}, {among}"
        bench.figure(name, own - other, "lines", detail=detail, at_least=0.1)


def afl_edges(bench: Bench, folder: str, **settings: str) -> int:
    quiet = "NO_UI", "NO_AFFINITY", "SKIP_CPUFREQ", "I_DONT_CARE_ABOUT_MISSING_CRASHES"
    runs = bench.size(100_000, 1000)
    bench.time(
        ["afl-fuzz", "-i", AFL / "seeds", "-o", folder, "-s", 1, "-E", runs, "--", "./parser"],
        runs=1,
        status=(0,),
        env={f"AFL_{name}": "1" for name in quiet} | settings,
    )
    stats = (bench.scratch / folder / "default" / "fuzzer_stats").read_text()
    return int(re.findall(r"edges_found *: (\d+)", stats)[0])


def compare_afl(bench: Bench) -> None:
    bench.need("afl-fuzz", "afl-clang-fast")
    bench.output(["afl-clang-fast", "-O1", "-o", "parser", AFL / "query_parser.c"])
    bench.output(["cc", "-O1", "-o", "oracle", AFL / "query_parser.c"])
    bench.output([bench.educe, "grammar", "learn", AFL / "seeds", "--oracle=./oracle", "-o", "own"])
    plain = afl_edges(bench, "plain")
    grammars = {"written by hand": AFL / "query.grammar", "learned from the seeds": "own"}
    for name, grammar in grammars.items():
        edges = afl_edges(
            bench,
            name,
            AFL_CUSTOM_MUTATOR_LIBRARY=str(bench.build / "educe-afl.so"),
            EDUCE_GRAMMAR=str(grammar),
        )
        detail = f"with the mutator {edges}, without {plain}"
        bench.figure(
            f"AFL++'s edges, grammar {name}", edges / plain, "x", detail=detail, at_least=1
        )


def run(bench: Bench) -> None:
    if "FORMATS" not in os.environ:
        compare_afl(bench)
    for learned in learned_grammars(bench):
        compare_coverage(bench, learned)
