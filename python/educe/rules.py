"""Rules: parsing, compiling and matching."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any, Union, overload

from ._native import (
    FilePath,
    Job,
    Options,
    Progress,
    Writer,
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
from .errors import InputError, LimitError

Match = Union[Position, tuple[Position, ...]]

# A notebook asks for a picture unbidden, so that must never take long.
_MAX_STATES_FOR_A_PICTURE = 10_000


@dataclass(frozen=True)
class Explanation:
    """A match, and the positions that make it true, each with its text."""

    position: Position
    text: str
    because: dict[Position, str]
    cases: list[str]
    """The names of the `let` calls that hold, if the rule is an `or` of them."""


class Matches(Sequence[Match]):
    """The matches in file order, each a position or a tuple of them.

    `numbers` has them as unsigned 64-bit numbers, `arity` for each match and without the names of
    files and records. `numpy.asarray(matches)` takes those without a copy.
    """

    def __init__(self, handle: Any, rule: Rule, data: Data, options: Options):
        self._handle = handle
        self._rule, self._data, self._options = rule, data, options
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
    def mask(self) -> Any:
        """A NumPy array with a bool for each position of the data, as for `table[matches.mask]`."""
        import numpy

        if self.arity > 1:
            raise InputError("a mask needs a rule with one instance variable")
        mask = numpy.zeros(len(self._data), dtype=bool)

        def mark(user: Any, batch: Any) -> bool:
            mask[numpy.frombuffer(ffi.buffer(batch.indices, 8 * batch.count), numpy.int64)] = True
            return True

        with self._data._lock, Job() as job:
            arguments = self._rule._handle, self._data._handle, self._options.pointer
            receive = job.callback("educe_match_fn", mark)
            job.call(lib.educe_match_positions, *arguments, receive, ffi.NULL)
        return mask

    @property
    def strands(self) -> str | None:
        """With `both_strands` or `each_hit`, a + or a - for each match."""
        hits = self._handle.hits
        return "".join("+-"[hits[i].reverse_strand] for i in range(len(self))) if hits else None

    @property
    def lengths(self) -> list[int]:
        """How many positions each match covers, which is 1 without `each_hit`."""
        hits = self._handle.hits
        return [hits[i].length if hits else 1 for i in range(len(self))]

    def explain(self) -> list[Explanation]:
        """Why each match is one. This reads the data again."""
        return [
            Explanation(
                each["position"],
                each["text"],
                {witness["position"]: witness["text"] for witness in each["because"]},
                each.get("cases", []),
            )
            for each in self._objects(explain=True)
        ]

    def fields(self, *names: str) -> list[dict[str, str]]:
        """These fields of each match. This reads the data again."""
        return [each["cells"] for each in self._objects(fields=",".join(names))]

    def _objects(self, **style: Any) -> Iterator[Any]:
        form = lib.EDUCE_MATCH_JSON_LINES
        return map(json.loads, self._rule._lines(self._data, self._options, form=form, **style))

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
        self,
        data: DataLike,
        *,
        both_strands: bool = False,
        each_hit: bool = False,
        threads: int = 0,
        progress: Progress | None = None,
    ) -> Matches:
        """The data is read with the rule's own options, where it has none."""
        data = self._data(data)
        options = Options("educe_match_options", both_strands=both_strands, each_hit=each_hit)
        with data._lock, Job(threads, progress) as job:
            arguments = self._handle, data._handle, options.pointer
            handle = job.create("educe_matches", lib.educe_match_collect, *arguments)
        return Matches(handle, self, data, options)

    def count(
        self,
        data: DataLike,
        *,
        both_strands: bool = False,
        threads: int = 0,
        progress: Progress | None = None,
    ) -> int:
        data = as_data(data)
        options = Options("educe_match_options", both_strands=both_strands)
        count = ffi.new("uint64_t *")
        with data._lock, Job(threads, progress) as job:
            job.call(lib.educe_match_count, self._handle, data._handle, options.pointer, count)
        return int(count[0])

    def watch(self, data: DataLike, receive: Callable[[Position, str], object]) -> None:
        """Calls `receive` with each match and its text as soon as that is decided.

        This is for a pipe, or for `Data(path, follow=True)`. An exception in `receive` ends it.
        """
        data = as_data(data)
        style = Options("educe_match_style", form=lib.EDUCE_MATCH_JSON_LINES)
        unfinished = b""

        def write(user: Any, piece: Any, size: int) -> bool:
            nonlocal unfinished
            *lines, unfinished = (unfinished + ffi.unpack(piece, size)).split(b"\n")
            for each in map(json.loads, lines):
                receive(each["position"], each["text"])
            return True

        if lib.educe_rule_instance_count(self._handle) > 1:
            raise InputError("watching needs a rule with one instance variable")
        with data._lock, Job(threads=1) as job:
            writer = job.callback("bool(void *, const char *, size_t)", write), ffi.NULL
            arguments = self._handle, data._handle, ffi.NULL, style.pointer, writer, ffi.NULL
            job.call(lib.educe_match_write, *arguments)

    def extract(self, data: DataLike) -> list[tuple[Position, str]]:
        """The line and the text of each run of characters that the rule picks."""
        options = Options("educe_match_options")
        lines = self._lines(as_data(data), options, form=lib.EDUCE_MATCH_EXTRACT)
        return [(position_of(line), text) for line, text in (each.split("\t", 1) for each in lines)]

    def _lines(self, data: Data, options: Options, **fields: Any) -> list[str]:
        style = Options("educe_match_style", **fields)
        with data._lock, Job() as job:
            writer = Writer(job)
            arguments = self._handle, data._handle, options.pointer, style.pointer
            job.call(lib.educe_match_write, *arguments, writer.struct, ffi.NULL)
        return decode(b"".join(writer.pieces)).split("\n")[:-1]

    def _data(self, source: DataLike) -> Data:
        """The source as data with the rule's options. A `Data` of the caller's is not changed."""
        if isinstance(source, Data):
            return source
        data = as_data(source)
        handle = ffi.new("educe_data **", data._handle)
        with Job() as job:
            job.call(lib.educe_rule_open_data, self._handle, handle)
        ffi.gc(data._handle, None)  # the new one owns it, or is it
        data._handle = ffi.gc(handle[0], lib.educe_data_free)
        return data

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
