"""Fitting on an index

Whole `rule fit --index` commands, on random letters with formula (1) of the MSO paper. The labels
follow a parameter two thirds of the way through the data, and one in twenty is flipped. The
baseline is the same command without an index, which scans the data. For the ways of settling ties,
each rule is fitted to 10 yes and 10 no positions of random parameters, 40 times, and scored by its
F1 on all 20,000 positions.
"""

from __future__ import annotations

import json
import random
import statistics
from pathlib import Path

from harness import Bench, Command, duration
from suites._indexed import BLOCKS, MEGABYTE, letters

PAIRS = "rule(u, v; from, to) = from <= u < v <= to and u is 'a' and v is not 'c'"
INTERVALS = "rule(x; {}) = {}".format(
    ", ".join(f"a{i}, b{i}" for i in range(8)),
    " or ".join(f"a{i} <= x <= b{i}" for i in range(8)),
)
TIE_RULES = {
    "an onset": "rule(x; p) = x is 'b' and x >= p",
    "an end": "rule(x; p) = x is 'b' and x < p",
    "a window": "rule(x; p, q) = x is 'b' and p <= x <= q",
    "two windows": "rule(x; p, q, r, s) = p <= x <= q or r <= x <= s",
}


def in_block(block: bytes, position: int, parameter: int) -> bool:
    entry = position
    while entry >= 0 and block[entry % len(block)] == ord("a"):
        entry -= 1
    wanted = "b" if entry < parameter else "c"
    return 0 <= entry < position and block[entry % len(block)] == ord(wanted)


def block_labels(bench: Bench, block: bytes, size: int, count: int) -> Path:
    rng = random.Random(count)
    lines = (
        f"{p + 1}\t{int(in_block(block, p, size * 2 // 3) != (rng.random() < 0.05))}\n"
        for p in sorted(rng.sample(range(size), count))
    )
    return bench.write("labels.tsv", "".join(lines))


def educe(bench: Bench, verb: str, rule: str, *words: str | Path) -> Command:
    return [bench.educe, "rule", verb, "--unit", "byte", "-e", rule, *words]


def indexed_fit(bench: Bench, rule: str, data: Path, labels: Path) -> Command:
    bench.output(educe(bench, "index", rule, data, "-o", "index"))
    return educe(bench, "fit", rule, data, labels, "--index", "index")


def against_size(bench: Bench, block: bytes, sizes: list[int]) -> Path:
    indexed, scanning = [], []
    for megabytes in sizes:
        data = bench.write("data", block, megabytes)
        labels = block_labels(bench, block, megabytes * MEGABYTE, 100)
        fast = bench.time(indexed_fit(bench, BLOCKS, data, labels), runs=100)
        slow = bench.time(educe(bench, "fit", BLOCKS, data, labels))
        bench.agree("with and without an index", fast.output, slow.output)
        indexed.append((float(megabytes), fast.seconds * 1000))
        scanning.append((float(megabytes), slow.seconds * 1000))
    bench.figure(f"100 labels in {sizes[-1]:,} MB", indexed[-1][1], "ms", at_most=10)
    bench.figure(
        "the same over 100 labels in 1 MB", indexed[-1][1] / indexed[0][1], "x", at_most=1.5
    )
    bench.speedup("the same beside a fit without an index", fast, "a scan", slow)
    lines = {"with an index": indexed, "scanning": scanning}
    bench.series("Fit time against data size", "data (MB)", "time (ms)", lines)
    return data


def against_labels(bench: Bench, block: bytes, data: Path, most: int) -> None:
    count, before = 100, 0.0
    while count <= most:
        labels = block_labels(bench, block, data.stat().st_size, count)
        seconds = bench.time(indexed_fit(bench, BLOCKS, data, labels), runs=20).seconds
        if before:
            name = f"{count:,} labels over {count // 10:,}"
            bench.figure(name, seconds / before, "x", detail=duration(seconds), at_most=12)
        count, before = 10 * count, seconds


def many_variables(bench: Bench, block: bytes, data: Path) -> None:
    rng, size = random.Random(1), data.stat().st_size
    lines = []
    for _ in range(200):
        u, v = sorted(rng.sample(range(size), 2))
        letters_fit = block[u % MEGABYTE] == ord("a") and block[v % MEGABYTE] != ord("c")
        lines.append(f"{u + 1}\t{v + 1}\t{int(letters_fit and size // 9 <= u < v <= size * 0.8)}\n")
    pairs = bench.time(indexed_fit(bench, PAIRS, data, bench.write("pairs.tsv", "".join(lines))))
    bench.figure("200 pairs, two parameters", pairs.seconds, "s", at_most=1)

    positions = sorted(rng.sample(range(size), 100))
    labels = bench.write(
        "bursts.tsv", "".join(f"{p + 1}\t{p * 17 // size % 2}\n" for p in positions)
    )
    bursts = bench.time(indexed_fit(bench, INTERVALS, data, labels))
    bench.figure("100 labels, eight intervals with 16 parameters", bursts.seconds, "s")

    labels = block_labels(bench, block, size, 20)
    bench.output(educe(bench, "index", BLOCKS, data, "-o", "index", "--for-ask"))
    question = bench.time(educe(bench, "ask", BLOCKS, data, labels, "--index", "index"))
    bench.figure("a question from `ask`, after 20 labels", question.seconds * 1000, "ms")


def picked(bench: Bench, rule: str, data: Path, values: list[int]) -> set[int]:
    head, body = rule.split(") =", 1)
    names = head.split("; ")[1].split(", ")
    bound = ", ".join(f"{name} = {value}" for name, value in zip(names, values))
    matches = bench.output(educe(bench, "match", f"rule(x; {bound}) ={body}", data, "--positions"))
    return set(map(int, matches.split()))


def tie_scores(bench: Bench, rule: str, data: Path, rng: random.Random) -> dict[str, float]:
    everywhere, truth = range(1, data.stat().st_size + 1), set[int]()
    while not 10 <= len(truth) <= len(everywhere) - 10:
        values = sorted(rng.sample(everywhere, rule.split(")")[0].count(",") + 1))
        truth = picked(bench, rule, data, values)
    marked = rng.sample(sorted(truth), 10) + rng.sample(sorted(set(everywhere) - truth), 10)
    labels = bench.write("few.tsv", "".join(f"{p}\t{int(p in truth)}\n" for p in marked))
    scores = {}
    for ties in ["start", "middle", "end"]:
        fit = bench.output(educe(bench, "fit", rule, data, labels, "--json", "--ties", ties))
        found = picked(bench, rule, data, list(json.loads(fit)["parameters"].values()))
        scores[ties] = 2 * len(found & truth) / (len(found) + len(truth))
    return scores


def settling_ties(bench: Bench) -> None:
    data, rng = bench.write("small", letters(b"aabc", 20000)), random.Random(1)
    for name, rule in TIE_RULES.items():
        draws = [tie_scores(bench, rule, data, rng) for _ in range(bench.size(40, 1))]
        mean = {ties: statistics.mean(draw[ties] for draw in draws) for ties in draws[0]}
        others = f"start {mean['start']:.3f}, end {mean['end']:.3f}"
        bench.figure(f"F1 on {name}, with ties to the middle", mean["middle"], detail=others)


def run(bench: Bench) -> None:
    block = letters(b"aabc", MEGABYTE)
    data = against_size(bench, block, [1, 2] if bench.quick else [1, 4, 16, 64, 256, 1024])
    against_labels(bench, block, data, bench.size(1_000_000, 1000))
    many_variables(bench, block, data)
    settling_ties(bench)
