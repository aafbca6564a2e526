"""A file of labels that grows by one answer at a time."""

from __future__ import annotations

from typing import Any

from ._native import FilePath, Job, c_string, ffi, lib
from .data import DataLike, Labels, Position, as_data, class_of
from .errors import InputError


class Answers:
    """Each answer is saved at once, as a row like those that the file has. It need not exist yet,
    and without a path the answers stay in memory. The length is the number that can be undone."""

    def __init__(self, data: DataLike, path: FilePath | None = None):
        self._data = as_data(data)
        arguments = lib.educe_answers_open, c_string(path), ffi.NULL, self._data._handle
        with self._data._lock, Job() as job:
            self._handle = job.create("educe_answers", *arguments, borrows=self._data)

    def add(self, position: Position, label: Any) -> None:
        if (name := class_of(label)) is None:
            raise InputError(f"{label!r} is no answer")
        with self._data._lock, Job() as job:
            job.call(lib.educe_answers_add, self._handle, c_string(str(position)), c_string(name))

    def undo(self) -> None:
        with self._data._lock, Job() as job:
            job.call(lib.educe_answers_undo, self._handle)

    def __len__(self) -> int:
        return int(lib.educe_answers_count(self._handle))

    @property
    def labels(self) -> Labels:
        """All that the file holds."""
        labels = Labels()
        with self._data._lock, Job() as job:
            job.call(lib.educe_answers_labels, self._handle, labels._handle, ffi.NULL)
        return labels
