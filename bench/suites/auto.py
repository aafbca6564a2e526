"""Learning small languages with `auto`

The fifty grammars of `bench/auto/languages` serve as teachers. All were in view while the learner
was tuned. Each gives 25 samples that use all its rules, and is learned with default options. Recall
is the share of 500 unseen valid inputs that the grammar accepts. Precision is the share of its
distinct generated strings that are valid, samples left out. Queries are all that reach the oracle.
"""

from __future__ import annotations

import statistics

from auto.scoring import LANGUAGES, Scorer
from harness import Bench

GOOD_F1 = 0.98
MOST_QUERIES = 20_000


def run(bench: Bench) -> None:
    scorer = Scorer(bench.educe, bench.scratch, bench.size(500, 20))
    teachers = sorted(LANGUAGES.glob("*.grammar"))[: bench.size(100, 1)]
    scores = {teacher.stem: scorer.score_teacher(teacher) for teacher in teachers}
    short = {name: s for name, s in scores.items() if s.f1 < GOOD_F1 or s.queries > MOST_QUERIES}
    bench.figure(
        f"Languages at F1 {GOOD_F1} within {MOST_QUERIES:,} queries",
        len(scores) - len(short),
        detail="; ".join(
            f"{name}: F1 {s.f1:.2f}, {s.queries:,} queries" for name, s in short.items()
        ),
        at_least=48,
    )
    bench.figure("Mean F1", statistics.mean(score.f1 for score in scores.values()))
    bench.figure("Mean strictness", statistics.mean(score.strictness for score in scores.values()))
    bench.figure("Median of queries", statistics.median(score.queries for score in scores.values()))
