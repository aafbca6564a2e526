"""Data and labels."""

from __future__ import annotations

import os
import threading
from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any, Union

from ._native import (
    FilePath,
    Job,
    Options,
    Writer,
    c_string,
    constant,
    decode,
    depending_on,
    encode,
    ffi,
    lib,
)
from ._tables import is_table, json_lines_of, tokens_or_bytes

Position = Union[int, str]
"""A number from 1, or text such as "chr1:17" or "app.log:17"."""


def position_of(text: str) -> Position:
    return int(text) if text.isdecimal() else text


def c_strings(texts: Iterable[str | FilePath]) -> tuple[list[Any], int]:
    """The arguments for an array of strings and its size."""
    strings = [c_string(text) for text in texts]
    return strings, len(strings)


def _packed(tokens: Sequence[Any]) -> tuple[Any, int]:
    """Like `c_strings`, but with one allocation for all tokens if they are plain `str`."""
    if set(map(type, tokens)) != {str}:
        return c_strings(tokens)
    joined = encode("\0".join(tokens))
    if joined.count(0) >= len(tokens):
        return c_strings(tokens)  # which names the token that holds a zero byte
    letters = ffi.new("char[]", joined)
    sizes = map(len, tokens if joined.isascii() else joined.split(b"\0"))
    first = int(ffi.cast("uintptr_t", letters))
    starts = array("L", accumulate((size + 1 for size in sizes), initial=first))
    return depending_on((letters, starts), ffi.cast("char **", starts.buffer_info()[0])), len(
        tokens
    )


def _string_list(texts: str | Iterable[str] | None) -> list[str]:
    return [] if texts is None else [texts] if isinstance(texts, str) else list(texts)


def _null_ended(texts: list[str]) -> Any:
    strings, _ = c_strings(texts)
    return depending_on(strings, ffi.new("char *[]", [*strings, ffi.NULL]))


class Data:
    """A sequence: a path, a list of Path objects, a buffer of bytes, a list or array of tokens, or
    a pandas or Polars table, whose rows are the positions 1, 2, 3 and so on.

    Buffers are not copied. The options are those of the command line, which docs/data.md describes.
    Data remembers what it finds out about its input, so reuse it for a series of calls.
    """

    def __init__(
        self,
        source: DataSource,
        *,
        unit: str = "auto",
        format: str = "auto",
        group_by: str | Sequence[str] | None = None,
        sort_by: str | None = None,
        continuation: str | None = None,
        event_start: str | None = None,
        columns: str | None = None,
        header_line: int | None = None,
        separator: str | None = None,
        reverse_strand: bool = False,
        fields: str | Sequence[str] | None = None,
        time: str | None = None,
        decimal: str | None = None,
        date_order: str | None = None,
        follow: bool = False,
    ):
        if is_table(source):
            source, format = json_lines_of(source), "jsonl"
        elif not isinstance(source, (str, os.PathLike, list, tuple)):
            source = tokens_or_bytes(source, unit)
        keys = _string_list(group_by)
        options = Options(
            "educe_data_options",
            unit=constant("EDUCE_UNIT_", unit),
            format=constant("EDUCE_DATA_", format),
            group_by=keys[0] if keys else None,
            group_also_by=_null_ended(keys[1:]),
            sort_by=sort_by,
            continuation=continuation,
            event_start=event_start,
            columns=columns,
            header_line=header_line,
            separator=encode(separator) if separator else None,
            reverse_strand=reverse_strand,
            fields=_null_ended(_string_list(fields)),
            time=time,
            decimal=decimal,
            date_order=date_order,
            follow=follow,
        )
        if isinstance(source, (str, os.PathLike)):
            function, arguments = lib.educe_data_open, c_strings([source])
        elif isinstance(source, (list, tuple)):
            are_paths = source and isinstance(source[0], os.PathLike)
            function = lib.educe_data_open if are_paths else lib.educe_data_from_tokens
            arguments = c_strings(source) if are_paths else _packed(source)
        else:
            self._buffer = ffi.from_buffer(source)
            function, arguments = lib.educe_data_from_bytes, (self._buffer, len(self._buffer))
        self._lock = threading.RLock()  # calls on the same data must not overlap
        with Job() as job:
            self._handle = job.create("educe_data", function, *arguments, options.pointer)

    def __len__(self) -> int:
        count = ffi.new("uint64_t *")
        with self._lock, Job() as job:
            job.call(lib.educe_data_count, self._handle, count)
        return int(count[0])

    @property
    def columns(self) -> list[str]:
        """The names of a table's columns, or of the fields of all lines."""
        with self._lock, Job() as job:
            job.call(lib.educe_data_find_fields, self._handle)
            numbers = range(lib.educe_data_column_count(self._handle))
            names = (lib.educe_data_column_name(self._handle, number) for number in numbers)
            return [decode(ffi.string(name)) for name in names]

    def text_at(self, position: Position) -> str:
        """The line, row, word or letter at a position."""
        parsed = ffi.new("educe_position *")
        with self._lock, Job() as job:
            job.call(lib.educe_position_parse, self._handle, c_string(str(position)), parsed)
            return job.text(lib.educe_data_write_text, self._handle, parsed)

    def _prefix(self, job: Job, file: int, record: Any) -> str:
        """What stands before the number in a position of this file and record."""
        writer = Writer(job)
        position = ffi.new("educe_position *", (file, record, 1))
        lib.educe_position_write(self._handle, position, writer.struct)
        return decode(b"".join(writer.pieces)).removesuffix("1")


