"""Learning a rule

Each task hides a short rule in 100 labels, half of them yes, on a generated log, table, text or
genome. The labels come from the first half of the file (from a random half if the rule has a
parameter), and the score is the F1 of the learned rule on the other half.
Flipped labels have a tenth wrong. Clustered ones come from three of 15 stretches. A rule
counts as found if it reaches F1 0.99. With --data, the suite also learns the temporal-logic
instances in its folder `traces`. All of these were in view while the search was tuned.
"""

from __future__ import annotations

import json
import random
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import Bench, Failure
from suites._learn_data import WORLDS, service_log
from suites._learn_tasks import BASIC, FURTHER

STYLES = ("clean", "flipped", "clustered")
LABELS = 100


@dataclass(frozen=True)
class Task:
    file: Path
    options: tuple[str, ...]
    formula: str
    positions: list[str]
    """Those that may be labelled and are scored, in file order."""
    yeses: set[str]
    has_parameter: bool


@dataclass(frozen=True)
class Outcome:
    f1: float
    seconds: float
    rule: str


def picked(bench: Bench, rule: str, file: Path, options: tuple[str, ...]) -> list[str]:
    return bench.output(
        [bench.educe, "rule", "match", "-e", rule, file, "--positions", *options]
    ).split()


def tasks(bench: Bench, formulas: dict[str, list[str]]) -> Iterator[Task]:
    for name, world in list(WORLDS.items())[: bench.size(len(WORLDS), 2)]:
        file, options = bench.write(world.file, world.make(random.Random(name))), world.options
        everything = picked(bench, "rule(x) = true", file, options)
        for formula in formulas[name][: bench.size(len(formulas[name]), 1)]:
            has_parameter = formula.endswith(" y")
            head = f"rule(x; y = {len(everything) * 2 // 5})" if has_parameter else "rule(x)"
            yeses = set(picked(bench, f"{head} = {formula}", file, options))
            positions = everything
            if formula.startswith("x = first"):
                positions = picked(bench, "rule(x) = x = first", file, options)
            yield Task(file, options, formula, positions, yeses, has_parameter)


