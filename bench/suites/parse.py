"""Checking and generating with a grammar

`educe grammar check` and Lark's Earley parser read the same JSON records under the same grammar.
Lark gets its tokens as regular expressions, and runs with its default lexer and with its faster
basic one; it also builds a tree, so one row has educe write a tree too. educe's time is that of the
whole command, and Lark's that of `parse` alone. Lark is linear here, and gets a shorter input.
Generation is to a file, with default options.
"""

from __future__ import annotations

import json
import random
from functools import partial
from importlib import import_module
from pathlib import Path

from harness import Bench, Skip

JSON = r"""
%skip [ \t\r\n]
value  = STRING | NUMBER | "true" | "false" | "null"
       | "[" (value ("," value)*)? "]" | "{" (member ("," member)*)? "}"
member = STRING ":" value
%token STRING = "\"" ([^"\\\x00-\x1f] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
%token NUMBER = "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)? ([eE] [+-]? [0-9]+)?
"""

LARK_JSON = r"""
start: value
value: STRING | NUMBER | "true" | "false" | "null"
     | "[" (value ("," value)*)? "]" | "{" (member ("," member)*)? "}"
member: STRING ":" value
STRING: /"([^"\\\x00-\x1f]|\\(["\/bfnrt\\]|u[0-9a-fA-F]{4}))*"/
NUMBER: /-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?/
%ignore /[ \t\r\n]+/
"""

THREE_RUNS = {
    "an MCFG": """
        S(x y z) <- A(x, y, z)
        A("a" x, "b" y, "c" z) <- A(x, y, z)
        A("a", "b", "c")
    """,
    "a conjunctive grammar": """
        S = AB "c"* & "a"* BC
        AB = ("a" AB "b")?
        BC = ("b" BC "c")?
    """,
}


def records(count: int) -> str:
    rng = random.Random(1)

    def word() -> str:
        return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(3, 10)))

    def record(number: int) -> dict[str, object]:
        return {
            "id": number,
            "name": f'{word()} "{word()}"',
            "score": round(rng.random() * 100, 3),
            "tags": [word() for _ in range(rng.randint(0, 5))],
            "place": {"x": rng.randint(-999, 999), "known": rng.random() < 0.5, "note": None},
        }

    return json.dumps([record(number) for number in range(count)], indent=1)


def check(bench: Bench, grammar: Path, text: str, *options: str) -> float:
    timing = bench.time(
        [bench.educe, "grammar", "check", grammar, bench.write("input", text), *options]
    )
    bench.agree("check", timing.output[:6], "accept")
    return timing.seconds


def against_lark(bench: Bench, grammar: Path) -> None:
    try:
        lark = import_module("lark")
    except ImportError as error:
        raise Skip("Lark is not installed") from error
    long, short = records(bench.size(50_000, 200)), records(bench.size(200, 5))
    plain, with_tree = check(bench, grammar, long), check(bench, grammar, long, "--tree")
    bench.figure("check on JSON", len(long) / plain / 1e6, "MB/s")
    for lexer in ("dynamic", "basic"):
        parser = lark.Lark(LARK_JSON, parser="earley", lexer=lexer)
        seconds = bench.best_of(partial(parser.parse, short))[0] * len(long) / len(short)
        bench.speedup(
            f"check on JSON, against the {lexer} lexer", plain, "Lark", seconds, at_least=50
        )
    bench.speedup("check --tree, against the basic lexer", with_tree, "Lark", seconds)


def growth(bench: Bench, grammar: Path) -> None:
    recursive = bench.write("right.grammar", 'S = R "ab"\nR = "ab" R | "ab"')
    lines: dict[str, list[tuple[float, float]]] = {}
    for size in (bench.size(250_000, 1000) * factor for factor in (1, 4, 16)):
        for name, used, text in (
            ("JSON records", grammar, records(size // 180)),
            ("nested brackets", grammar, "[" * (size // 2) + "]" * (size // 2)),
            ("right recursion", recursive, "ab" * (size // 2)),
        ):
            lines.setdefault(name, []).append((len(text), check(bench, used, text)))
    for name, points in lines.items():
        (small, fast), (large, slow) = points[1:]
        bench.figure(
            f"time per byte at 4x the length, {name}",
            slow / large / (fast / small),
            "x",
            at_most=1.5,
        )
    bench.series("Checking is linear", "bytes", "seconds", lines)


def generation(bench: Bench, grammar: Path) -> None:
    command = [
        str(bench.educe),
        "grammar",
        "generate",
        str(grammar),
        "-n",
        str(bench.size(1_000_000, 1000)),
    ]
    for name, option, target in (
        ("generate JSON", "--format=lines", 50),
        ("generate JSON, on one thread", "--threads=1", None),
        ("generate JSON as JSON Lines", "--format=jsonl", 50),
    ):
        timing = bench.time([*command, option], runs=3)
        bench.figure(
            name, len(timing.output.encode()) / timing.seconds / 1e6, "MB/s", at_least=target
        )


def run(bench: Bench) -> None:
    grammar = bench.write("json.grammar", JSON)
    for name, text in THREE_RUNS.items():
        seconds = check(bench, bench.write("abc.grammar", text), "a" * 100 + "b" * 100 + "c" * 100)
        bench.figure(f"300 letters of a^n b^n c^n, by {name}", seconds, "s", at_most=0.1)
    growth(bench, grammar)
    generation(bench, grammar)
    against_lark(bench, grammar)
