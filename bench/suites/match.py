"""Applying a rule

Whole `rule match` commands on one thread, on seeded random data in the page cache: 128 MB each of
bases, of words, of log lines and of CSV. Every answer is compared with the peer's. The rules for
Hyperscan use raw quantifiers rather than short forms, and Hyperscan's time leaves out its start and
the compilation of its pattern. It counts the ends of matches, so a pattern that looks ahead is one
whose starts and ends correspond. Printing is compared with counting plus `dd` of the same output.
"""

from __future__ import annotations

import random
from pathlib import Path
from statistics import geometric_mean
from string import ascii_lowercase

from harness import Bench, Command, Timing, duration

BETWEEN = "forall w: z < w < x ->"
DENSE = [
    ("a letter 20 back", "bases", "x is [AG] and x - 20 is [CT]", "[CT].{19}[AG]"),
    (
        "a motif with gaps",
        "bases",
        "x - 7 is [AT] and x - 4 is [CG] and x - 3 is [ACT] and x is [^G]",
        "[AT]..[CG][ACT]..[^G]",
    ),
    (
        "a window 5 to 12 back",
        "bases",
        "x is 'T' and exists z: z + 5 <= x and not z + 12 < x and z is 'G'",
        "G.{4,11}T",
    ),
    (
        "a window 100 to 300 back",
        "words",
        "x is [aeiou] and exists z: z + 100 <= x and not z + 300 < x and z is [qxz]",
        "[qxz].{99,299}[aeiou]",
    ),
    (
        "since",
        "bases",
        f"x is 'A' and exists z: z < x and z is 'C' and {BETWEEN} not w is 'G'",
        "C[^G]*A",
    ),
    (
        "since, far back",
        "words",
        f"x is [a-m] and exists z: z < x and z is [A-Z] and {BETWEEN} not w is '.'",
        "[A-Z][^.]*[a-m]",
    ),
    (
        "since, nested",
        "bases",
        f"x is [AC] and exists z: z < x and z is 'G' and ({BETWEEN} w is [^T]) and "
        "exists u: u < z and u is 'T' and forall w: u < w < z -> w is [AG]",
        "T[AG]*G[^T]*[AC]",
    ),
    ("a letter 9 ahead", "words", "x is [a-m] and x + 9 is [aeiou ]", "[a-m].{8}[aeiou ]"),
    (
        "until",
        "bases",
        "x is 'A' and exists z: x < z and z is 'T' and forall w: x < w < z -> w is [CG]",
        "A[CG]*T",
    ),
    (
        "a reading frame",
        "bases",
        "x is [AC] and exists z: z < x and z is 'G' and (x - z) mod 3 = 0 and "
        f"{BETWEEN} (w - z) mod 3 = 0 -> not w is 'T'",
        "G..([^T]..)*[AC]",
    ),
    (
        "parity, by a set",
        "bases",
        "x is [CG] and exists S: x in S and forall z: z in S <-> not (z is 'A' <-> z - 1 in S)",
        "^[^A]*A([^A]*A[^A]*A)*[^A]*[CG]",
    ),
]

# These have no short form.
REGISTER = "exists S: x in S and forall z: z in S <-> z is [CGT] and (z - 1 is 'A' or z {} in S)"
WIDE_RUN = (
    "exists s, e: s <= x <= e and s + {} <= e and forall w: s <= w <= e -> not w starts 'TAA'"
)
COUNTS = [
    ("150 of 300 back", "at least 150 [CG] within 300 before x"),
    ("a run of 100 codons", 'run without starts "TAA" around x in steps of 3 >= 100'),
    ("since, in steps of 1,000", "no 'G' before x in steps of 1000 since 'C'"),
    ("a count modulo 500", "count of 'A' before x mod 500 = 7"),
    ("an automaton that looks back", REGISTER.format("- 2")),
    ("an automaton that looks ahead", REGISTER.format("+ 2")),
    ("an automaton that looks both ways", WIDE_RUN.format(20)),
    ("the same with 500 states", WIDE_RUN.format(250)),
    ("an automaton of 65,000 states", REGISTER.format("- 16")),
]

SINCE = "x is /ERROR/ and no /rollback/ before x since /deploy/"
AWK_SINCE = "/ERROR/ && on {n++} /rollback/ {on = 0} /deploy/ {on = 1} END {print n + 0}"
AWK_GROUPED = (
    "/ERROR/ && on[$2] {n++} /rollback/ {on[$2] = 0} /deploy/ {on[$2] = 1} END {print n+0}"
)
ROW_SINCE = (
    "x.latency > 900 and no (it.action is 'rollback') before x since (it.action is 'deploy')"
)
AWK_ROWS = (
    'NR > 1 {{if ($4 > 900 && {0}) n++; if ($3 == "rollback") {0} = 0; '
    'if ($3 == "deploy") {0} = 1}} END {{print n + 0}}'
)


