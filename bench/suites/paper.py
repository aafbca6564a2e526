"""Distributional learning

Every learner runs as a whole command, on one thread, with a grammar as its teacher. A language
counts as learned if `grammar compare` finds no difference from the teacher. Queries are the
learner's own, without the start-up probes and the equivalence checks. The languages, samples and
bounds are in `bench/paper/table.toml`. The automata, the corpus and the cross-serial sentences are
generated from fixed seeds.
"""

from __future__ import annotations

import json
import random
import statistics
from dataclasses import dataclass
from typing import Any

import tomllib
from harness import ROOT, Bench, Command

TABLE = tomllib.loads((ROOT / "bench/paper/table.toml").read_text())
CONTEXT_FREE = ("regular", "cfg", "cfg:binary", "kl:1,1")

CROSS_SERIAL = (ROOT / "examples/learning/cross-serial.grammar").read_text()
FIVE_COUNTS = """S(u v w) <- A(u, v, w)
A("a" u "b", "c" v "d", "e" w) <- A(u, v, w)
A("ab", "cd", "e")"""


@dataclass(frozen=True)
class Outcome:
    seconds: float
    report: dict[str, Any]
    exact: bool


def learn(bench: Bench, teacher: str, samples: list[str], formalism: str, learner: str) -> Outcome:
    bench.write("teacher", teacher + "\n")
    bench.write("samples", "".join(f"{sample}\n" for sample in samples))
    command: Command = [
        *(bench.educe, "grammar", "learn", "--lines", "samples", "--teacher", "teacher"),
        *("--formalism", formalism, "--learner", *learner.split()),
        *("-o", "learned", "--json", "--threads", 1),
    ]
    timing = bench.time(command, runs=3, patience=0.5, status=(0, 2))
    compare: Command = [bench.educe, "grammar", "compare", "teacher", "learned"]
    same = bench.time([*compare, "--max-length", 30], runs=1, keep_output=False).status == 0
    return Outcome(timing.seconds, json.loads(timing.output), same and timing.status == 0)


def run_table(bench: Bench) -> None:
    outcomes: dict[str, Outcome] = {}
    times: dict[bool, dict[str, float]] = {True: {}, False: {}}
    shares = []
    for row in TABLE["rows"][: bench.size(len(TABLE["rows"]), 3)]:
        for learner, bound in row.get("queries", {}).items():
            teacher = TABLE["languages"][row["language"]]
            outcome = learn(bench, teacher, row["samples"].split(), row["formalism"], learner)
            name = f"{row['language']}, {row['formalism']}, {learner}"
            outcomes[name] = outcome
            times[row["formalism"] in CONTEXT_FREE][name] = outcome.seconds * 1000
            if bound:
                shares.append(outcome.report["queries"] / bound)
    wrong = [name for name, outcome in outcomes.items() if not outcome.exact]
    bench.figure(
        "Runs of the table that are exact",
        len(outcomes) - len(wrong),
        detail="; ".join(wrong),
        at_least=len(outcomes),
    )
    rules = max(outcome.report["rules"] for outcome in outcomes.values())
    bench.figure("Rules of the largest grammar", rules, at_most=10)
    detail = f"median {statistics.median(shares):.0%}"
    bench.figure(
        "Most queries, of a run's bound", 100 * max(shares), "%", detail=detail, at_most=100
    )
    for kind, limit, runs in ("context-free", 100, times[True]), ("richer", 1000, times[False]):
        if runs:
            slowest = max(runs, key=runs.__getitem__)
            detail = f"{slowest}; median {statistics.median(runs.values()):.1f} ms"
            name = f"Slowest of {len(runs)} {kind} runs"
            bench.figure(name, runs[slowest], "ms", detail=detail, at_most=limit)


def random_automaton(states: int, letters: int) -> str:
    """A random tree of transitions reaches every state, and the others lead anywhere."""
    draw = random.Random(states * letters)
    targets: dict[tuple[int, int], int] = {}
    free = [(0, letter) for letter in range(letters)]
    for state in range(1, states):
        targets[free.pop(draw.randrange(len(free)))] = state
        free += [(state, letter) for letter in range(letters)]
    targets |= {transition: draw.randrange(states) for transition in free}
    lines = []
    for state in range(states):
        steps = [f'"{chr(97 + letter)}" Q{targets[state, letter]}' for letter in range(letters)]
        lines.append(f"Q{state} = " + " | ".join(steps + ['""'] * draw.randrange(2)))
    return "\n".join(lines)


def run_automata(bench: Bench) -> None:
    cases = [
        ("context-deterministic", 100, 2, 1000),
        ("context-deterministic", 100, 10, 7000),
        ("context-deterministic", 1000, 2, 12000),
        ("congruential", 25, 2, None),
        ("auto", 25, 2, None),
    ]
    for learner, states, letters, bound in cases[: bench.size(len(cases), 1)]:
        outcome = learn(bench, random_automaton(states, letters), [], "regular", learner)
        name = f"Random automaton, {states:,} states, {letters} letters, {learner}"
        detail = f"{outcome.seconds:.2f} s, {'exact' if outcome.exact else 'NOT EXACT'}"
        bench.figure(name, outcome.report["queries"], "queries", detail=detail, at_most=bound)
        if states == 1000:
            bench.figure(f"{name}: time", outcome.seconds, "s", at_most=2)


