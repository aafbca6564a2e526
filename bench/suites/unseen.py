"""Learning from real files: formats that were kept aside

The same method on the formats of `bench/auto/formats/aside`, which had no part in tuning. Whoever
changes the learner with one of them in view moves it to the other half, and adds a new one here.
"""

from __future__ import annotations

from harness import Bench
from suites._formats import run_half


def run(bench: Bench) -> None:
    run_half(bench, "aside", at_least=0.93)