DataSource = Union[FilePath, bytes, bytearray, memoryview, Sequence[FilePath], Iterable[Any]]
DataLike = Union[Data, DataSource]


def as_data(source: DataLike) -> Data:
    return source if isinstance(source, Data) else Data(source)


def class_of(mark: Any) -> str | None:
    """A label as a file would spell it, or None for a missing value."""
    mark = mark.item() if hasattr(mark, "item") else mark  # NumPy's scalars
    if mark is None or type(mark).__name__ in ("NAType", "NaTType") or mark != mark:
        return None
    if isinstance(mark, bool):
        return "yes" if mark else "no"
    if isinstance(mark, (str, bytes)):
        return (mark if isinstance(mark, str) else decode(mark)).strip() or None
    if isinstance(mark, (int, float)):
        return str(int(mark)) if float(mark).is_integer() else str(mark)
    raise TypeError(f"a label is True, False, a number or the name of a class, not {mark!r}")


class Labels:
    """Marked positions, gathered from any number of sources. Each method returns the labels.

    With `rest_no`, every position without another label is a no.
    """

    def __init__(self, *, rest_no: bool = False):
        with Job() as job:
            self._handle = job.create("educe_labels", lib.educe_labels_new)
        lib.educe_labels_set_rest_no(self._handle, rest_no)

    def add(self, examples: Examples, *, weight: float = 1) -> Labels:
        """Adds positions, or tuples of them, each with True, False or the name of a class. Numbers
        mean what they do in a file. None and NaN are no label."""
        with Job() as job:
            for where, mark in examples.items() if hasattr(examples, "items") else examples:
                if (name := class_of(mark)) is None:
                    continue
                positions = c_strings(map(str, where if isinstance(where, tuple) else [where]))
                job.call(lib.educe_labels_add, self._handle, *positions, c_string(name), weight)
        return self

    def add_file(
        self,
        path: FilePath,
        *,
        format: str = "auto",
        class_name: str | None = None,
        feature: str | None = None,
        weighted: bool = False,
        ignore_strand: bool = False,
    ) -> Labels:
        options = Options(
            "educe_label_options",
            format=constant("EDUCE_LABELS_", format),
            class_name=class_name,
            feature=feature,
            weighted=weighted,
            ignore_strand=ignore_strand,
        )
        with Job() as job:
            job.call(lib.educe_labels_add_file, self._handle, c_string(path), options.pointer)
        return self

    def add_column(self, column: str) -> Labels:
        """Takes each row's class from a column of the data, which learning then does not see."""
        with Job() as job:
            job.call(lib.educe_labels_add_column, self._handle, c_string(column))
        return self


Examples = Union[Mapping[Any, Any], Iterable[tuple[Any, Any]]]
LabelsLike = Union[Labels, FilePath, Examples]


def as_labels(source: LabelsLike) -> Labels:
    if isinstance(source, Labels):
        return source
    if isinstance(source, (str, os.PathLike)):
        return Labels().add_file(source)
    return Labels().add(source)
