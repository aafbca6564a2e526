"""Indexing data for a rule, and fitting the rule's parameters to labels."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ._native import FilePath, Job, Options, Progress, c_string, constant, decode, ffi, lib, string
from .data import (
    Data,
    DataLike,
    Labels,
    LabelsLike,
    Position,
    as_labels,
    c_strings,
    position_of,
)
from .rules import Match, Rule

Ties = Literal["start", "middle", "end"]


@dataclass(frozen=True)
class Overruled:
    """A label that a rule contradicts. `text` is what stands at its first position."""

    position: Match
    label: bool
    text: str


def _overruled(label: Any, arity: int) -> Overruled:
    positions = tuple(position_of(string(label.positions[k].position)) for k in range(arity))
    text = decode(ffi.unpack(label.positions.text, label.positions.size))
    return Overruled(positions if arity > 1 else positions[0], label.yes, text)


@dataclass(frozen=True)
class FitQuestion:
    """An unlabelled position, and how many of a spread of the best fits pick it."""

    position: Position
    text: str
    yes_votes: int
    votes: int


class Fit:
    """The best fit. `rule` carries the values, and `ranges` has the first and last position that
    each parameter takes in any equally good fit."""

    def __init__(self, handle: Any, index: Index, labels: Labels, ties: Ties | None):
        self._handle, self._index, self._labels, self._ties = handle, index, labels, ties
        self._data = index._data
        self.rule = Rule(index._text)
        with Job() as job:
            job.call(lib.educe_fit_apply, handle, self.rule._handle)
        self.errors: int = handle.errors
        self.weighted_errors: float = handle.weighted_errors
        self.parameters: dict[str, Position] = {}
        self.ranges: dict[str, tuple[Position, Position]] = {}
        for i in range(handle.parameter_count):
            each = handle.parameters[i]
            value, first, last = (
                position_of(string(p)) for p in (each.value, each.first, each.last)
            )
            self.parameters[string(each.name)] = value
            self.ranges[string(each.name)] = first, last

    def _list_all(self) -> None:
        if self._handle.overruled_count < self.errors:
            self._handle = self._index._fit(self._labels, _fit_options(self._ties, 0))

    @property
    def overruled(self) -> list[Overruled]:
        self._list_all()
        return [
            _overruled(self._handle.overruled[i], self._handle.arity) for i in range(self.errors)
        ]

    def save_report(self, path: FilePath) -> None:
        """Writes the page of --report."""
        if self._handle.arity > 1:
            self._list_all()
        handles = self._handle, self.rule._handle, self._data._handle, self._labels._handle
        with self._data._lock, Job() as job:
            job.call(lib.educe_fit_save_report, *handles, c_string(path))

    def __repr__(self) -> str:
        return f"<fit {self.parameters} with {self.errors} errors>"


class Index:
    """One pass over the data, after which each fit takes about the same time at any size.

    With `files`, the index is read from those, which `write_index` or `index_shards` made, and the
    data is not scanned. `ask` needs an index that was made `for_asking`. `scanned` is the number of
    positions that had to be read.
    """

    def __init__(
        self,
        rule: Rule,
        data: DataLike,
        files: FilePath | Sequence[FilePath] | None = None,
        *,
        for_asking: bool = False,
        threads: int = 0,
        progress: Progress | None = None,
    ):
        options = Options("educe_index_options", for_asking=for_asking)
        self._text = str(rule)
        self._data = rule._data(data)
        self._threads = threads
        if files is None:
            function, more = lib.educe_index_build, [options.pointer]
        else:
            paths = [files] if isinstance(files, (str, os.PathLike)) else files
            function, more = lib.educe_index_open, [*c_strings(paths)]
        with self._data._lock, Job(threads, progress) as job:
            arguments = rule._handle, self._data._handle, *more
            self._handle = job.create("educe_index", function, *arguments, borrows=self._data)
        summary = lib.educe_index_measure(self._handle)
        self.positions: int = summary.positions
        self.scanned: int = summary.scanned

    def fit(self, labels: LabelsLike, *, ties: Ties | None = None) -> Fit:
        """The parameters with the least weight of wrong labels."""
        labels = as_labels(labels)
        return Fit(self._fit(labels, _fit_options(ties)), self, labels, ties)

    def _fit(self, labels: Labels, options: Options) -> Any:
        arguments = self._handle, labels._handle, options.pointer
        with self._data._lock, Job(self._threads) as job:
            return job.create("educe_fit_result", lib.educe_fit, *arguments)

    def ask(self, labels: LabelsLike = ()) -> FitQuestion | None:
        """The position whose label would narrow the parameters most, or None if the best fits
        agree everywhere."""
        labels = as_labels(labels)
        with self._data._lock, Job(self._threads) as job:
            found = job.create("educe_question", lib.educe_ask, self._handle, labels._handle)
        if not found:
            return None
        text = decode(ffi.unpack(found.about.text, found.about.size))
        position = position_of(string(found.about.position))
        return FitQuestion(position, text, found.yes_votes, found.votes)


def _fit_options(ties: Ties | None, most_overruled: int = 100_000) -> Options:
    """Ranges of labels can make millions of errors, which are listed only when they are read."""
    chosen = ties and constant("EDUCE_TIES_", ties)
    return Options("educe_fit_options", ties=chosen, most_overruled=most_overruled)


def choose(
    rules: Sequence[Rule],
    data: DataLike,
    labels: LabelsLike,
    *,
    ties: Ties | None = None,
    threads: int = 0,
) -> list[Fit]:
    """A fit for each rule, the best first: by errors, then by fewer parameters, then by length."""
    labels, options = as_labels(labels), _fit_options(ties)
    indexes = [Index(rule, data, threads=threads) for rule in rules]
    results, order = ffi.new("educe_fit_result *[]", len(rules)), ffi.new("size_t[]", len(rules))
    arguments = [index._handle for index in indexes], len(rules), labels._handle, options.pointer
    with ExitStack() as locks, Job(threads) as job:
        for index in indexes:
            locks.enter_context(index._data._lock)
        try:
            job.call(lib.educe_choose, *arguments, results, order)
        finally:
            owned = [ffi.gc(result, lib.educe_fit_result_free) for result in results]
    return [Fit(owned[i], indexes[i], labels, ties) for i in order]


def fit(
    rule: Rule, data: DataLike, labels: LabelsLike, *, ties: Ties | None = None, threads: int = 0
) -> Fit:
    """Indexes in memory and fits. For several fits on the same data, keep an Index."""
    return Index(rule, data, threads=threads).fit(labels, ties=ties)


def write_index(
    rule: Rule,
    data: DataLike,
    path: FilePath,
    *,
    for_asking: bool = False,
    threads: int = 0,
    progress: Progress | None = None,
) -> None:
    """Indexes into a file. If that holds an index already, only new data is scanned."""
    data, options = rule._data(data), Options("educe_index_options", for_asking=for_asking)
    arguments = rule._handle, data._handle, options.pointer, c_string(path), ffi.NULL
    with data._lock, Job(threads, progress) as job:
        job.call(lib.educe_index_write, *arguments)


def _index_shard(rule: Rule, shard: Path, index: Path, options: dict[str, Any]) -> None:
    write_index(rule, Data(shard, **options), index, threads=1)


def index_shards(
    rule: Rule, shards: Sequence[FilePath], executor: Executor, **options: Any
) -> Index:
    """Indexes each file as a task of the executor, into FILE.educe-index, and joins the results.

    The workers must see the files under the same paths. The options are those of Data.
    """
    paths = [Path(shard) for shard in shards]
    indexes = [Path(f"{path}.educe-index").absolute() for path in paths]
    tasks = [
        executor.submit(_index_shard, rule, path.absolute(), index, options)
        for path, index in zip(paths, indexes)
    ]
    for task in tasks:
        task.result()
    return Index(rule, Data(paths, **options), indexes)
