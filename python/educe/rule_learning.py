"""Learning a rule from labels."""

from __future__ import annotations

from typing import Any

from ._native import FilePath, Job, Options, Progress, c_string, lib, string, written
from .data import Data, DataLike, Labels, LabelsLike, as_data, as_labels, position_of
from .errors import InputError
from .fitting import Overruled
from .rules import Rule


class LearnedRule:
    """`f1` is cross-validated, and None if there were too few labels for that. `works` is false if
    no short rule beats chance. `rivals` fit as well, and `overruled` has the first errors."""

    def __init__(self, found: Any):
        self.rule = Rule(string(found.text))
        self.works: bool = found.works
        self.errors: int = found.training.missed + found.training.false_alarms
        validated = found.validation.found + found.validation.missed
        self.f1: float | None = lib.educe_confusion_f1(found.validation) if validated else None
        self.rivals = [Rule(string(found.rivals[i].text)) for i in range(found.rival_count)]
        self.overruled = [
            Overruled(position_of(string(label.position)), label.yes, string(label.text))
            for label in (found.overruled[i] for i in range(found.overruled_count))
        ]


class LearnedRules:
    """A rule for each class. Labels of yes and no make the one class "yes", which `rule` gives."""

    def __init__(self, handle: Any, data: Data, labels: Labels):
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
        handles = self._handle, self._data._handle, self._labels._handle
        with self._data._lock, Job() as job:
            job.call(lib.educe_learned_save_report, *handles, c_string(path))

    def __repr__(self) -> str:
        return written(lib.educe_learned_write_report, self._handle)


def learn_rule(
    data: DataLike,
    labels: LabelsLike,
    *,
    validate: bool = True,
    threads: int = 0,
    progress: Progress | None = None,
) -> LearnedRules:
    """Searches for a short rule that explains the labels."""
    data, labels = as_data(data), as_labels(labels)
    options = Options("educe_learn_options", skip_validation=not validate)
    with data._lock, Job(threads, progress) as job:
        learned = job.create(
            "educe_learned", lib.educe_rule_learn, data._handle, labels._handle, options.pointer
        )
    return LearnedRules(learned, data, labels)
