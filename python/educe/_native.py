"""Calls into libeduce: jobs, callbacks, and the conversion of texts and options."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any, Union

from . import errors
from ._ffi import ffi as _ffi

ffi: Any = _ffi
lib: Any = ffi.dlopen(str(Path(__file__).with_name("libeduce.so")))

Text = Union[str, bytes]
FilePath = Union[str, "os.PathLike[str]"]
Progress = Callable[[str, int, int], object]

_EXCEPTIONS = {
    lib.EDUCE_BAD_INPUT: errors.InputError,
    lib.EDUCE_IO_ERROR: errors.FileError,
    lib.EDUCE_NO_MEMORY: errors.OutOfMemoryError,
    lib.EDUCE_LIMIT: errors.LimitError,
    lib.EDUCE_STALE: errors.StaleError,
    lib.EDUCE_BAD_ORACLE: errors.OracleError,
}


def encode(text: Text) -> bytes:
    return text.encode(errors="surrogateescape") if isinstance(text, str) else text


def decode(raw: bytes) -> str:
    return raw.decode(errors="surrogateescape")


def c_string(text: Text | FilePath | None) -> Any:
    if text is None:
        return ffi.NULL
    raw = encode(os.fspath(text))
    if b"\0" in raw:
        raise errors.InputError(f"{text!r} holds a zero byte")
    return ffi.new("char[]", raw)


def string(pointer: Any) -> str:
    return decode(ffi.string(pointer))


def taken(pointer: Any, size: int | None = None) -> bytes:
    """The bytes of memory that the library handed over, which is freed."""
    raw: bytes = ffi.string(pointer) if size is None else ffi.unpack(pointer, size)
    lib.educe_free(pointer)
    return raw


def depending_on(owner: object, pointer: Any) -> Any:
    """The pointer, made to keep alive the owner of its memory."""
    return ffi.gc(pointer, lambda _, kept=owner: None)


def constant(prefix: str, name: str) -> int:
    """The enumerator that `name` stands for, such as EDUCE_UNIT_LINE for "line"."""
    value: int | None = getattr(lib, prefix + name.upper(), None)
    if value is None:
        raise errors.InputError(f"unknown choice {name!r}")
    return value


class Options:
    """A C struct, which keeps the strings that it points at alive. None leaves the default."""

    def __init__(self, struct: str, **fields: Any):
        self._values = {
            name: c_string(value) if isinstance(value, (str, os.PathLike)) else value
            for name, value in fields.items()
            if value is not None
        }
        self.pointer = ffi.new(f"{struct} *", self._values)


class Job:
    """A `with` block of calls. cffi releases the GIL during each.

    Python runs its signal handlers inside the progress callback, which is how Ctrl-C gets through.
    An exception in any callback stops the call, and is then raised from it.
    """

    def __init__(self, threads: int = 0, progress: Progress | None = None):
        self.raised: BaseException | None = None
        self._progress = progress
        self._notices: list[str] = []
        self._kept: list[Any] = []
        handle = lib.educe_job_new()
        if not handle:
            raise errors.OutOfMemoryError("out of memory")
        self._handle = ffi.gc(handle, lib.educe_job_free)
        lib.educe_job_set_threads(handle, threads)
        lib.educe_job_set_progress(handle, self.callback("educe_progress_fn", self._tick), ffi.NULL)
        lib.educe_job_set_notice(handle, self.callback("educe_notice_fn", self._note), ffi.NULL)

    def __enter__(self) -> Job:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._kept.clear()
        for notice in self._notices:
            warnings.warn(notice, errors.Notice, stacklevel=3)
        if self.raised and not error:
            raise self.raised

    def callback(self, signature: str, function: Callable[..., object]) -> Any:
        """A C function that lasts to the end of the block."""
        self._kept.append(ffi.callback(signature, function, onerror=self.fail))
        return self._kept[-1]

    def fail(self, kind: object, error: BaseException, traceback: TracebackType | None) -> None:
        self.raised = self.raised or error.with_traceback(traceback)
        lib.educe_job_cancel(self._handle)

    def call(self, function: Any, *arguments: Any) -> None:
        status = function(self._handle, *arguments)
        if status == lib.EDUCE_OK:
            return
        if self.raised:
            raise self.raised
        failure = lib.educe_job_error(self._handle)
        exception = _EXCEPTIONS.get(status, errors.Error)
        raise exception(string(failure.message), failure.line, failure.column)

    def create(self, kind: str, function: Any, *arguments: Any, borrows: object = None) -> Any:
        """The object that `function` returns through its last argument. It is freed with its last
        use, and before what it `borrows`."""
        out = ffi.new(f"{kind} **")
        self.call(function, *arguments, out)
        free = getattr(lib, f"{kind}_free")
        return ffi.gc(out[0], lambda pointer, kept=borrows: free(pointer))

    def pieces(self, function: Any, *arguments: Any) -> list[bytes]:
        """What `function` gives to the writer that is its last argument."""
        writer = Writer(self)
        self.call(function, *arguments, writer.struct)
        return writer.pieces

    def text(self, function: Any, *arguments: Any) -> str:
        return decode(b"".join(self.pieces(function, *arguments)))

    def _tick(self, user: Any, stage: Any, done: int, total: int) -> bool:
        if self._progress:
            self._progress(string(stage), done, total)
        return True

    def _note(self, user: Any, message: Any) -> None:
        self._notices.append(string(message))


class Writer:
    """An educe_writer that keeps what it is given."""

    def __init__(self, job: Job):
        pieces: list[bytes] = []
        self.pieces = pieces

        def write(user: Any, piece: Any, size: int) -> bool:
            pieces.append(ffi.unpack(piece, size))
            return True

        self.struct = job.callback("bool(void *, const char *, size_t)", write), ffi.NULL


def written(function: Any, *arguments: Any) -> str:
    """The text that one call writes."""
    with Job() as job:
        return job.text(function, *arguments)
