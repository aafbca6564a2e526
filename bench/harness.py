"""What a benchmark suite uses: timing beside peers, checks, scratch data and figures.

A suite is a file in suites/. Its docstring gives its title, a blank line and its method, and its
function `run(bench: Bench)` records figures.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar, Union

Command = Sequence[Union[str, int, Path]]
Result = TypeVar("Result")

ROOT = Path(__file__).resolve().parents[1]


class Skip(Exception):
    """The suite lacks a peer or a data set. Figures that it has already recorded are kept."""


class Failure(Exception):
    """A command failed, or two answers differ."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    """The least wall time among the runs."""
    output: str = ""
    status: int = 0


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    detail: str = ""
    at_least: float | None = None
    at_most: float | None = None
    peer: str | None = None

    @property
    def met(self) -> bool:
        return (self.at_least is None or self.value >= self.at_least) and (
            self.at_most is None or self.value <= self.at_most
        )

    def shown(self) -> str:
        return with_unit(self.value, self.unit)

    def target(self) -> str:
        bounds = [("≥", self.at_least), ("≤", self.at_most)]
        return ", ".join(
            f"{sign} {with_unit(bound, self.unit)}" for sign, bound in bounds if bound is not None
        )


@dataclass(frozen=True)
class Series:
    title: str
    x_label: str
    y_label: str
    lines: dict[str, list[tuple[float, float]]]


def with_unit(value: float, unit: str) -> str:
    digits = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return f"{digits}x" if unit == "x" else f"{digits} {unit}".rstrip()


def duration(seconds: float) -> str:
    return with_unit(seconds, "s") if seconds >= 1 else with_unit(seconds * 1000, "ms")


@dataclass
class Bench:
    build: Path
    scratch: Path
    """An empty folder, in which commands run. It is removed after the suite."""
    data: Path | None = None
    """The folder given with --data."""
    quick: bool = False
    """The run only checks that the suite works."""
    figures: list[Figure] = field(default_factory=list)
    plots: list[Series] = field(default_factory=list)

    @property
    def educe(self) -> Path:
        return self.build / "educe"

    def driver(self, name: str) -> Path:
        """The program that a CMakeLists.txt under bench/ builds by this name."""
        path = self.build / "drivers" / name
        if not path.exists():
            raise Skip(f"the driver {name} was not built")
        return path

    def need(self, *programs: str) -> None:
        for program in programs:
            if not shutil.which(program):
                raise Skip(f"{program} is not installed")

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def write(self, name: str, content: str | bytes, repeat: int = 1) -> Path:
        """A scratch file that holds `content` so many times over."""
        path = self.scratch / name
        block = content.encode() if isinstance(content, str) else content
        with path.open("wb") as file:
            for _ in range(repeat):
                file.write(block)
            file.flush()
            os.fsync(file.fileno())  # or the disk would be written during the timings
        return path

    def best_of(
        self, work: Callable[[], Result], runs: int = 5, patience: float = 3
    ) -> tuple[float, Result]:
        """The least time of `work`, and its result. No run starts after `patience` seconds."""
        times: list[float] = []
        while True:
            start = time.perf_counter()
            result = work()
            times.append(time.perf_counter() - start)
            if self.quick or len(times) >= runs or sum(times) >= patience:
                return min(times), result

    def time(
        self,
        command: Command,
        *,
        runs: int = 5,
        patience: float = 3,
        status: Sequence[int] | None = (0, 1),
        env: dict[str, str] | None = None,
        stdin: Path | None = None,
        keep_output: bool = True,
    ) -> Timing:
        """Times a whole command. An exit status outside `status` is a Failure; None allows any.

        The output goes to a file, since some tools stop early when it is /dev/null.
        """
        words = [str(word) for word in command]
        environment = {**os.environ, "LC_ALL": "C", **(env or {})}
        with tempfile.TemporaryFile(dir=self.scratch) as output:

            def run_once() -> subprocess.CompletedProcess[bytes]:
                output.seek(0)
                with open(stdin or os.devnull, "rb") as source:
                    return subprocess.run(
                        words,
                        stdin=source,
                        stdout=output,
                        stderr=subprocess.PIPE,
                        cwd=self.scratch,
                        env=environment,
                    )

            seconds, done = self.best_of(run_once, runs, patience)
            size = output.tell()
            output.seek(0)
            text = output.read(size).decode(errors="replace") if keep_output else ""
        if status is not None and done.returncode not in status:
            complaint = done.stderr.decode(errors="replace")
            raise Failure(f"{' '.join(words)}: exit status {done.returncode}: {complaint}")
        return Timing(seconds, text, done.returncode)

    def output(self, command: Command) -> str:
        """Runs a command once, untimed."""
        return self.time(command, runs=1).output

    def peak_megabytes(self, command: Command) -> float:
        """The command's largest resident size, which counts the mapped pages that it touched."""
        self.need("time")
        report = self.scratch / "peak-memory"
        measured: Command = ["time", "-f", "%M", "-o", report, *command]
        self.time(measured, runs=1, status=None, keep_output=False)
        return int(report.read_text().split()[-1]) * 1024 / 1e6

    def agree(self, name: str, ours: object, theirs: object) -> None:
        if ours != theirs:
            raise Failure(f"{name}: the answers differ: {ours!r:.200} and {theirs!r:.200}")

    def figure(
        self,
        name: str,
        value: float,
        unit: str = "",
        *,
        detail: str = "",
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> None:
        """Records a figure beside its target. The unit of a ratio is "x"."""
        self._record(Figure(name, value, unit, detail, at_least, at_most))

    def speedup(
        self,
        name: str,
        ours: Timing | float,
        peer: str,
        theirs: Timing | float,
        *,
        at_least: float | None = None,
    ) -> float:
        """Records and returns how many times faster than the peer educe is."""
        own, other = (t.seconds if isinstance(t, Timing) else t for t in (ours, theirs))
        detail = f"educe {duration(own)}, {peer} {duration(other)}"
        self._record(Figure(name, other / own, "x", detail, at_least, peer=peer))
        return other / own

    def series(
        self, title: str, x_label: str, y_label: str, lines: dict[str, list[tuple[float, float]]]
    ) -> None:
        """Records named lines of (x, y) points, which are plotted on logarithmic axes."""
        self.plots.append(Series(title, x_label, y_label, lines))

    def _record(self, figure: Figure) -> None:
        self.figures.append(figure)
        verdict = "" if figure.met else "MISSED"
        line = f"  {figure.name:<56} {figure.shown():>12} {figure.target():>12} {verdict:<6}"
        print(f"{line} {figure.detail}".rstrip(), flush=True)
