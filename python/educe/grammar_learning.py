"""Learning a grammar, from all samples at once or from one at a time."""

from __future__ import annotations

import json
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Union

from ._native import (
    FilePath,
    Job,
    Options,
    Progress,
    Text,
    c_string,
    depending_on,
    encode,
    ffi,
    lib,
    string,
    written,
)
from .grammars import Grammar
from .oracles import OpenOracle, Oracle
from .rules import Rule

OracleLike = Union[Oracle, Callable[[Any], object]]


class LearnedGrammar:
    """A grammar, and how it was learned. `details` is what the command prints with --json.

    If a budget ran out, `finished` is false, `reason` says why and `grammar` is the best so far.
    `failed` is true if that is wrong more often than right. `recall` and `precision` are estimates,
    or None. The rules miss `unexplained` samples, and the small valid input `missed`.
    """

    def __init__(self, handle: Any, samples: Any):
        self._handle = handle
        self._samples = samples
        self.grammar = Grammar._of(depending_on(handle, handle.grammar))
        self.finished: bool = handle.end == lib.EDUCE_LEARNING_FINISHED
        self.reason = string(handle.reason)
        self.queries: int = handle.queries
        self.details: dict[str, Any] = json.loads(written(lib.educe_grammar_result_json, handle))
        self.failed: bool = handle.failed
        self.recall: float | None = self.details["recall"]
        self.precision: float | None = self.details["precision"]
        self.unexplained: int = handle.unexplained
        self.missed: Text | None = None
        if handle.missed:
            raw = bytes(ffi.buffer(handle.missed, handle.missed_size))
            is_text = lib.educe_grammar_encoding(handle.grammar) == lib.EDUCE_ENCODING_TEXT
            self.missed = raw.decode() if is_text else raw

    def save_report(self, path: FilePath) -> None:
        """Writes the page of --report."""
        with Job() as job:
            job.call(lib.educe_grammar_save_report, self._handle, self._samples, c_string(path))

    def __str__(self) -> str:
        return written(lib.educe_grammar_result_describe, self._handle)

    def _repr_svg_(self) -> str:
        return self.grammar._repr_svg_()


class LearningInterrupted(KeyboardInterrupt):
    """Ctrl-C stopped the learning. `best` is the result so far."""

    def __init__(self, best: LearnedGrammar):
        super().__init__()
        self.best = best


def _sample_list(job: Job, texts: Iterable[Text], encoding: int) -> Any:
    samples = job.create("educe_samples", lib.educe_samples_new, encoding)
    for raw in map(encode, texts):
        job.call(lib.educe_samples_add, samples, raw, len(raw))
    return samples


def _sample_files(job: Job, path: os.PathLike[str], encoding: int) -> Any:
    samples = job.create("educe_samples", lib.educe_samples_new, encoding)
    lib.educe_samples_skip_unusable(samples)
    job.call(lib.educe_samples_read, samples, c_string(path), lib.EDUCE_SAMPLES_FILES)
    return samples


class _Setting:
    """The options of a learner, with everything that they point at."""

    def __init__(
        self,
        job: Job,
        oracle: OracleLike | None,
        unit: str | None = None,
        teacher: Grammar | Rule | None = None,
        start: Grammar | None = None,
        negatives: Iterable[Text] | None = None,
        **plain: Any,
    ):
        self.encoding = lib.EDUCE_ENCODING_BYTES if unit == "byte" else lib.EDUCE_ENCODING_TEXT
        self.oracle = None
        if oracle is not None:
            described = oracle if isinstance(oracle, Oracle) else Oracle(oracle)
            self.oracle = OpenOracle(job, described, self.encoding)
        self.options = Options(
            "educe_grammar_learn_options",
            oracle=self.oracle.handle if self.oracle else None,
            teacher=teacher._handle if isinstance(teacher, Grammar) else None,
            teacher_rule=teacher._handle if isinstance(teacher, Rule) else None,
            start=start._handle if start else None,
            negatives=None if negatives is None else _sample_list(job, negatives, self.encoding),
            **plain,
        )
        if unit:
            slot = ffi.addressof(self.options.pointer, "unit")
            job.call(lib.educe_grammar_unit_named, c_string(unit), slot)

    def learn(self, job: Job, samples: Any, function: Any, *arguments: Any) -> LearnedGrammar:
        learned = LearnedGrammar(job.create("educe_grammar_result", function, *arguments), samples)
        if isinstance(job.raised, KeyboardInterrupt):
            raise LearningInterrupted(learned) from job.raised
        return learned


def learn_grammar(
    samples: Sequence[Text] | os.PathLike[str],
    oracle: OracleLike | None = None,
    *,
    threads: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> LearnedGrammar:
    """Learns from samples, and from an oracle: any callable that is true for valid strings.

    The samples are a list, or the Path of a folder of files.
    The options are the fields of educe_grammar_learn_options, such as `learner`, `formalism`,
    `unit`, `teacher`, `k` and `max_queries`. Samples of bytes make the unit "byte".
    """
    if isinstance(samples, (str, bytes)):
        raise TypeError("the samples must be a list of strings, or a Path")
    if not isinstance(samples, os.PathLike) and samples and isinstance(samples[0], bytes):
        options.setdefault("unit", "byte")
    with Job(threads, progress) as job:
        setting = _Setting(job, oracle, **options)
        try:
            if isinstance(samples, os.PathLike):
                listed = _sample_files(job, samples, setting.encoding)
            else:
                listed = _sample_list(job, samples, setting.encoding)
            return setting.learn(
                job, listed, lib.educe_grammar_learn, listed, setting.options.pointer
            )
        finally:
            if setting.oracle:
                setting.oracle.close()


class GrammarLearner:
    """Takes one sample at a time, and has a hypothesis after each. Options: see learn_grammar."""

    def __init__(self, oracle: OracleLike | None = None, *, threads: int = 0, **options: Any):
        self._threads = threads
        self._lock = threading.Lock()
        with Job(threads) as job:
            self._setting = _Setting(job, oracle, **options)
            self._samples = _sample_list(job, [], self._setting.encoding)
            self._handle = job.create(
                "educe_grammar_learner",
                lib.educe_grammar_learner_new,
                self._setting.options.pointer,
                borrows=self._setting,
            )

    def add(self, sample: Text) -> None:
        raw = encode(sample)
        with self._lock, self._job() as job:
            job.call(lib.educe_grammar_learner_add, self._handle, raw, len(raw))
            job.call(lib.educe_samples_add, self._samples, raw, len(raw))

    def result(self) -> LearnedGrammar:
        with self._lock, self._job() as job:
            return self._setting.learn(
                job, self._samples, lib.educe_grammar_learner_result, self._handle
            )

    def _job(self) -> Job:
        job = Job(self._threads)
        if self._setting.oracle:
            self._setting.oracle.job = job
        return job
