"""Building an index

`rule index` beside `wc -l`, which only reads, on files in the page cache and with one thread unless
stated. The time includes hashing the data and writing the index to disk. Bytes are random letters.
The monoids of 16 and 500 elements count letters modulo that number. The one of 40,320 is the group
of all permutations of eight states, which random data visits evenly, so no cache holds its table.
"""

from __future__ import annotations

import json
import random
from pathlib import Path

from harness import Bench, Command
from suites._indexed import BLOCKS, MEGABYTE, letters

DEPLOY = (
    "rule(x; y) = y is /deploy/ and x > y and x is /ERROR/ and no /rollback/ within 50 before x"
)
PROMOTER = 'rule(x; y) = y starts "TATAAT" and y < x and x starts "ATG"'


def counting(modulus: int) -> str:
    return f"rule(x) = count of 'a' before x mod {modulus} = 0"


def permuting() -> str:
    """Three sets spell a state of eight, which 'a' rotates and any other letter swaps."""

    def state(term: str, number: int) -> str:
        bits = (f"{'' if number >> i & 1 else 'not '}{term} in {s}" for i, s in enumerate("ABC"))
        return f"({' and '.join(bits)})"

    moves = " and ".join(
        f"({state('z', n)} -> z is 'a' and {state('z + 1', (n + 1) % 8)}"
        f" or z is not 'a' and {state('z + 1', 1 - n if n < 2 else n)})"
        for n in range(8)
    )
    run = f"{state('first', 0)} and {state('x', 5)} and forall z: z < last -> {moves}"
    return f"rule(x) = exists A, B, C: {run}"


def log_lines(size: int) -> bytes:
    rng = random.Random(1)
    events = ["INFO served"] * 90 + ["ERROR failed"] * 8 + ["INFO deploy", "WARN rollback"]
    lines = (
        f"2024-05-{n % 28 + 1:02} 12:{n % 60:02}:07 web{rng.randrange(40)} {rng.choice(events)}"
        f" request={rng.getrandbits(64):x} in {rng.randrange(900)} ms\n"
        for n in range(size // 76)
    )
    return "".join(lines).encode()


def command(bench: Bench, rule: str, data: Path, threads: int = 1) -> Command:
    unit = ["--unit", "byte"] if data.suffix == ".bin" else []
    index = ["rule", "index", "-e", rule, data, "-o", "index", "--json", "--threads", threads]
    return [bench.educe, *index, *unit]  # type: ignore[list-item]


def index_seconds(bench: Bench, words: Command, kernels: str = "") -> tuple[float, int]:
    """The time and the index's size. An index that exists would be kept, so it is removed."""
    runs = []
    for _ in range(bench.size(5, 1)):
        (bench.scratch / "index").unlink(missing_ok=True)
        runs.append(bench.time(words, runs=1, env={"EDUCE_KERNELS": kernels}))
    return min(run.seconds for run in runs), json.loads(runs[0].output)["indexes"][0]["bytes"]


def rate(bench: Bench, name: str, rule: str, data: Path, target: float, kernels: str = "") -> None:
    seconds, size = index_seconds(bench, command(bench, rule, data), kernels)
    share = f"index {100 * size / data.stat().st_size:.2f}% of the data"
    bench.figure(name, data.stat().st_size / seconds / 1e9, "GB/s", detail=share, at_least=target)


def plain_bytes(bench: Bench, data: Path) -> None:
    reading = bench.time(["wc", "-l", data]).seconds
    window = "rule(x; y) = x - 40 is 'a' and x > y"
    for name, rule in [("5 elements", BLOCKS), ("16 elements", counting(16)), ("x - 40", window)]:
        for kernels in ["", "avx2"]:
            seconds, _ = index_seconds(bench, command(bench, rule, data), kernels)
            bench.figure(
                f"{name}{', without AVX-512' if kernels else ''}: time over that of wc -l",
                seconds / reading,
                "x",
                detail=f"{data.stat().st_size / seconds / 1e9:.1f} GB/s",
                at_most=2,
            )
    rate(bench, "500 elements", counting(500), data, 2)
    rate(bench, "500 elements, without AVX-512", counting(500), data, 2, "avx2")
    rate(bench, "40,320 elements", permuting(), data, 1)

    _, size = index_seconds(bench, command(bench, BLOCKS, data))
    bench.figure("size of the index", 100 * size / data.stat().st_size, "%", at_most=2)
    (bench.scratch / "index").unlink()
    peak = bench.peak_megabytes(command(bench, permuting(), data, threads=2))
    bench.figure("memory, 40,320 elements on two threads", peak, "MB", at_most=100)


def run(bench: Bench) -> None:
    block, repeat = bench.size(16 * MEGABYTE, MEGABYTE // 8), bench.size(64, 1)
    data = bench.write("letters.bin", letters(b"aabc", block), repeat)
    plain_bytes(bench, data)
    data.unlink()

    bases = letters(b"ACGT", block)
    record = b">record\n" + b"".join(bases[i : i + 70] + b"\n" for i in range(0, block, 70))
    genome = b"".join(record.replace(b"record", b"r%d" % n) for n in range((repeat + 1) // 2))
    data = bench.write("genome.fa", genome)
    rate(bench, "FASTA, after an unknown TATAAT", PROMOTER, data, 2)
    data.unlink()
    data = bench.write("app.log", log_lines(block), (repeat + 1) // 2)
    rate(bench, "log lines, three patterns", DEPLOY, data, 2)