def draw(task: Task, style: str, seed: int) -> tuple[dict[str, bool], set[str]]:
    """The labels, and the positions to score."""
    rng, half = random.Random(seed), len(task.positions) // 2
    known = task.positions[:half]
    if task.has_parameter:
        known = [task.positions[i] for i in sorted(random.Random(0).sample(range(2 * half), half))]
    width = len(known) // 15
    for _ in range(1000):
        seen = known
        if style == "clustered":
            seen = [p for k in rng.sample(range(15), 3) for p in known[k * width : (k + 1) * width]]
        pools = [[p for p in seen if (p in task.yeses) == answer] for answer in (True, False)]
        if min(map(len, pools)) >= 10:
            break
    chosen = [p for pool in pools for p in rng.sample(pool, min(len(pool), LABELS // 2))]
    wrong = rng.sample(chosen, len(chosen) // 10 if style == "flipped" else 0)
    return {p: (p in task.yeses) != (p in wrong) for p in chosen}, set(task.positions) - set(known)


def attempt(bench: Bench, task: Task, style: str, seed: int, *options: str) -> Outcome:
    labels, scored = draw(task, style, seed)
    file = bench.write("labels.tsv", "".join(f"{p}\t{int(yes)}\n" for p, yes in labels.items()))
    run = bench.time(
        [bench.educe, "rule", "learn", task.file, file, "--json", *task.options, *options], runs=1
    )
    rule = json.loads(run.output)["rule"]
    found, wanted = scored & set(picked(bench, rule, task.file, task.options)), scored & task.yeses
    return Outcome(2 * len(found & wanted) / (len(found) + len(wanted)), run.seconds, rule)


def score(bench: Bench, name: str, outcomes: list[Outcome], at_least: float | None = None) -> None:
    found = sum(outcome.f1 >= 0.99 for outcome in outcomes)
    bench.figure(
        f"{name}: mean F1",
        statistics.mean(outcome.f1 for outcome in outcomes),
        detail=f"found in {found} of {len(outcomes)} runs",
        at_least=at_least,
    )


def further(bench: Bench) -> None:
    every_task = list(tasks(bench, FURTHER))
    clean = [attempt(bench, task, "clean", 0) for task in every_task]
    score(bench, "Further tasks, clean labels", clean, at_least=0.95)
    seconds = [outcome.seconds for outcome in clean]
    bench.figure("Median time, with cross-validation", statistics.median(seconds), "s")
    bench.figure("Longest time, with cross-validation", max(seconds), "s", at_most=5)
    for style in () if bench.quick else STYLES[1:]:
        outcomes = [attempt(bench, task, style, 0, "--no-validation") for task in every_task]
        score(bench, f"Further tasks, {style} labels", outcomes)


def basic(bench: Bench) -> None:
    outcomes = [attempt(bench, t, "clean", 0, "--no-validation") for t in tasks(bench, BASIC)]
    score(bench, "Basic tasks, clean labels", outcomes)


def large_log(bench: Bench) -> None:
    """The events that matter are tens of thousands of lines apart."""
    rng = random.Random(1)
    blocks = [service_log(rng, 5000).encode() for _ in range(bench.size(20, 2))]
    events = [b"2024-03-01 INFO maintenance begins\n", b"2024-03-01 INFO service resumes\n"]
    file = bench.scratch / "large.log"
    with file.open("wb") as out:
        while out.tell() < bench.size(10**9, 10**6):
            out.write(rng.choice(blocks))
            if rng.random() < 0.3:
                out.write(rng.choice(events))
    truth = "x is /ERROR/ and no /resumes/ before x since /maintenance/"
    lines = int(
        bench.output([bench.educe, "rule", "match", "--count", file, "-e", "rule(x) = true"])
    )
    yeses = picked(bench, f"rule(x) = {truth}", file, ())
    labels = dict.fromkeys((str(rng.randint(1, lines)) for _ in range(LABELS // 2)), 0)
    labels |= dict.fromkeys(rng.sample(yeses, min(len(yeses), LABELS // 2)), 1)
    labels |= dict.fromkeys(labels.keys() & set(yeses), 1)
    marks = bench.write("labels.tsv", "".join(f"{p}\t{yes}\n" for p, yes in labels.items()))
    run = bench.time([bench.educe, "rule", "learn", file, marks, "--json"], runs=1)
    found = set(picked(bench, json.loads(run.output)["rule"], file, ()))
    f1 = 2 * len(found.intersection(yeses)) / max(len(found) + len(yeses), 1)
    bench.figure("100 labels in a 1 GB log", run.seconds, "s", detail=f"F1 {f1:.3f}", at_most=30)
    file.unlink()


def traces(bench: Bench, files: list[Path]) -> None:
    seconds, longest = 0.0, 0
    for file in files:
        run = bench.time([bench.educe, "rule", "learn", file, "--json"], runs=1)
        learned = json.loads(run.output)
        if learned["errors"]:
            raise Failure(f"{file.name}: the rule does not separate the traces")
        seconds, longest = seconds + run.seconds, max(longest, len(learned["rule"]))
    largest = max(files, key=lambda file: file.stat().st_size)
    peak = bench.peak_megabytes([bench.educe, "rule", "learn", largest])
    bench.figure(f"Separating all {len(files)} trace instances", seconds, "s", at_most=10)
    bench.figure("Longest rule for them", longest, "characters", at_most=500)
    bench.figure("Memory for the largest", peak, "MB", at_most=500)


def run(bench: Bench) -> None:
    further(bench)
    large_log(bench)
    if not bench.quick:
        basic(bench)
    if bench.data and (files := sorted(bench.data.glob("traces/*.trace"))):
        traces(bench, files)
