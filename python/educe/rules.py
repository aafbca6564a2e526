"""Rules: parsing, compiling and matching."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from html import escape
from typing import Any, Union, overload

from ._native import (
    FilePath,
    Job,
    Options,
    Progress,
    c_string,
    constant,
    decode,
    depending_on,
    encode,
    ffi,
    lib,
    string,
    taken,
    written,
)
from .data import Data, DataLike, Position, as_data, position_of
from .errors import LimitError

Match = Union[Position, tuple[Position, ...]]

# A notebook asks for a picture unbidden, so that must never take long.
_MAX_STATES_FOR_A_PICTURE = 10_000


class Matches(Sequence[Match]):
    """The matches in file order, each a position or a tuple of them.

    `numbers` has them as unsigned 64-bit numbers, `arity` for each match and without the names of
    files and records. `numpy.asarray(matches)` takes those without a copy.
    """

    def __init__(self, handle: Any, data: Data):
        self._handle = handle
        self._data = data
        self.arity: int = handle.arity
        memory = depending_on(handle, handle.numbers)
        self.numbers = memoryview(ffi.buffer(memory, 8 * len(self) * self.arity)).cast("Q")

    def __len__(self) -> int:
        return int(self._handle.count)

    @overload
    def __getitem__(self, index: int) -> Match: ...

    @overload
    def __getitem__(self, index: slice) -> list[Match]: ...

    def __getitem__(self, index: int | slice) -> Match | list[Match]:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[each] for each in chosen]
        positions = [self._position(chosen * self.arity + k) for k in range(self.arity)]
        return tuple(positions) if self.arity > 1 else positions[0]

    def __iter__(self) -> Iterator[Match]:
        plain = self.arity == 1 and not any(self._runs[1])
        return iter(self.numbers) if plain else super().__iter__()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        array = numpy.array(self.numbers, dtype) if copy else numpy.asarray(self.numbers, dtype)
        return array.reshape(-1, self.arity) if self.arity > 1 else array

    def __repr__(self) -> str:
        return f"<{len(self)} matches: {self[:10]}{'...' if len(self) > 10 else ''}>"

    @cached_property
    def _runs(self) -> tuple[list[int], list[str]]:
        """Where each run of one file and record ends, and what precedes its numbers."""
        runs = [self._handle.runs[i] for i in range(self._handle.run_count)]
        with Job() as job:
            prefixes = [self._data._prefix(job, run.file, run.record) for run in runs]
        return [run.end for run in runs], prefixes

    def _position(self, entry: int) -> Position:
        ends, prefixes = self._runs
        prefix = prefixes[bisect_right(ends, entry)]
        return f"{prefix}{self.numbers[entry]}" if prefix else self.numbers[entry]


class Automaton:
    """A rule's minimal automaton."""

    def __init__(self, handle: Any):
        self._handle = handle
        self.states: int = lib.educe_automaton_measure(handle).states

    def dot(self) -> str:
        return written(lib.educe_automaton_write_dot, self._handle)

    def svg(self) -> str:
        return written(lib.educe_automaton_write_svg, self._handle)

    def __repr__(self) -> str:
        return f"<automaton of {self.states} states>"

    def _repr_svg_(self) -> str | None:
        try:
            return self.svg()
        except LimitError:
            return None


class Rule:
    """An immutable rule. docs/rule-language.md has the language."""

    def __init__(self, text: str):
        raw = encode(text)
        with Job() as job:
            self._handle = job.create("educe_rule", lib.educe_rule_parse, raw, len(raw), ffi.NULL)

    @classmethod
    def load(cls, path: FilePath) -> Rule:
        rule = cls.__new__(cls)
        with Job() as job:
            rule._handle = job.create("educe_rule", lib.educe_rule_read, c_string(path))
        return rule

    def save(self, path: FilePath) -> None:
        with Job() as job:
            job.call(lib.educe_rule_save, self._handle, c_string(path))

    @property
    def parameters(self) -> dict[str, Position | None]:
        """The value of each parameter, or None where it is unset."""
        values = {}
        for i in range(lib.educe_rule_parameter_count(self._handle)):
            value = lib.educe_rule_parameter_value(self._handle, i)
            name = string(lib.educe_rule_parameter_name(self._handle, i))
            values[name] = position_of(string(value)) if value else None
        return values

    def compile(self, *, unit: str = "auto", max_states: int | None = None) -> Automaton:
        options = Options(
            "educe_compile_options", unit=constant("EDUCE_UNIT_", unit), max_states=max_states
        )
        with Job() as job:
            return Automaton(
                job.create("educe_automaton", lib.educe_rule_compile, self._handle, options.pointer)
            )

    def match(
        self, data: DataLike, *, threads: int = 0, progress: Progress | None = None
    ) -> Matches:
        data = as_data(data)
        with data._lock, Job(threads, progress) as job:
            arguments = self._handle, data._handle, ffi.NULL
            return Matches(job.create("educe_matches", lib.educe_match_collect, *arguments), data)

    def count(self, data: DataLike, *, threads: int = 0, progress: Progress | None = None) -> int:
        data = as_data(data)
        count = ffi.new("uint64_t *")
        with data._lock, Job(threads, progress) as job:
            job.call(lib.educe_match_count, self._handle, data._handle, ffi.NULL, count)
        return int(count[0])

    def __str__(self) -> str:
        text = ffi.new("char **")
        with Job() as job:
            job.call(lib.educe_rule_text, self._handle, text)
        return decode(taken(text[0]))

    def __repr__(self) -> str:
        return f"Rule({str(self)!r})"

    def __reduce__(self) -> tuple[type[Rule], tuple[str]]:
        return Rule, (str(self),)

    def _repr_html_(self) -> str:
        try:
            picture = self.compile(max_states=_MAX_STATES_FOR_A_PICTURE).svg()
        except LimitError:
            picture = ""
        return f"<pre>{escape(str(self))}</pre>{picture}"
