"""Grammars: reading, checking, generating, comparing and exporting."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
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
from .errors import InputError
from .oracles import OpenOracle, Oracle

ExportFormat = Literal["lark", "gbnf", "antlr", "antlr-tokens", "fuzzer-json", "ebnf", "svg"]

_CHECKED_AT_ONCE = 4096
# A checker holds on to its working memory, so one that has seen more bytes than this is not kept.
_SHORT_INPUT = 1 << 14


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


@dataclass(frozen=True)
class Disagreements:
    """True if there are any. `only_grammar` and `only_oracle` have the smallest strings that just
    one of the two accepts. Of `tried` strings, `found` were such."""

    only_grammar: list[Text]
    only_oracle: list[Text]
    tried: int
    found: int

    def __bool__(self) -> bool:
        return self.found > 0


class Mutator:
    """Changes a fuzzer's inputs along a grammar, with parts of those that it has seen."""

    def __init__(self, grammar: Grammar, *, seed: int = 0):
        self._lock = threading.Lock()
        self._job = Job()
        self._handle = self._job.create(
            "educe_mutator", lib.educe_mutator_new, grammar._handle, seed, borrows=grammar
        )

    def add(self, text: Text) -> None:
        raw = encode(text)
        with self._lock:
            self._job.call(lib.educe_mutator_add, self._handle, raw, len(raw))

    def mutate(self, text: Text, max_size: int = 1 << 20) -> bytes:
        raw, mutant = encode(text), ffi.new("educe_string *")
        with self._lock:
            self._job.call(lib.educe_mutator_mutate, self._handle, raw, len(raw), max_size, mutant)
            return bytes(ffi.unpack(mutant.bytes, mutant.size))


def sample_list(job: Job, texts: Iterable[Text], encoding: int) -> Any:
    if isinstance(texts, (str, bytes)):
        raise TypeError("the samples must be a list of strings")
    samples = job.create("educe_samples", lib.educe_samples_new, encoding)
    for raw in map(encode, texts):
        job.call(lib.educe_samples_add, samples, raw, len(raw))
    return samples


def _verdict_of(found: Any, tree: str | None) -> Verdict:
    return Verdict(found.accepted, found.line, found.column, string(found.reason), tree)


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
    return list(map(_verdict_of, found, shown))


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
        raw = encode(text)
        verdict, shown = ffi.new("educe_verdict *"), ffi.new("char **")
        with Job() as job:
            try:
                checker = self._idle_checkers.pop()
            except IndexError:
                checker = self._new_checker(job)
            wanted = shown if tree else ffi.NULL
            job.call(lib.educe_checker_check, checker, raw, len(raw), verdict, wanted)
        if len(raw) <= _SHORT_INPUT:
            self._idle_checkers.append(checker)
        return _verdict_of(verdict, decode(taken(shown[0])) if shown[0] else None)

    def check_all(self, texts: Iterable[Text], *, tree: bool = False) -> list[Verdict]:
        """Quicker than `check` for many inputs: all cores work."""
        verdicts: list[Verdict] = []
        rest = map(encode, texts)
        with Job() as job:
            checker = self._new_checker(job)
            while batch := list(islice(rest, _CHECKED_AT_ONCE)):
                verdicts += _check_batch(job, checker, batch, tree)
        return verdicts

    def check_oracle(
        self,
        oracle: Oracle | Callable[[Any], object],
        samples: Iterable[Text] = (),
        *,
        count: int | None = None,
        seed: int = 0,
        shown: int | None = None,
    ) -> Disagreements:
        """Puts members, near misses and the samples to the oracle."""
        encoding = lib.educe_grammar_encoding(self._handle)
        with Job() as job:
            listed = sample_list(job, samples, encoding)
            options = Options(
                "educe_check_oracle_options", count=count, seed=seed, shown=shown, samples=listed
            )
            opened = OpenOracle(
                job, oracle if isinstance(oracle, Oracle) else Oracle(oracle), encoding
            )
            try:
                arguments = self._handle, opened.handle, options.pointer
                found = job.create(
                    "educe_disagreements", lib.educe_grammar_check_oracle, *arguments
                )
            finally:
                opened.close()
        kinds: dict[bool, list[bytes]] = {True: [], False: []}
        for each in (found.smallest[i] for i in range(found.count)):
            kinds[each.in_grammar].append(ffi.unpack(each.bytes, each.size))
        return Disagreements(
            self._strings(kinds[True]),
            self._strings(kinds[False]),
            found.members + found.others,
            found.only_grammar + found.only_oracle,
        )

    def generate(
        self,
        count: int,
        *,
        seed: int = 0,
        max_length: int | None = None,
        cover: bool = False,
        near_misses: bool = False,
        fuzz: bool = False,
        like: Iterable[Text] | None = None,
    ) -> list[Text]:
        """Varied strings. With `cover`, the first few use every rule. `near_misses` are one edit
        outside the language, `fuzz` is a mix to test a parser, and `like` has the models."""
        modes = {
            lib.EDUCE_GENERATE_COVER: cover,
            lib.EDUCE_GENERATE_NEAR_MISSES: near_misses,
            lib.EDUCE_GENERATE_FUZZ: fuzz,
        }
        mode, *others = [mode for mode in modes if modes[mode]] or [lib.EDUCE_GENERATE_RANDOM]
        if others:
            raise InputError("choose either cover or near_misses or fuzz")
        return self._generate(max_length, like, mode=mode, count=count, seed=seed)

    def generate_all(self, max_length: int) -> list[Text]:
        """Every string up to a length, shortest first."""
        return self._generate(max_length, None, mode=lib.EDUCE_GENERATE_ALL)

    def mutator(self, *, seed: int = 0) -> Mutator:
        return Mutator(self, seed=seed)

    def compare(self, other: Grammar, *, max_length: int | None = None) -> Comparison:
        options = Options("educe_compare_options", max_length=max_length)
        found = ffi.new("educe_comparison *")
        with Job() as job:
            job.call(lib.educe_grammar_compare, self._handle, other._handle, options.pointer, found)
        raw = [taken(found.difference, found.difference_size)] if found.difference else []
        difference = self._strings(raw)[0] if raw else None
        return Comparison(difference, found.in_first, found.exact, found.checked_below)

    def tidy(self) -> Grammar:
        """The same language, without useless or redundant rules, and with ? * + for recursion."""
        with Job() as job:
            return Grammar._of(job.create("educe_grammar", lib.educe_grammar_tidy, self._handle))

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

    @cached_property
    def _idle_checkers(self) -> list[Any]:
        """Building one costs far more than a short check. Each serves one thread at a time."""
        return []

    def _new_checker(self, job: Job) -> Any:
        return job.create(
            "educe_checker", lib.educe_checker_new, self._handle, borrows=self._handle
        )

    def _generate(
        self, max_length: int | None, like: Iterable[Text] | None, **fields: int
    ) -> list[Text]:
        encoding = lib.educe_grammar_encoding(self._handle)
        with Job() as job:
            options = Options(
                "educe_generate_options",
                has_max_length=max_length is not None,
                max_length=max_length,
                **fields,
            )
            samples = ffi.NULL if like is None else sample_list(job, like, encoding)
            return self._strings(
                job.pieces(lib.educe_grammar_generate_like, self._handle, samples, options.pointer)
            )

    def _strings(self, raw: list[bytes]) -> list[Text]:
        as_bytes = lib.educe_grammar_encoding(self._handle) == lib.EDUCE_ENCODING_BYTES
        return [each if as_bytes else decode(each) for each in raw]
