"""Learned grammars in the tools that take them

The grammars of the suite `testing` are exported, and each tool reads 10 KB of real files that were
not learned from, and 100 near misses. Its verdicts must be those of `check`. Speeds are for the
files, in processor time and without loading the grammar: ANTLR's in a fresh Java machine, and
Lark's with LALR where the export offers that. llama.cpp runs if EDUCE_LIBLLAMA names its library,
and llguidance if EDUCE_LLGUIDANCE_PYTHON names a Python that has it. llama.cpp is given up on an
input at 20,000 stacks, and ANTLR on a grammar after a minute.
"""

from __future__ import annotations

import json
import sys
import time
from dataclasses import dataclass
from importlib import import_module
from itertools import accumulate, compress
from subprocess import TimeoutExpired

from harness import ROOT, Bench
from suites._learned import Learned, generate, learned_grammars, write_jsonl

sys.path.append(str(ROOT / "tests" / "cli" / "consumers"))
drivers = import_module("drivers")


@dataclass(frozen=True)
class Cases:
    learned: Learned
    files: list[str]
    inputs: list[str]
    """The files, and then the near misses."""
    verdicts: list[bool]

    def kilobytes(self) -> float:
        return sum(len(text.encode()) for text in self.files) / 1000


def make_cases(bench: Bench, learned: Learned) -> Cases:
    tests = sorted(learned.tests, key=len)
    sizes = zip(tests, accumulate(map(len, tests)), strict=True)
    files = tests[:1] + [text for text, total in sizes if total <= bench.size(10_000, 100)][1:]
    few = "-n", bench.size(100, 5), "--max-length=100"
    inputs = files + generate(bench, learned.grammar, "--near-misses", *few)
    check = ["grammar", "check", str(learned.grammar), "--json", "--jsonl"]
    result = json.loads(bench.output([bench.educe, *check, write_jsonl(bench, "inputs", inputs)]))
    return Cases(learned, files, inputs, [each["accepted"] for each in result["inputs"]])


def export(bench: Bench, cases: Cases, to: str) -> str:
    return bench.output([bench.educe, "grammar", "export", cases.learned.grammar, "--to", to])


def run_gbnf(bench: Bench, cases: Cases) -> None:
    name, gbnf = cases.learned.name, export(bench, cases, "gbnf")
    if drivers.LIBLLAMA:
        verdicts, stacks = drivers.llama_verdicts(gbnf, cases.inputs)
        ended = [verdict is not None for verdict in verdicts]
        ours, theirs = (list(compress(each, ended)) for each in (cases.verdicts, verdicts))
        bench.agree(f"llama.cpp, {name}", ours, theirs)
        detail = f"{len(gbnf) / 1000:.0f} KB of GBNF"
        if not all(ended):
            detail += f"; given up on {ended.count(False)} of {len(ended)} inputs"
        bench.figure(f"llama.cpp's most stacks, {name}", stacks, detail=detail, at_most=500)
    if drivers.LLGUIDANCE_PYTHON:
        verdicts = drivers.llguidance_verdicts(gbnf, cases.inputs)
        bench.agree(f"llguidance, {name}", cases.verdicts, verdicts)


def run_lark(bench: Bench, cases: Cases) -> None:
    name, text = cases.learned.name, export(bench, cases, "lark")
    kind = "lalr" if 'parser="lalr"' in text else "earley"
    parser = drivers.lark.Lark(text, parser=kind)
    start = time.process_time()
    verdicts = drivers.lark_verdicts(parser, cases.files)
    speed = cases.kilobytes() / (time.process_time() - start)
    verdicts += drivers.lark_verdicts(parser, cases.inputs[len(cases.files) :])
    bench.agree(f"Lark, {name}", cases.verdicts, verdicts)
    bench.figure(f"Lark, {name}", speed, "KB/s", detail=kind, at_least=10)


def run_antlr(bench: Bench, cases: Cases) -> None:
    name, folder = cases.learned.name, bench.scratch / cases.learned.name
    folder.mkdir()
    (folder / "Grammar.g4").write_text(export(bench, cases, "antlr"))
    drivers.antlr_build(folder)
    inputs = [("Grammar", text) for text in cases.inputs]
    try:
        verdicts, _ = drivers.antlr_verdicts(folder, inputs, timeout=60)
    except TimeoutExpired:
        bench.figure(f"ANTLR, {name}", 0, "KB/s", detail="given up", at_least=2.2)
        return
    bench.agree(f"ANTLR, {name}", cases.verdicts, verdicts)
    _, seconds = drivers.antlr_verdicts(folder, [("Grammar", text) for text in cases.files])
    bench.figure(f"ANTLR, {name}", cases.kilobytes() / seconds, "KB/s", at_least=2.2)


def run(bench: Bench) -> None:
    for learned in learned_grammars(bench):
        cases = make_cases(bench, learned)
        run_gbnf(bench, cases)
        if drivers.lark:
            run_lark(bench, cases)
        if drivers.HAS_ANTLR:
            run_antlr(bench, cases)
