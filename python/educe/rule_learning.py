"""Learning a rule from labels, answers, examples or normal data, and scoring one."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ._native import FilePath, Job, Options, Progress, c_string, encode, ffi, lib, string, written
from .data import Data, DataLike, Labels, LabelsLike, Position, as_data, as_labels, position_of
from .errors import InputError
from .fitting import Overruled
from .learn_index import LearnIndex, data_and_index
from .rules import Rule

_REASONS = {
    lib.EDUCE_ASK_DISPUTED: "disputed",
    lib.EDUCE_ASK_UNSEEN: "unseen",
    lib.EDUCE_ASK_PICKED: "picked",
    lib.EDUCE_ASK_SEARCHED: "searched",
}


@dataclass(frozen=True)
class Question:
    """A position whose label would help. It is "disputed", "unseen", "picked" or "searched"."""

    position: Position
    text: str
    reason: str


@dataclass(frozen=True)
class Precision:
    """On all of the data, from so many random picks, with its 95% interval."""

    estimate: float
    low: float
    high: float
    sampled: int


@dataclass(frozen=True)
class Score:
    """How a rule treats labels. `wrong` has the first 10,000 errors."""

    precision: float
    recall: float
    f1: float
    accuracy: float
    wrong: list[Overruled]


def _question(asked: Any) -> Question:
    return Question(position_of(string(asked.position)), string(asked.text), _REASONS[asked.reason])


def _overruled(labels: Any, count: int) -> list[Overruled]:
    return [
        Overruled(position_of(string(labels[i].position)), labels[i].yes, string(labels[i].text))
        for i in range(count)
    ]


class LearnedRule:
    """`f1` is cross-validated, and None if there were too few labels for that. `works` is false if
    the rule is only the least bad. `rivals` fit as well, and `overruled` has the first errors.

    `ask` are the positions to label next. `precision` is None until those of `check` have labels.
    """

    def __init__(self, found: Any):
        self.rule = Rule(string(found.text))
        self.works: bool = found.works
        self.errors: int = found.training.missed + found.training.false_alarms
        validated = found.validation.found + found.validation.missed
        self.f1: float | None = lib.educe_confusion_f1(found.validation) if validated else None
        self.picks: int = found.picks
        self.share: float = found.share
        self.rivals = [Rule(string(found.rivals[i].text)) for i in range(found.rival_count)]
        self.overruled = _overruled(found.overruled, found.overruled_count)
        self.ask = [_question(found.questions[i]) for i in range(found.question_count)]
        known = found.precision
        self.check = [_question(known.checks[i]) for i in range(known.check_count)]
        self.precision = (
            Precision(known.right / known.sampled, known.low, known.high, known.sampled)
            if known.sampled
            else None
        )


class LearnedRules:
    """A rule for each class. Labels of yes and no make the one class "yes", which `rule` gives."""

    def __init__(self, handle: Any, data: Data, labels: Labels | None):
        self._handle, self._data, self._labels = handle, data, labels
        self.classes: dict[str, LearnedRule] = {}
        for i in range(lib.educe_learned_count(handle)):
            found = lib.educe_learned_get(handle, i)
            self.classes[string(found.class_name) if found.class_name else "yes"] = LearnedRule(
                found
            )

    @property
    def rule(self) -> Rule:
        if len(self.classes) > 1:
            raise InputError("there is a rule for each class: choose one from `classes`")
        return next(iter(self.classes.values())).rule

    def save_report(self, path: FilePath) -> None:
        """Writes the page of --report."""
        labels = self._labels._handle if self._labels else ffi.NULL
        with self._data._lock, Job() as job:
            handles = self._handle, self._data._handle, labels
            job.call(lib.educe_learned_save_report, *handles, c_string(path))

    def __repr__(self) -> str:
        return written(lib.educe_learned_write_report, self._handle)


def _options(validate: bool, ignore: str | Iterable[str] = (), index: object = None) -> Options:
    names = ignore if isinstance(ignore, str) else ",".join(ignore)
    return Options(
        "educe_learn_options", skip_validation=not validate, ignore=names or None, index=index
    )


def learn_rule(
    data: DataLike | LearnIndex,
    labels: LabelsLike,
    *,
    validate: bool = True,
    ignore: str | Iterable[str] = (),
    threads: int = 0,
    progress: Progress | None = None,
) -> LearnedRules:
    """Searches for a short rule that explains the labels, and tests none of the fields `ignore`."""
    data, index = data_and_index(data)
    labels, options = as_labels(labels), _options(validate, ignore, index)
    with data._lock, Job(threads, progress) as job:
        learned = job.create(
            "educe_learned", lib.educe_rule_learn, data._handle, labels._handle, options.pointer
        )
    return LearnedRules(learned, data, labels)


def learn_extraction(
    data: DataLike,
    examples: Mapping[int, str] | FilePath,
    *,
    validate: bool = True,
    progress: Progress | None = None,
) -> LearnedRules:
    """Learns a rule for `Rule.extract`, from the text that is wanted from some lines, by number.

    A `Data` must have the unit "char".
    """
    data, options = data if isinstance(data, Data) else Data(data, unit="char"), _options(validate)
    if isinstance(examples, (str, os.PathLike)):
        given = ffi.NULL, 0, c_string(examples)
    elif any("\n" in wanted or "\r" in wanted for wanted in examples.values()):
        raise InputError("the text that is wanted lies within one line")
    else:
        text = encode("".join(f"{line:d}\t{wanted}\n" for line, wanted in examples.items()))
        given = text, len(text), ffi.NULL
    with data._lock, Job(progress=progress) as job:
        learned = job.create(
            "educe_learned", lib.educe_rule_learn_extraction, data._handle, *given, options.pointer
        )
    return LearnedRules(learned, data, None)


def learn_normal(
    data: DataLike,
    *,
    ignore: str | Iterable[str] = (),
    threads: int = 0,
    progress: Progress | None = None,
) -> LearnedRules:
    """Takes all of the data as normal. The rule picks what breaks its habits."""
    data, options = as_data(data), _options(True, ignore)
    with data._lock, Job(threads, progress) as job:
        learned = job.create(
            "educe_learned", lib.educe_rule_learn_normal, data._handle, options.pointer
        )
    return LearnedRules(learned, data, None)


def score(rule: Rule | str, data: DataLike, labels: LabelsLike, *, threads: int = 0) -> Score:
    rule = Rule(rule) if isinstance(rule, str) else rule
    data, labels = rule._data(data), as_labels(labels)
    with data._lock, Job(threads) as job:
        handles = rule._handle, data._handle, labels._handle
        found = job.create("educe_score", lib.educe_rule_score, *handles)
    return Score(
        lib.educe_confusion_precision(found.counts),
        lib.educe_confusion_recall(found.counts),
        lib.educe_confusion_f1(found.counts),
        lib.educe_confusion_accuracy(found.counts),
        _overruled(found.wrong, found.wrong_count),
    )


class Dialogue:
    """Learning by questions, on data that is prepared once.

    It starts from the labels in the file `answers`, which need not exist, and saves each answer
    there at once. `labels` are further ones to start from.
    """

    def __init__(
        self,
        data: DataLike | LearnIndex,
        labels: Mapping[Any, Any] | None = None,
        *,
        answers: FilePath | None = None,
        ignore: str | Iterable[str] = (),
        threads: int = 0,
    ):
        data, index = data_and_index(data)
        self._data, self._given, self._threads = data, dict(labels or {}), threads
        options = _options(True, ignore, index)
        with data._lock, Job(threads) as job:
            where = c_string(answers), ffi.NULL, data._handle
            self._answers = job.create(
                "educe_answers", lib.educe_answers_open, *where, borrows=data
            )
            options.pointer.whole_records = lib.educe_answers_are_keyed(self._answers)
            known = self._labels(job)
            start = data._handle, known._handle, options.pointer
            self._handle = job.create(
                "educe_dialogue", lib.educe_dialogue_new, *start, borrows=(data, index)
            )

    @property
    def question(self) -> Question | None:
        """What to answer next, if anything is left."""
        with self._data._lock:
            asked = lib.educe_dialogue_question(self._handle)
            return _question(asked) if asked else None

    @property
    def present(self) -> LearnedRule:
        """What a quick search makes of the answers so far."""
        with self._data._lock:
            return LearnedRule(lib.educe_dialogue_rule(self._handle))

    def context(self, width: int = 100) -> str:
        """The question's position among its neighbours."""
        with self._data._lock, Job() as job:
            return job.text(lib.educe_dialogue_write_context, self._handle, width)

    def answer(self, yes: bool) -> None:
        with self._data._lock, Job(self._threads) as job:
            if asked := lib.educe_dialogue_question(self._handle):
                mark = b"yes" if yes else b"no"
                job.call(lib.educe_answers_add, self._answers, asked.position, mark)
            self._reply(job, lib.EDUCE_REPLY_YES if yes else lib.EDUCE_REPLY_NO)

    def undo(self) -> None:
        with self._data._lock, Job(self._threads) as job:
            job.call(lib.educe_answers_undo, self._answers)
            self._reply(job, lib.EDUCE_REPLY_UNDO)

    def skip(self) -> None:
        with self._data._lock, Job(self._threads) as job:
            self._reply(job, lib.EDUCE_REPLY_SKIP)

    def check(self) -> None:
        """The next questions are those that measure the precision."""
        with self._data._lock, Job(self._threads) as job:
            self._reply(job, lib.EDUCE_REPLY_CHECK)

    def search(self, text: str) -> None:
        """The next few questions are positions that hold this text."""
        with self._data._lock, Job(self._threads) as job:
            job.call(lib.educe_dialogue_search, self._handle, c_string(text))

    def learn(self) -> LearnedRules:
        """What `learn_rule` gives for all the labels and answers."""
        with self._data._lock, Job(self._threads) as job:
            learned = job.create("educe_learned", lib.educe_dialogue_learn, self._handle)
            return LearnedRules(learned, self._data, self._labels(job))

    def _reply(self, job: Job, reply: int) -> None:
        job.call(lib.educe_dialogue_reply, self._handle, reply)

    def _labels(self, job: Job) -> Labels:
        labels = Labels().add(self._given)
        job.call(lib.educe_answers_labels, self._answers, labels._handle, ffi.NULL)
        return labels
