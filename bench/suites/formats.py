"""Learning from real files: formats that `auto` was tuned on

Each format has up to 250 files of at most 40 KB from Debian's packages, three fifths as samples and
the rest as tests, and its real parser as an oracle server (see `bench/auto/formats/tuning`). Recall
is the share of the tests that the grammar accepts; the estimate beside it is the learner's own.
Precision is the share of 500 generated strings that the parser accepts. Strictness is the share of
near misses (a test after one edit that makes it invalid) that the grammar rejects. The seconds are
those outside the oracle, and the only option is `--max-seconds 300`.
"""

from __future__ import annotations

from harness import Bench
from suites._formats import run_half


def run(bench: Bench) -> None:
    run_half(bench, "tuning", at_least=0.97)
