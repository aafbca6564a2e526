"""Motifs and keys

Whole `rule match` commands on one thread. Motifs are located on both strands of 16 MB of seeded
random bases, with a BED row for each hit, and the hits are compared with those of `seqkit locate`.
The memory of a key is the difference in peak memory between a million rows that all have different
keys and as many that share one.
"""

from __future__ import annotations

import random
from pathlib import Path

from harness import Bench, Command

KEYED = [
    ("a count in a window", "at least 5 (true) with same ip within 1h at or before x"),
    ("a since", "no (it.step is 'out') with same ip before x since (it.step is 'in')"),
    ("another user", "ever (it.user != x.user) with same ip before x"),
    ("distinct values", "at least 2 distinct user of (true) with same ip within 1h before x"),
]


def match(bench: Bench, formula: str, data: Path, *options: str) -> Command:
    rule = f"rule(x) = {formula}"
    return [bench.educe, "rule", "match", "-e", rule, data, "--threads", 1, *options]


def against_seqkit(bench: Bench) -> None:
    draw, length = random.Random(1), bench.size(4 << 20, 1 << 15)
    records = []
    for number in range(4):
        bases = "".join(draw.choices("ACGT", k=length))
        records += [f">chr{number}", *(bases[i : i + 64] for i in range(0, length, 64))]
    fasta = bench.write("genome.fa", "\n".join(records) + "\n")
    for motif in "TTGACAGC", "TTGACAGCTAGC", "TTGACAGCTAGCTCAGTCCT":
        formula = f'x starts like "{motif}" with at most 2 mismatches'
        ours = bench.time(match(bench, formula, fasta, "--both-strands", "--each-hit", "--bed"))
        locate: Command = ["seqkit", "locate", "-j", 1, "-m", 2, "--bed", "-p", motif, fasta]
        theirs = bench.time(locate, runs=1)
        name = f"{len(motif)} bases with two mismatches"
        expected = theirs.output.replace(f"\t{motif}\t", "\t.\t")
        bench.agree(name, sorted(ours.output.splitlines()), sorted(expected.splitlines()))
        bench.speedup(name, ours, "seqkit", theirs, at_least=10)


def memory_of_keys(bench: Bench) -> None:
    count = bench.size(1_000_000, 20_000)

    def table(name: str, keys: int) -> Path:
        rows = (
            f"{1700000000 + i // 1000},2001:db8:85a3::8a2e:{i % keys:x},u{i % 7},"
            f"{'in' if i % 2 else 'out'}\n"
            for i in range(count)
        )
        return bench.write(name, "time,ip,user,step\n" + "".join(rows))

    tables = table("many.csv", count), table("one.csv", 1)
    for name, formula in KEYED:
        either = f"({formula}) <-> x.step is 'in'"  # so that there is a match
        many, one = (bench.peak_megabytes(match(bench, either, each, "-c")) for each in tables)
        bench.figure(f"a key, for {name}", (many - one) * 1e6 / count, "bytes", at_most=100)


def run(bench: Bench) -> None:
    bench.need("seqkit")
    against_seqkit(bench)
    memory_of_keys(bench)
