"""Runs one half of the formats of bench/auto/formats."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from auto.scoring import Scorer
from harness import ROOT, Bench, Skip

PACKAGES = ROOT / "build" / "packages"


def unpack(package: str) -> Path:
    """The folder with the files of a Debian package, which is fetched but not installed."""
    folder = PACKAGES / package
    if not folder.exists():
        PACKAGES.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=PACKAGES) as scratch:
            fetch = ["apt-get", "download", package]
            if subprocess.run(fetch, cwd=scratch, capture_output=True).returncode:
                raise Skip(f"apt-get cannot download {package}")
            subprocess.run(["dpkg", "-x", *Path(scratch).glob("*.deb"), folder], check=True)
    return folder


def run_half(bench: Bench, half: str, at_least: float) -> None:
    """In the environment, FORMATS may name some of them, and KEEP a folder for the grammars."""
    folder = ROOT / "bench" / "auto" / "formats" / half
    formats = json.loads((folder / "formats.json").read_text())
    names = [name for name in formats if name in os.environ.get("FORMATS", name).split()]
    scorer = Scorer(bench.educe, bench.scratch, bench.size(500, 20))
    bench.need("apt-get")
    f1, unaided = [], []
    for name in names[-1:] if bench.quick else names:
        server = formats[name]["server"].replace("{}", shlex.quote(str(folder)))
        bench.need(server.split()[0])
        roots = map(unpack, formats[name]["packages"].split())
        paths = [path for root in roots for path in root.rglob(formats[name]["files"])]
        budget = ["--max-queries=500"] if bench.quick else ["--max-seconds=300"]
        score = scorer.score_files(paths, server, f"--oracle-server={server}", *budget)
        bench.figure(f"F1, {name}", score.f1, detail=str(score))
        f1.append(score.f1)
        if "KEEP" in os.environ:
            shutil.copy(
                bench.scratch / "learned.grammar", Path(os.environ["KEEP"], f"{name}.grammar")
            )
        unaided.append(scorer.score_files(paths, server))
    if f1:
        bench.figure("Mean F1", statistics.mean(f1), at_least=at_least)
        bench.figure("Mean recall without an oracle", statistics.mean(s.recall for s in unaided))
        bench.figure("Mean precision without one", statistics.mean(s.precision for s in unaided))
