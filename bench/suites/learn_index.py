"""Learning on the index that belongs to no rule

Whole commands on one thread. The log repeats a block of 20 MB, in which an error is a yes between a
`freeze` and the next `thaw`, thousands of lines away. The 100 labels lie all over the file.
"""

from __future__ import annotations

import json
import random

from harness import Bench, Command, Failure, duration

USERS = ["ann", "bob", "cy", "dee", "eve", "fay", "gus", "hal"]
PERIOD = 20_000  # lines from one freeze to the next


def block(count: int) -> list[str]:
    rng, lines = random.Random(1), []
    for n in range(count):
        what = "ERROR upstream timed out" if rng.random() < 0.1 else "INFO request served"
        if n % (PERIOD // 2) == 0:
            what = "INFO thaw of releases" if n % PERIOD else "INFO freeze of releases"
        lines.append(
            f"{what} user={rng.choice(USERS)} path=/api/items/{rng.randrange(10**6)} "
            f"bytes={rng.randrange(10**5)} trace={rng.getrandbits(96):030d}\n"
        )
    return lines


def run(bench: Bench) -> None:
    lines, rng = block(bench.size(10 * PERIOD, 2 * PERIOD)), random.Random(2)
    errors = [n for n, line in enumerate(lines) if line.startswith("ERROR")]
    picks = rng.sample(errors, 70) + rng.sample(range(len(lines)), 30)
    times = []
    for copies in [1, 2] if bench.quick else [5, 100]:
        data = bench.write("app.log", "".join(lines), copies)
        rows = (
            (n + 1 + len(lines) * (i % copies), "ERROR" in lines[n] and n % PERIOD < PERIOD // 2)
            for i, n in enumerate(picks)
        )
        labels = bench.write("labels.tsv", "".join(f"{n}\t{int(yes)}\n" for n, yes in rows))
        index: Command = [bench.educe, "rule", "index", "--for-learn", data, "-o", "index"]
        built = bench.time(index, runs=1)
        words: Command = [data, labels, "--index", "index", "--threads", 1, "--json"]
        learned = bench.time([bench.educe, "rule", "learn", *words], runs=3)
        if json.loads(learned.output)["errors"]:
            raise Failure(f"the rule does not fit its labels: {learned.output[:300]}")
        times.append(learned.seconds)
    megabytes = data.stat().st_size / 1e6
    bench.figure("building the index", megabytes / built.seconds, "MB/s")
    bench.figure("its size", (bench.scratch / "index").stat().st_size / megabytes / 1e4, "%")
    small, large = times
    bench.figure(f"learning on {megabytes:,.0f} MB", large, "s", at_most=2)
    bench.figure("the same over 100 MB", large / small, "x", detail=duration(small), at_most=1.5)
