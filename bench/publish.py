"""Writes the figures of a run as docs/benchmarks.md, with its plots."""

from __future__ import annotations

import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

import matplotlib
from harness import ROOT, Bench, Figure, Series
from matplotlib.figure import Figure as Picture

PAGE = ROOT / "docs" / "benchmarks.md"
PLOTS = ROOT / "docs" / "plots"

# Text stays text, and the same figures give the same file.
matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "educe", "font.size": 9})


@dataclass(frozen=True)
class Outcome:
    name: str
    title: str
    method: str
    bench: Bench


def hardware() -> str:
    details = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", details)
    vectors = [
        shown for flag, shown in [("avx512f", "AVX-512"), ("avx2", "AVX2")] if flag in details
    ]
    cores = f"{len(os.sched_getaffinity(0))} cores"
    return ", ".join([model[1] if model else platform.machine(), cores, *vectors[:1], "Linux"])


def save(picture: Picture, name: str, title: str) -> str:
    picture.savefig(PLOTS / f"{name}.svg", bbox_inches="tight", metadata={"Date": None})
    return f"![{title}](plots/{name}.svg)"


def draw_series(series: Series) -> Picture:
    picture = Picture(figsize=(6.4, 3.4))
    axes = picture.subplots()
    for name, points in series.lines.items():
        axes.loglog(*zip(*points), marker="o", label=name)
    heights = [y for points in series.lines.values() for _, y in points]
    axes.set(title=series.title, xlabel=series.x_label, ylabel=series.y_label)
    axes.set_ylim(min(heights) / 4, max(heights) * 4)  # so that a flat line looks flat
    axes.grid(alpha=0.3)
    axes.legend()
    return picture


def draw_speedups(figures: list[Figure]) -> Picture:
    picture = Picture(figsize=(5, 0.5 + 0.24 * len(figures)))
    axes = picture.subplots()
    rows = range(len(figures))
    gains = [figure.value - 1 for figure in figures]
    axes.barh(rows, gains, left=1, log=True, color="#3b6ea5")
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.xaxis.set_minor_formatter("")
    for row, figure in enumerate(figures):
        axes.text(max(figure.value, 1), row, f" {figure.shown()} {figure.peer}", va="center")
    axes.set_yticks(rows, [figure.name.replace("$", r"\$") for figure in figures])
    axes.set_xlim(left=min(1, *(figure.value for figure in figures)) * 0.9)
    axes.set_xlabel("times faster than the peer")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.spines[["top", "right"]].set_visible(False)
    axes.invert_yaxis()
    return picture


def table_row(figure: Figure) -> str:
    target = figure.target() + ("" if figure.met else ", **missed**")
    cells = [figure.name, figure.shown(), target, figure.detail]
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def section(outcome: Outcome) -> str:
    for old in PLOTS.glob(f"{outcome.name}-*.svg"):
        old.unlink()
    figures = outcome.bench.figures
    parts = [
        f"## {outcome.title}",
        outcome.method,
        f"Measured by `bench/run {outcome.name}` on {hardware()}.",
        "\n".join(["| | Figure | Target | |", "|---|--:|--:|---|", *map(table_row, figures)]),
    ]
    speedups = [figure for figure in figures if figure.peer]
    if len(speedups) > 3:
        parts.append(save(draw_speedups(speedups), f"{outcome.name}-speedups", outcome.title))
    for number, series in enumerate(outcome.bench.plots, 1):
        parts.append(save(draw_series(series), f"{outcome.name}-{number}", series.title))
    return "\n\n".join(parts) + "\n"


def publish(outcomes: list[Outcome], suites: list[str]) -> None:
    """Replaces the sections of the suites that ran, and keeps those of the other `suites`.

    Sections that belong to no suite stay at the top, since a first run cannot be repeated.
    """
    PLOTS.mkdir(exist_ok=True)
    written, sections = [], {}
    for old in re.split(r"^(?=## )", PAGE.read_text(), flags=re.M):
        if name := re.search(r"^Measured by `bench/run (\w+)`", old, re.M):
            sections[name[1]] = old.rstrip() + "\n"
        else:
            written.append(old.rstrip() + "\n")
    sections.update({outcome.name: section(outcome) for outcome in outcomes})
    PAGE.write_text("\n".join([*written, *(sections[s] for s in suites if s in sections)]))
