"""Reading data.

`rule match --count` on one thread, over about 128 MB of generated data in the page cache. The first
figures give the speed of each format under one simple test. The last compare a rule of 300 tests
with ripgrep searching for the same 300 texts, and with the same rule when AVX-512 is off.
"""

import random
from pathlib import Path

from harness import Bench

ROWS = 20_000
TESTS = 300


def count(bench: Bench, formula: str, data: Path, *options: str) -> list[str | Path]:
    rule = f"rule(x) = {formula}"
    return [bench.educe, "rule", "match", "--threads=1", "--count", "-e", rule, data, *options]


def write(bench: Bench, name: str, text: str) -> Path:
    return bench.write(name, text, repeat=bench.size(128, 2) * 10**6 // len(text) + 1)


def time_formats(bench: Bench, rows: list[list[str]], log: Path, draw: random.Random) -> None:
    def table(name: str, cell: str) -> Path:
        lines = (",".join(cell.format(each) for each in row) + "\n" for row in rows)
        return write(bench, name, "".join(lines))

    reads = ["".join(draw.choices("ACGT", k=150)) for _ in range(ROWS // 4)]
    fastq = write(bench, "a.fq", "".join(f"@read\n{read}\n+\n{'I' * 150}\n" for read in reads))
    columns = "--columns=time,user,level,latency,note"
    plain = table("plain.csv", "{}")
    cases: list[tuple[str, str, Path, list[str]]] = [
        ("words", "x is 'ERROR'", log, ["--unit=word"]),
        ("characters", "x is [A-Z]", log, ["--unit=char"]),
        ("CSV", "x.level is 'ERROR'", plain, [columns]),
        ("CSV, a numeric test", "x.latency > 500", plain, [columns]),
        ("CSV, every cell quoted", "x.level is 'ERROR'", table("quoted.csv", '"{}"'), [columns]),
        ("FASTQ", "x is [CG]", fastq, ["--unit=base"]),
    ]
    for name, formula, data, options in cases:
        seconds = bench.time(count(bench, formula, data, *options)).seconds
        bench.figure(name, data.stat().st_size / seconds / 1e9, "GB/s")


def time_many_tests(bench: Bench, users: list[str], log: Path) -> None:
    bench.need("rg")
    wanted = users[:TESTS]
    command = count(bench, " or ".join(f"x is /{user}/" for user in wanted), log)
    patterns = bench.write("patterns", "\n".join(wanted))
    ours = bench.time(command)
    theirs = bench.time(["rg", "-c", "-F", "-f", patterns, log])
    name = f"{TESTS} regexes"
    bench.agree(name, ours.output, theirs.output)
    bench.speedup(name, ours.seconds, "ripgrep", theirs.seconds)
    narrow = bench.time(command, env={"EDUCE_KERNELS": "avx2"})
    bench.speedup(f"{name} without AVX-512", narrow.seconds, "ripgrep", theirs.seconds)


def run(bench: Bench) -> None:
    draw = random.Random(1)
    letters = "abcdefghijklmnopqrstuvwxyz"
    users = ["".join(draw.choices(letters, k=draw.randint(6, 12))) for _ in range(5000)]
    rows = [
        [
            f"2024-01-31T12:{draw.randrange(60):02}:{draw.randrange(60):02}",
            draw.choice(users),
            draw.choices(["INFO", "WARN", "ERROR"], [20, 3, 1])[0],
            str(draw.randrange(1000)),
            draw.choice(["request served", "cache miss", "session opened", "session closed"]),
        ]
        for _ in range(ROWS)
    ]
    log = write(bench, "app.log", "".join(" ".join(row) + "\n" for row in rows))
    time_formats(bench, rows, log, draw)
    time_many_tests(bench, users, log)
