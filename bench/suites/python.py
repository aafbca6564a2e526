"""The Python package

The same calls are timed from Python and from C, in turn, on 256 MB of random bytes and one thread.
The figure is Python's CPU time over C's. Matching includes handing the positions to NumPy.
"""

from __future__ import annotations

import random
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy
from harness import Bench, Skip, duration

SINCE = "x is 'a' and no 'b' before x since 'c'"


def compare(bench: Bench, name: str, rule: str, data: Path, call: Callable[[str], int]) -> None:
    in_python, in_c = [], []
    for _ in range(bench.size(9, 1)):
        call(rule)
        start = time.thread_time()
        answer = call(rule)
        in_python.append(time.thread_time() - start)
        printed = bench.output([bench.driver("time_calls"), name, rule, data]).split()
        bench.agree(name, answer, int(printed[1]))
        in_c.append(float(printed[0]))
    detail = f"Python {duration(min(in_python))}, C {duration(min(in_c))}"
    ratio = min(in_python) / min(in_c)
    bench.figure(f"{name}, time over that in C", ratio, "x", detail=detail, at_most=1.1)


def run(bench: Bench) -> None:
    if not (bench.build / "python").exists():
        raise Skip("the Python package was not built")
    sys.path.insert(0, str(bench.build / "python"))
    import educe

    block = "".join(random.Random(1).choices("abcdefgh", k=1_000_000))
    path = bench.write("letters", block, repeat=bench.size(256, 1))

    def data() -> educe.Data:
        return educe.Data(path, unit="byte")

    def count(rule: str) -> int:
        return educe.Rule(rule).count(data(), threads=1)

    def match(rule: str) -> int:
        return len(numpy.asarray(educe.Rule(rule).match(data(), threads=1)))

    def index(rule: str) -> int:
        return educe.Index(educe.Rule(rule), data(), threads=1).positions

    compare(bench, "count", f"rule(x) = {SINCE}", path, count)
    compare(bench, "match", f"rule(x) = {SINCE}", path, match)
    compare(bench, "index", f"rule(x; y) = {SINCE} and x > y", path, index)