def make_inputs(bench: Bench) -> dict[str, Path]:
    block, copies = bench.size(4 << 20, 1 << 16), bench.size(32, 2)
    draw = random.Random(1)
    letters = "eeeeeetttttaaaaooooiiinnnssshhrrddllcumwfgypbvkjxqz"
    words = ["".join(draw.choices(letters, k=draw.randint(1, 9))) for _ in range(5000)]

    def phrase(size: int) -> str:
        return " ".join(draw.choices(words, k=size))

    def action() -> str:
        return draw.choices(["read", "write", "deploy", "rollback"], [60, 38, 1, 1])[0]

    bases = "".join(draw.choices("ACGT", k=block))
    prose = "".join(f"{phrase(draw.randint(3, 25)).capitalize()}. " for _ in range(block // 85))
    log = "".join(
        f"2024-03-01T{i // 3600 % 24:02}:{i // 60 % 60:02}:{i % 60:02} pid={draw.randrange(500)} "
        f"{draw.choices(['INFO', 'WARN', 'ERROR'], [85, 10, 5])[0]} {action()} {phrase(12)}\n"
        for i in range(block // 110)
    )
    rows = "".join(
        f"{1700000000 + i},case{draw.randrange(500)},{action()},"
        f"{draw.randrange(1000)},{phrase(6)}\n"
        for i in range(block // 64)
    )
    wrapped = "".join(f"{bases[i : i + 64]}\n" for i in range(0, block, 64))
    return {
        "bases": bench.write("bases.txt", bases, copies),
        "words": bench.write("words.txt", prose, copies),
        "log": bench.write("app.log", log, copies),
        "accents": bench.write("accents.log", log.replace(" a", " ä"), copies),
        "table": bench.write("events.csv", "time,case,action,latency,note\n" + rows * copies),
        "fasta": bench.write("genome.fa", "".join(f">chr{i}\n{wrapped}" for i in range(copies))),
    }


def command(bench: Bench, formula: str, data: Path, *options: str, threads: int = 1) -> Command:
    rule = f"rule(x) = {formula}"
    return [bench.educe, "rule", "match", "-e", rule, data, "--threads", threads, *options]


def count_bytes(bench: Bench, formula: str, data: Path, kernels: str = "") -> Timing:
    counting = command(bench, formula, data, "--unit", "byte", "--count")
    return bench.time(counting, env={"EDUCE_KERNELS": kernels} if kernels else None)


def against_hyperscan(bench: Bench, inputs: dict[str, Path]) -> None:
    ratios, without_avx512 = [], []
    for name, data, formula, pattern in DENSE:
        count, seconds = bench.output(
            [bench.driver("count_hyperscan"), pattern, inputs[data]]
        ).split()
        ours, capped = (count_bytes(bench, formula, inputs[data], cap) for cap in ("", "avx2"))
        bench.agree(name, (int(ours.output), int(capped.output)), (int(count), int(count)))
        ratios.append(bench.speedup(name, ours, "Hyperscan", float(seconds), at_least=5))
        without_avx512.append(float(seconds) / capped.seconds)
    bench.figure("dense patterns: geometric mean", geometric_mean(ratios), "x", at_least=20)
    bench.figure("the same with AVX-512 off", geometric_mean(without_avx512), "x")
    bench.figure("the least with AVX-512 off", min(without_avx512), "x", at_least=5)


def counts_and_automata(bench: Bench, bases: Path) -> None:
    size, one_base = bases.stat().st_size / 1e9, bench.write("one.txt", "A")
    for name, formula in COUNTS:
        whole, start = (count_bytes(bench, formula, data).seconds for data in (bases, one_base))
        detail = f"after {duration(start)} to start and compile"
        bench.figure(name, size / max(whole - start, 1e-6), "GB/s", detail=detail)


def against_ripgrep(bench: Bench, log: Path, accents: Path) -> None:
    for name, pattern, data in [
        ("a rare word", "pid=499 ERROR", log),
        ("an absent word", "Segfault", log),
        ("a rare word, among accents", "pid=499 ERROR", accents),
    ]:
        ours = bench.time(command(bench, f"x is /{pattern}/", data, "--count"))
        theirs = bench.time(["rg", "--threads", 1, "--count", "--include-zero", pattern, data])
        bench.agree(name, ours.output, theirs.output)
        bench.speedup(f"lines with {name}", ours, "ripgrep", theirs, at_least=1)
    ours = count_bytes(bench, 'x starts "pid=499 ERROR"', log)
    theirs = bench.time(["rg", "--count-matches", "--include-zero", "pid=499 ERROR", log])
    bench.agree("bytes", ours.output, theirs.output)
    bench.speedup("bytes that start a rare word", ours, "ripgrep", theirs, at_least=1)


def many_literals(bench: Bench, log: Path) -> None:
    draw = random.Random(2)
    words = ["".join(draw.choices(ascii_lowercase, k=draw.randint(5, 12))) for _ in range(2000)]
    listed = bench.write("literals", "\n".join(words))
    theirs = bench.time(["rg", "--count", "--include-zero", "-F", "-f", listed, log], runs=3)
    ours = bench.time(command(bench, " or ".join(f"x is /{w}/" for w in words), log, "--count"))
    bench.agree("literals", ours.output, theirs.output)
    bench.speedup("lines with one of 2,000 words", ours, "ripgrep", theirs, at_least=1)
    starts = count_bytes(bench, " or ".join(f"x starts '{w}'" for w in words), log)
    bench.figure("bytes that start one of them", log.stat().st_size / 1e9 / starts.seconds, "GB/s")


def against_mawk(bench: Bench, log: Path, table: Path) -> None:
    jobs: list[tuple[str, str, Path, list[str], list[str]]] = [
        ("since, on log lines", SINCE, log, [], [AWK_SINCE]),
        ("the same by process", SINCE, log, ["--group-by", r"/pid=(\d+)/"], [AWK_GROUPED]),
        ("since, on CSV", ROW_SINCE, table, [], ["-F,", AWK_ROWS.format("on")]),
        (
            "the same by case",
            ROW_SINCE,
            table,
            ["--group-by", "case"],
            ["-F,", AWK_ROWS.format("on[$2]")],
        ),
    ]
    for name, formula, data, options, program in jobs:
        ours = bench.time(command(bench, formula, data, "--count", *options))
        theirs = bench.time(["mawk", *program, data], runs=3)
        bench.agree(name, ours.output, theirs.output)
        bench.speedup(name, ours, "mawk", theirs, at_least=3)


def against_seqkit(bench: Bench, fasta: Path) -> None:
    motifs = [
        ("a motif in FASTA", 'x starts "TATAAT"', ["-p", "TATAAT"]),
        (
            "a degenerate motif",
            'x starts "GCC" and x + 3 is [AG] and x + 6 starts "ATG"',
            ["--degenerate", "-p", "GCCRNNATG"],
        ),
    ]
    for name, formula, options in motifs:
        ours = bench.time(command(bench, formula, fasta, "--positions"))
        locate: Command = ["seqkit", "locate", "-j", 1, "--only-positive-strand", *options, fasta]
        theirs = bench.time(locate, runs=3)
        found = [line.split("\t") for line in theirs.output.splitlines()[1:]]
        bench.agree(name, sorted(ours.output.split()), sorted(f"{f[0]}:{f[4]}" for f in found))
        bench.speedup(name, ours, "seqkit", theirs, at_least=5)


def printing(bench: Bench, inputs: dict[str, Path]) -> None:
    jobs: list[tuple[str, str, Path, list[str]]] = [
        ("positions", "x is 'A' and x + 1 is [CG]", inputs["bases"], ["--unit", "byte"]),
        ("lines", "x is / read /", inputs["log"], []),
    ]
    for name, formula, data, options in jobs:
        form = ["--positions"] if name == "positions" else []
        listing = command(bench, formula, data, *options, *form)
        output = bench.write("output", bench.output(listing))
        counted = bench.time(command(bench, formula, data, *options, "--count"))
        least = (
            counted.seconds
            + bench.time(["dd", f"if={output}", "bs=128k"], keep_output=False).seconds
        )
        ours = bench.time(listing, keep_output=False).seconds
        bench.figure(f"printing {name}, over counting and copying", ours / least, "x", at_most=1.5)


def start(bench: Bench) -> None:
    tiny = bench.write("tiny.log", "deploy\nERROR\nrollback\nERROR\n")
    seconds = bench.time(command(bench, SINCE, tiny, threads=0), runs=20).seconds
    bench.figure("a tiny job, from start to exit", 1000 * seconds, "ms", at_most=5)


def run(bench: Bench) -> None:
    bench.need("rg", "mawk", "seqkit")
    inputs = make_inputs(bench)
    against_ripgrep(bench, inputs["log"], inputs["accents"])
    many_literals(bench, inputs["log"])
    against_mawk(bench, inputs["log"], inputs["table"])
    against_seqkit(bench, inputs["fasta"])
    counts_and_automata(bench, inputs["bases"])
    printing(bench, inputs)
    start(bench)
    against_hyperscan(bench, inputs)
