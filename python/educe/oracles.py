"""Oracles: a callable, a callable on an executor, a command or a server."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

from ._native import FilePath, Job, Options, Text, decode, ffi, lib

# Enough tasks to keep a pool busy, and few enough that their overhead does not count.
_TASKS_PER_BATCH = 64


@dataclass(frozen=True)
class Oracle:
    """Says how membership queries are answered: by one of `function`, `command` and `server`.

    `function` gets a str, or bytes for the unit "byte". With `executor`, it runs there.
    `cache` is a file that keeps the answers; that of a function belongs to its `name`.
    """

    function: Callable[[Any], object] | None = None
    executor: Executor | None = None
    command: str | None = None
    server: str | None = None
    timeout: float | None = None
    suffix: str | None = None
    crash_folder: FilePath | None = None
    cache: FilePath | None = None
    name: str | None = None


def _answer_all(function: Callable[[Any], object], queries: list[Text]) -> list[bool]:
    return [bool(function(query)) for query in queries]


class OpenOracle:
    """The library's side of an Oracle. An exception of its function goes to `job`."""

    def __init__(self, job: Job, oracle: Oracle, encoding: int):
        self.job = job
        self._oracle = oracle
        self._as_bytes = encoding == lib.EDUCE_ENCODING_BYTES
        self._callbacks = {}
        if oracle.function and oracle.executor:
            self._callbacks["batch"] = self._callback("educe_batch_fn", self._ask_executor)
        elif oracle.function:
            self._callbacks["query"] = self._callback("educe_query_fn", self._ask)
        settings = {k: v for k, v in vars(oracle).items() if k not in ("function", "executor")}
        options = Options("educe_oracle_options", encoding=encoding, **settings, **self._callbacks)
        self.handle = job.create("educe_oracle", lib.educe_oracle_new, options.pointer)

    def close(self) -> None:
        """Stops the servers now, and not at some later collection of garbage."""
        ffi.release(self.handle)

    def _callback(self, signature: str, function: Callable[..., object]) -> Any:
        return ffi.callback(
            signature, function, error=lib.EDUCE_CANCELLED, onerror=lambda *e: self.job.fail(*e)
        )

    def _query(self, pointer: Any, size: int) -> Text:
        raw: bytes = ffi.unpack(pointer, size)
        return raw if self._as_bytes else decode(raw)

    def _ask(self, user: Any, pointer: Any, size: int, accepted: Any) -> Any:
        assert self._oracle.function
        accepted[0] = bool(self._oracle.function(self._query(pointer, size)))
        return lib.EDUCE_OK

    def _ask_executor(self, user: Any, strings: Any, count: int, accepted: Any) -> Any:
        assert self._oracle.function and self._oracle.executor
        queries = [self._query(strings[i].bytes, strings[i].size) for i in range(count)]
        step = -(-count // _TASKS_PER_BATCH)
        tasks = [
            self._oracle.executor.submit(_answer_all, self._oracle.function, queries[i : i + step])
            for i in range(0, count, step)
        ]
        try:
            accepted[0:count] = [answer for task in tasks for answer in task.result()]
        finally:
            for task in tasks:
                task.cancel()
        return lib.EDUCE_OK
