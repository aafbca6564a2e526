"""Runs educe beside its peers, checks that the answers agree and prints the ratios."""

from __future__ import annotations

import argparse
import importlib
import inspect
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Bench, Failure, Skip

SUITES = sorted(path.stem for path in (ROOT / "bench" / "suites").glob("[!_]*.py"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(SUITES))
    parser.add_argument("--data", type=Path, metavar="FOLDER", help="public data sets to score on")
    parser.add_argument(
        "--build", type=Path, default=ROOT / "build" / "bench", help="use this build"
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--write", action="store_true", help="rewrite docs/benchmarks.md")
    mode.add_argument("--quick", action="store_true", help="only check that the suites work")
    arguments = parser.parse_args()
    for unknown in set(arguments.suites) - set(SUITES):
        parser.error(f"no suite is named {unknown}; choose from {', '.join(SUITES)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    data = arguments.data and arguments.data.resolve()
    finished, failed = [], []
    for name in arguments.suites or SUITES:
        suite = importlib.import_module(f"suites.{name}")
        title, _, method = (inspect.getdoc(suite) or name).partition("\n\n")
        print(f"{name}: {title}", flush=True)
        with tempfile.TemporaryDirectory(prefix="educe-bench-") as scratch:
            bench = Bench(arguments.build.resolve(), Path(scratch), data, arguments.quick)
            try:
                suite.run(bench)
            except Skip as reason:
                print(f"  skipped: {reason}")
            except Failure as reason:
                print(f"  FAILED: {reason}")
                failed.append(name)
                continue
        if bench.figures:
            finished.append((name, title.rstrip("."), method, bench))
    if arguments.write:
        from publish import Outcome, publish  # only this needs matplotlib

        publish([Outcome(*each) for each in finished], SUITES)
    figures = [figure for *_, bench in finished for figure in bench.figures if figure.target()]
    if not arguments.quick:
        print(f"{sum(figure.met for figure in figures)} of {len(figures)} targets met")
    if failed:
        print(f"failed: {', '.join(failed)}")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
