"""Learning a rule from real files

Each task learns on the first half of a file that Debian ships and is scored on the second, with
default options, as a mean over two draws. Labels are half yeses. A dialogue starts from four
labels, and nine times answers the first four positions of `ask`. Extraction gets 15 examples.
Habits are learned from packages in dpkg.log, and a broken package has lost a step or has two
swapped.
"""

from __future__ import annotations

import json
import random
import subprocess
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from harness import Bench, Skip
from suites._learn_data import service_log
from suites._learn_debian import DPKG_FIELDS, DPKG_LOG, EXTRACTIONS, LABELLED, Marked

WAYS = {"20 labels": (20, 0), "100 labels": (100, 0), "40 labels, 36 of them asked for": (4, 9)}


def write_halves(bench: Bench, suffix: str, lines: list[str]) -> tuple[Path, Path]:
    texts = [
        "".join(f"{line}\n" for line in half)
        for half in (lines[: len(lines) // 2], lines[len(lines) // 2 :])
    ]
    return bench.write(f"known{suffix}", texts[0]), bench.write(f"new{suffix}", texts[1])


def learn(bench: Bench, *words: str | Path) -> list[int]:
    """Saves a.rule, and returns the positions to ask about."""
    command: list[str | Path] = [
        bench.educe,
        "rule",
        "learn",
        *words,
        "-o",
        "a.rule",
        "--json",
        "--no-validation",
    ]
    return list(json.loads(bench.output(command))["ask"])


def match(bench: Bench, data: Path, form: str) -> list[str]:
    return bench.output([bench.educe, "rule", "match", "a.rule", data, form]).splitlines()


def from_labels(bench: Bench, task: Marked, count: int, rounds: int, draw: int) -> float:
    known, new = write_halves(bench, task.suffix, [line for line, _ in task.lines])
    half, rng = len(task.lines) // 2, random.Random(draw)
    pools = [[n + 1 for n in range(half) if task.lines[n][1] == yes] for yes in (True, False)]
    labelled = {n for pool in pools for n in rng.sample(pool, min(len(pool), count // 2))}
    for _ in range(rounds + 1):
        marks = "".join(f"{n}\t{int(task.lines[n - 1][1])}\n" for n in labelled)
        labelled.update(learn(bench, known, bench.write("labels.tsv", marks), *task.options)[:4])
    picked = set(map(int, match(bench, new, "--positions")))
    wanted = {n for n, (_, yes) in enumerate(task.lines[half:], 1) if yes}
    return 2 * len(picked & wanted) / max(len(picked) + len(wanted), 1)


def from_examples(bench: Bench, pairs: list[tuple[str, str]], draw: int) -> float:
    known, new = write_halves(bench, ".txt", [line for line, _ in pairs])
    half = len(pairs) // 2
    chosen = random.Random(draw).sample(range(half), min(half, 15))
    examples = bench.write("examples.tsv", "".join(f"{n + 1}\t{pairs[n][1]}\n" for n in chosen))
    learn(bench, known, "--examples", examples)
    found = set(match(bench, new, "--extract"))
    return mean(f"{n}\t{wanted}" in found for n, (_, wanted) in enumerate(pairs[half:], 1))


def from_normal(bench: Bench) -> None:
    by_package = defaultdict(list)
    for line in DPKG_LOG.read_text().splitlines():
        if ":" in (name := line.split()[4 if " status " in line else 3]):
            by_package[name].append(line + "\n")
    cases, rng = list(by_package.values()), random.Random(0)
    rng.shuffle(cases)
    known, new, broken = cases[::2], cases[1::2], []
    for case in (case for case in new if len(case) > 1):
        at = rng.randrange(len(case) - 1)
        broken.append(case[:at] + [case[at + 1]] + [case[at]] * rng.randrange(2) + case[at + 2 :])
    data = bench.write("known.log", "".join(map("".join, known)))
    learn(bench, data, "--normal", "--fields", DPKG_FIELDS, "--group-by", "package")
    shares = []
    for part in new, broken:
        lines = match(bench, bench.write("new.log", "".join(map("".join, part))), "--print=package")
        shares.append(len(set(lines)) / len(part))
    detail = f"false alarms {shares[0]:.3f}, found {shares[1]:.3f}"
    bench.figure("Normal data only: accuracy", (1 - shares[0] + shares[1]) / 2, detail=detail)


def dialogue(bench: Bench) -> None:
    rng = random.Random(1)
    block = service_log(rng, bench.size(400_000, 2000))
    log = bench.write("large.log", block, bench.size(10**8, 10**5) // len(block) + 1)
    command = [
        str(bench.educe),
        "rule",
        "learn",
        str(log),
        "answers.tsv",
        "-i",
        "--search",
        "ERROR",
    ]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    waits, start = [], time.perf_counter()
    with subprocess.Popen(command, cwd=bench.scratch, bufsize=0, **pipes) as process:  # type: ignore[call-overload]
        for _ in range(bench.size(30, 3)):
            screen = b""
            while b"[q]uit" not in screen and (piece := process.stderr.read(4096)):
                screen += piece
            waits.append(time.perf_counter() - start)
            start = time.perf_counter()
            process.stdin.write(
                b"y\n" if b"ERROR" in screen.split(b"\n> ")[1].split(b"\n")[0] else b"n\n"
            )
        process.kill()
    bench.figure("The first question on a 100 MB log", waits[0], "s")
    bench.figure("Each further one, at most", max(waits[1:]), "s", at_most=1)
    log.unlink()


def report(
    bench: Bench, name: str, scores: dict[str, float], at_least: float | None = None
) -> None:
    detail = ", ".join(f"{task} {score:.2f}" for task, score in scores.items())
    bench.figure(name, mean(scores.values()), detail=detail, at_least=at_least)


def run(bench: Bench) -> None:
    dialogue(bench)
    if not DPKG_LOG.exists() or DPKG_LOG.stat().st_size < 100_000:
        raise Skip("the tasks need a Debian system with a long dpkg.log")
    draws = range(bench.size(2, 1))
    tasks = {name: make() for name, make in list(LABELLED.items())[: bench.size(len(LABELLED), 1)]}
    for way, (count, rounds) in list(WAYS.items())[: bench.size(len(WAYS), 1)]:
        scores = {
            name: mean(from_labels(bench, task, count, rounds, draw) for draw in draws)
            for name, task in tasks.items()
        }
        report(bench, f"{way}: mean F1", scores)
    examples = {name: pairs for name, make in EXTRACTIONS.items() if len(pairs := make()) > 30}
    scores = {
        name: mean(from_examples(bench, pairs, d) for d in draws)
        for name, pairs in examples.items()
    }
    report(bench, "15 examples: lines exactly right", scores)
    from_normal(bench)