def run_hard_case(
    bench: Bench,
    name: str,
    teacher: str,
    samples: list[str],
    learner: str,
    limit: float | None,
    formalism: str = "mcfg:2",
) -> bool:
    outcome = learn(bench, teacher, samples, formalism, learner)
    detail = f"{outcome.report['queries']:,} queries, {outcome.report['rules']} rules"
    detail += "" if outcome.exact else ", NOT EXACT"
    bench.figure(f"{name}, {learner}", outcome.seconds, "s", detail=detail, at_most=limit)
    return outcome.exact


def run_beyond_context_free(bench: Bench) -> None:
    languages = TABLE["languages"]
    exact = []
    counted = ["".join(letter * n for letter in "abcd") for n in (1, 2, 3, 4)]
    for learner in ("primal", "dual", "congruential"):
        name = "a^n b^n c^n d^n up to 16 letters"
        exact.append(run_hard_case(bench, name, languages["anbncndn"], counted, learner, 5))
    name = "a^n b^n c^n d^n, longest first"
    exact.append(run_hard_case(bench, name, languages["anbncndn"], counted[::-1], "primal", 5))
    exact.append(run_hard_case(bench, "a^n b^n c^n", languages["anbncn"], [], "congruential", 5))

    bench.write("triples", "a" * 100 + "b" * 100 + "c" * 100)
    timing = bench.time([bench.educe, "grammar", "check", "learned", "triples"], status=(0,))
    name = "Checking 300 letters by the learned a^n b^n c^n"
    bench.figure(name, timing.seconds * 1000, "ms", at_most=100)

    bench.write("teacher", CROSS_SERIAL)
    generate: Command = [bench.educe, "grammar", "generate", "teacher", "--max-length", 11]
    sentences = bench.output([*generate, "-n", 90, "--seed", 1]).splitlines()
    for learner in ("primal", "congruential"):
        name = "Cross-serial, 30 words, 90 sentences"
        exact.append(run_hard_case(bench, name, CROSS_SERIAL, sentences, learner, None))

    counted = ["".join(letter * n for letter in "abcde") for n in (1, 2, 3)]
    name = "a^n b^n c^n d^n e^n up to 15 letters as mcfg:3"
    exact.append(run_hard_case(bench, name, FIVE_COUNTS, counted, "primal", 60, "mcfg:3"))
    bench.figure("Runs beyond context-free that are exact", sum(exact), at_least=len(exact))


def english(count: int, seed: int) -> list[str]:
    """Sentences of up to 20 words, from about 700 whose frequencies follow Zipf's law."""
    draw = random.Random(seed)

    def word(kind: str, size: int) -> str:
        return f"{kind}{int((size + 1) ** draw.random())}"

    def noun_phrase() -> list[str]:
        if draw.random() < 0.2:
            return [word("name", 50)]
        words = [word("the", 5)]
        while draw.random() < 0.35:
            words.append(word("big", 100))
        words.append(word("dog", 300))
        return (
            [*words, "which", word("sees", 200), *noun_phrase()] if draw.random() < 0.3 else words
        )

    def sentence() -> list[str]:
        if draw.random() < 0.15:
            return ["if", *sentence(), "then", *sentence()]
        if draw.random() < 0.3:
            return [*noun_phrase(), word("says", 20), "that", *sentence()]
        return [*noun_phrase(), word("sees", 200), *noun_phrase()]

    sentences: list[str] = []
    while len(sentences) < count:
        if len(words := sentence()) <= 20:
            sentences.append(" ".join(words))
    return sentences


def run_large_corpus(bench: Bench) -> None:
    size = bench.size(100_000, 4_000)
    corpus = english(size, 1)
    command: Command = [
        *(bench.educe, "grammar", "learn", "--lines", "corpus", "--unit", "word"),
        *("--learner", "substitutable-merged", "-o", "learned", "--json", "--threads", 1),
    ]
    points: list[tuple[float, float]] = []
    for count in (size // 4, size // 2, size):
        bench.write("corpus", "\n".join(corpus[:count]) + "\n")
        timing = bench.time(command, runs=2, status=(0,))
        points.append((count, timing.seconds))
    name = f"substitutable-merged on {size:,} sentences"
    rules = json.loads(timing.output)["rules"]
    bench.figure(name, timing.seconds, "s", detail=f"{rules} rules", at_most=5)
    bench.figure(f"{name}: memory", bench.peak_megabytes(command), "MB", at_most=1000)
    bench.figure("Time for four times the sentences", points[2][1] / points[0][1], "x", at_most=5)
    bench.series("substitutable-merged", "sentences", "seconds", {"educe": points})

    bench.write("unseen", "\n".join(english(2000, 2)) + "\n")
    verdicts = bench.output([bench.educe, "grammar", "check", "learned", "--lines", "unseen"])
    accepted = sum(line.startswith("accept") for line in verdicts.splitlines())
    bench.figure("Unseen sentences that it accepts", accepted / 20, "%")


def run(bench: Bench) -> None:
    run_table(bench)
    run_automata(bench)
    if not bench.quick:
        run_beyond_context_free(bench)
    run_large_corpus(bench)
