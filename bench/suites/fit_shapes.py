"""Fitting tuples, distances, ranges and rules about time

Whole commands on one thread. Pairs are drawn at random from a million random letters, and one label
in ten is flipped. The log has a JSON object on each line, and its rule counts events by key in a
window of time.
"""

from __future__ import annotations

import random
from collections.abc import Callable
from pathlib import Path

from harness import Bench, Command, duration
from suites._indexed import MEGABYTE, letters

BURST = "rule(x; y) = x > y and at least 3 (it.event is 'fail') with same ip within 60s before x"


def fit(bench: Bench, rule: str, *words: str | Path) -> Command:
    return [bench.educe, "rule", "fit", "--threads", 1, "-e", rule, *words]


def labels(bench: Bench, count: int, arity: int, size: int, holds: Callable[..., object]) -> Path:
    rng = random.Random(count)
    drawn = sorted({tuple(rng.randint(1, size) for _ in range(arity)) for _ in range(count)})
    rows = ([*each, int(holds(*each) != (rng.random() < 0.1))] for each in drawn)
    return bench.write("labels.tsv", "".join("\t".join(map(str, row)) + "\n" for row in rows))


def on_letters(bench: Bench) -> None:
    data = bench.write("letters", letters(b"abc", MEGABYTE))

    def seconds(rule: str, count: int, arity: int, holds: Callable[..., object]) -> float:
        marked = labels(bench, bench.size(count, count // 50), arity, MEGABYTE, holds)
        return bench.time(fit(bench, rule, "--unit", "byte", data, marked)).seconds

    few, many = (
        seconds("rule(u, v; y) = u < y <= v", count, 2, lambda u, v: u < 400_000 <= v)
        for count in (2500, 25_000)
    )
    name = "25,000 pairs over 2,500, one parameter"
    bench.figure(name, many / few, "x", detail=duration(many), at_most=15)
    both = seconds("rule(u, v; y, z) = u < y and v > z", 3000, 2, lambda u, v: u < 4e5 and v > 7e5)
    bench.figure("3,000 pairs, two parameters", both, "s", at_most=2)
    period = seconds("rule(x; y) = (x - y) mod 10000 = 0", 2000, 1, lambda x: x % 10_000 == 77)
    bench.figure("2,000 labels, a remainder modulo 10,000", period, "s", at_most=1)
    near = seconds("rule(x; y) = y <= x < y + 10000", 2000, 1, lambda x: 0 <= x - 5e5 < 10_000)
    bench.figure("2,000 labels, a distance of 10,000", near, "s", at_most=1)


def on_ranges(bench: Bench) -> None:
    size = bench.size(48, 1)
    data = bench.write("letters", letters(b"abc", MEGABYTE), size)
    starts = range(1, size * MEGABYTE - 900, 20_000)
    ranges = bench.write("ranges.tsv", "".join(f"{n}-{n + 899}\t1\n" for n in starts))
    rule = "rule(x; y) = x is 'a' and x > y"
    command = fit(bench, rule, "--unit", "byte", data, ranges, "--rest-no")
    name = f"{size} MB labelled throughout by ranges"
    bench.figure(name, bench.time(command, runs=2).seconds, "s")
    bench.figure("its memory", bench.peak_megabytes(command), "MB", at_most=50)


def log_lines(count: int) -> str:
    rng = random.Random(1)
    return "".join(
        f'{{"time":{1700000000 + n // 10},"ip":"10.0.0.{rng.randrange(200)}",'
        f'"event":"{rng.choice(["ok", "ok", "fail"])}","note":"{"x" * 60}"}}\n'
        for n in range(count)
    )


def on_a_clock(bench: Bench) -> None:
    times = []
    for count in 8500, bench.size(4_250_000, 9000):
        data = bench.write("log.jsonl", log_lines(count))
        bench.output([bench.educe, "rule", "index", "-e", BURST, data, "-o", "index"])
        marked = labels(bench, 100, 1, count, lambda x, count=count: x > count // 2)
        times.append(bench.time(fit(bench, BURST, data, marked, "--index", "index"), runs=50))
    name = "a count by key and time on an index, 500 MB over 1 MB"
    ratio = times[1].seconds / times[0].seconds
    bench.figure(name, ratio, "x", detail=duration(times[1].seconds), at_most=1.5)


def run(bench: Bench) -> None:
    on_letters(bench)
    on_ranges(bench)
    on_a_clock(bench)
