"""The index of data that belongs to no rule."""

from __future__ import annotations

from ._native import FilePath, Job, Progress, c_string, ffi, lib
from .data import Data, DataLike, as_data


class LearnIndex:
    """Data together with the file that `write_learn_index` made of it. Given in place of the data,
    it lets `learn_rule` and `learn_exact` take the same time at any size."""

    def __init__(self, data: DataLike, path: FilePath):
        self.data = as_data(data)
        arguments = lib.educe_learn_index_open, self.data._handle, c_string(path)
        with self.data._lock, Job() as job:
            self._handle = job.create("educe_learn_index", *arguments, borrows=self.data)


def write_learn_index(
    data: DataLike, path: FilePath, *, threads: int = 0, progress: Progress | None = None
) -> None:
    data = as_data(data)
    with data._lock, Job(threads, progress) as job:
        job.call(lib.educe_learn_index_write, data._handle, c_string(path), ffi.NULL)


def data_and_index(source: DataLike | LearnIndex) -> tuple[Data, object]:
    """The data, and the handle of its index or None."""
    if isinstance(source, LearnIndex):
        return source.data, source._handle
    return as_data(source), None
