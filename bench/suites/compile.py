"""Compiling a rule

`educe rule compile` and MONA each turn the same formula into its minimal automaton, as whole
commands. The formulas use only quantifiers, order and letters, never educe's short forms. MONA gets
its string mode and letters in binary. For a small member of each family the two automata are
compared state by state. Each family is timed at growing sizes, and the ratios are for the largest.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean

from harness import Bench, Command, Timing
from mona import Alphabet, Rule, Term, join, member, order, quantify, read_dot, read_mona


def letter_back(n: int) -> Rule:
    letters = Alphabet(1)
    found = join("and", [order(Term("z", n), "=", "x"), letters.test("z", 1)])
    return Rule(letters, quantify("exists", "z", found))


def nested(relation: str, n: int) -> Rule:
    """a U (b U (a U ... c)) if the relation is "<", and the same with "since" if it is ">"."""
    letters = Alphabet(3)
    body = letters.test(f"p{n}", 3)
    for level in range(n, 0, -1):
        here, there = f"p{level - 1}" if level > 1 else "x", f"p{level}"
        between = join("and", [order(here, relation + "=", "z"), order("z", relation, there)])
        meanwhile = quantify("forall", "z", join("->", [between, letters.test("z", 1 + level % 2)]))
        body = quantify(
            "exists", there, join("and", [order(here, relation + "=", there), meanwhile, body])
        )
    return Rule(letters, body)


def counter(n: int) -> Rule:
    """The a's before x number a multiple of n, a power of two. Sets hold the binary digits."""
    letters = Alphabet(1)
    digits = [f"S{i}" for i in range(n.bit_length() - 1)]
    steps = []
    for i, digit in enumerate(digits):
        carry = join("and", [letters.test("z", 1), *(member(Term("z"), d) for d in digits[:i])])
        stays = join("<->", [member(Term("z", 1), digit), member(Term("z"), digit)])
        steps.append(join("<->", [carry, ~stays]))
    counts = quantify("forall", "z", join("->", [order("z", "<", "last"), join("and", steps)]))
    zero = [~member(Term(at), digit) for at in ("first", "x") for digit in digits]
    body = join("and", [counts, *zero])
    for digit in digits:
        body = quantify("exists", digit, body)
    return Rule(letters, body)


def alternation(n: int) -> Rule:
    """Two players take turns to move right, each to a letter of their own. All the quantifiers
    come first."""
    letters = Alphabet(2)
    names = ["x", *(f"p{level}" for level in range(1, n + 1))]
    body = letters.test(names[n], 1)
    for level in range(n, 0, -1):
        here, there = names[level - 1], names[level]
        move = join("and", [order(here, "<", there), letters.test(there, 1 + level % 2)])
        body = join("and" if level % 2 else "->", [move, body])
    for level in range(n, 0, -1):
        body = quantify("exists" if level % 2 else "forall", names[level], body)
    return Rule(letters, body)


def intervals(n: int) -> Rule:
    inside = [join("and", [order(f"a{i}", "<=", "x"), order("x", "<=", f"b{i}")]) for i in range(n)]
    ends = [f"{end}{i}" for i in range(n) for end in "ab"]
    return Rule(Alphabet(0), join("or", inside), ["x", *ends])


# The name, the rule for a size, the size to check, and the sizes to time.
FAMILIES: list[tuple[str, Callable[[int], Rule], int, list[int]]] = [
    ("n-th letter back", letter_back, 6, [10, 12, 14, 16]),
    ("nested until", partial(nested, "<"), 6, [32, 64, 128, 256]),
    ("nested since", partial(nested, ">"), 6, [32, 64, 128, 256]),
    ("counting modulo n with sets", counter, 16, [128, 256, 512, 1024]),
    ("quantifier alternation", alternation, 5, [9, 11, 13, 15]),
    ("n intervals", intervals, 2, [4, 5, 6, 7]),
]


def commands(bench: Bench, rule: Rule) -> tuple[Command, Command]:
    text = rule.text()
    ours = bench.write("family.rule", text.educe)
    theirs = bench.write("family.mona", text.mona)
    return [bench.educe, "rule", "compile", "--threads", 1, ours], ["mona", "-q", theirs]


def check(bench: Bench, name: str, rule: Rule) -> None:
    ours, theirs = commands(bench, rule)
    expected = read_mona(rule, bench.output([theirs[0], "-w", *theirs[1:]]))
    bench.agree(name, read_dot(rule, bench.output([*ours, "--dot"])), expected)
    bench.agree(name, json.loads(bench.output([*ours, "--json"]))["states"], len(expected))


def time_mona(bench: Bench, command: Command) -> tuple[Timing, float]:
    """With its peak memory, from the same run, since MONA takes seconds."""
    report = bench.scratch / "mona-memory"
    timing = bench.time(["time", "-f", "%M", "-o", report, *command], patience=0.3, status=[0])
    return timing, int(report.read_text()) * 1024 / 1e6


def run(bench: Bench) -> None:
    bench.need("mona", "time")
    ratios = []
    for name, family, small, sizes in FAMILIES:
        check(bench, name, family(small))
        lines: dict[str, list[tuple[float, float]]] = {"educe": [], "MONA": []}
        for size in [small] if bench.quick else sizes:
            ours, theirs = commands(bench, family(size))
            own = bench.time(ours, patience=0.5, status=[0])
            other, other_memory = time_mona(bench, theirs)
            lines["educe"].append((size, own.seconds))
            lines["MONA"].append((size, other.seconds))
        ratios.append(bench.speedup(f"{name}, n = {size}", own, "MONA", other, at_least=2))
        memory = bench.peak_megabytes(ours)
        detail = f"educe {memory:.1f} MB, MONA {other_memory:.1f} MB"
        bench.figure(
            f"{name}: MONA's memory over educe's",
            other_memory / memory,
            "x",
            detail=detail,
            at_least=1,
        )
        bench.series(f"Compiling: {name}", "n", "seconds", lines)
    bench.figure("geometric mean against MONA", geometric_mean(ratios), "x", at_least=10)

    ours, _ = commands(bench, intervals(bench.size(8, 3)))
    timing = bench.time([*ours, "--json"], runs=2, status=[0])
    states = json.loads(timing.output)["states"]
    bench.figure("n intervals, n = 8", timing.seconds, "s", detail=f"{states:,} states")
