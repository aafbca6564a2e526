"""Grammars: reading, checking, generating, comparing and exporting."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

from ._native import (
    FilePath,
    Job,
    Options,
    Text,
    c_string,
    decode,
    encode,
    ffi,
    lib,
    string,
    taken,
    written,
)

ExportFormat = Literal["lark", "gbnf", "antlr", "fuzzer-json", "ebnf", "svg"]

_CHECKED_AT_ONCE = 4096


@dataclass(frozen=True)
class Verdict:
    """True if the input is accepted. Otherwise it tells where the input goes wrong, and why."""

    accepted: bool
    line: int
    column: int
    reason: str
    tree: str | None

    def __bool__(self) -> bool:
        return self.accepted


@dataclass(frozen=True)
class Comparison:
    """`difference` is in just one of two languages. Without one, `exact` says they are equal."""

    difference: Text | None
    in_first: bool
    exact: bool
    checked_below: int


def _check_batch(job: Job, checker: Any, batch: list[bytes], with_trees: bool) -> list[Verdict]:
    buffers = [ffi.from_buffer(raw) for raw in batch]
    inputs = ffi.new("educe_string[]", [(buffer, len(buffer)) for buffer in buffers])
    found, done = ffi.new("educe_verdict[]", len(batch)), ffi.new("size_t *")
    trees = ffi.new("char *[]", len(batch))
    try:
        wanted = trees if with_trees else ffi.NULL
        job.call(lib.educe_checker_check_all, checker, inputs, len(batch), found, wanted, done)
    finally:
        shown = [decode(taken(tree)) if tree else None for tree in trees[0 : done[0]]]
    return [
        Verdict(each.accepted, each.line, each.column, string(each.reason), tree)
        for each, tree in zip(found, shown)
    ]


class Grammar:
    """An immutable grammar. Its strings are bytes for the unit "byte", and otherwise str."""

    def __init__(self, text: Text):
        raw = encode(text)
        with Job() as job:
            self._handle = job.create(
                "educe_grammar", lib.educe_grammar_read, ffi.NULL, raw, len(raw)
            )

    @classmethod
    def _of(cls, handle: Any) -> Grammar:
        grammar = cls.__new__(cls)
        grammar._handle = handle
        return grammar

    @classmethod
    def load(cls, path: FilePath) -> Grammar:
        with Job() as job:
            return cls._of(job.create("educe_grammar", lib.educe_grammar_load, c_string(path)))

    def save(self, path: FilePath) -> None:
        with Job() as job:
            job.call(lib.educe_grammar_save, self._handle, c_string(path))

    def check(self, text: Text, *, tree: bool = False) -> Verdict:
        return self.check_all([text], tree=tree)[0]

    def check_all(self, texts: Iterable[Text], *, tree: bool = False) -> list[Verdict]:
        """Quicker than `check` for many inputs: the parser is built once, and all cores work."""
        verdicts: list[Verdict] = []
        rest = map(encode, texts)
        with Job() as job:
            checker = job.create("educe_checker", lib.educe_checker_new, self._handle)
            while batch := list(islice(rest, _CHECKED_AT_ONCE)):
                verdicts += _check_batch(job, checker, batch, tree)
        return verdicts

    def generate(
        self, count: int, *, seed: int = 0, max_length: int | None = None, cover: bool = False
    ) -> list[Text]:
        """Varied strings. With `cover`, the first few use every rule."""
        mode = lib.EDUCE_GENERATE_COVER if cover else lib.EDUCE_GENERATE_RANDOM
        return self._generate(max_length, mode=mode, count=count, seed=seed)

    def generate_all(self, max_length: int) -> list[Text]:
        """Every string up to a length, shortest first."""
        return self._generate(max_length, mode=lib.EDUCE_GENERATE_ALL)

    def compare(self, other: Grammar, *, max_length: int | None = None) -> Comparison:
        options = Options("educe_compare_options", max_length=max_length)
        found = ffi.new("educe_comparison *")
        with Job() as job:
            job.call(lib.educe_grammar_compare, self._handle, other._handle, options.pointer, found)
        raw = [taken(found.difference, found.difference_size)] if found.difference else []
        difference = self._strings(raw)[0] if raw else None
        return Comparison(difference, found.in_first, found.exact, found.checked_below)

    def export(self, to: ExportFormat, *, name: str | None = None) -> str:
        return written(lib.educe_grammar_export, self._handle, c_string(to), c_string(name))

    def __contains__(self, text: Text) -> bool:
        return self.check(text).accepted

    def __str__(self) -> str:
        return written(lib.educe_grammar_write, self._handle)

    def __repr__(self) -> str:
        return f"Grammar({str(self)!r})"

    def __reduce__(self) -> tuple[type[Grammar], tuple[str]]:
        return Grammar, (str(self),)

    def _repr_svg_(self) -> str:
        return self.export("svg")

    def _generate(self, max_length: int | None, **fields: int) -> list[Text]:
        options = Options(
            "educe_generate_options",
            has_max_length=max_length is not None,
            max_length=max_length,
            **fields,
        )
        with Job() as job:
            return self._strings(
                job.pieces(lib.educe_grammar_generate, self._handle, options.pointer)
            )

    def _strings(self, raw: list[bytes]) -> list[Text]:
        as_bytes = lib.educe_grammar_encoding(self._handle) == lib.EDUCE_ENCODING_BYTES
        return [each if as_bytes else decode(each) for each in raw]
