"""A rule learner that scikit-learn's tools can drive. It needs NumPy, and not scikit-learn."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ._native import encode
from ._tables import is_table
from .data import Data, class_of
from .errors import InputError
from .rule_learning import learn_rule
from .rules import Rule


class RuleClassifier:
    """Learns a rule for each class but the commonest, or for True or 1 against False or 0.

    X is a pandas or Polars table, a matrix whose columns are called x0, x1 and so on, or a list of
    lines. A rule may look at the rows around a row, so their order matters. In y, None and NaN are
    no label. A row that no rule picks gets the remaining class.
    """

    _estimator_type = "classifier"
    _PARAMETERS = "group_by", "time", "fields", "ignore"

    def __init__(
        self,
        *,
        group_by: str | Sequence[str] | None = None,
        time: str | None = None,
        fields: str | Sequence[str] | None = None,
        ignore: str | Iterable[str] = (),
    ):
        self.group_by, self.time, self.fields, self.ignore = group_by, time, fields, ignore

    def fit(self, X: Any, y: Iterable[Any]) -> RuleClassifier:
        import numpy

        data, marks = self._data(X), list(y)
        if len(marks) != len(data):
            raise InputError(f"X has {len(data)} rows, and y has {len(marks)} labels")
        known = {row: mark for row, mark in enumerate(marks, 1) if class_of(mark) is not None}
        counts = Counter(known.values())
        if len(counts) < 2:
            raise InputError("y needs labels of two classes at least")
        self.classes_ = numpy.array(sorted(counts))
        self._rest = min(counts) if set(counts) == {0, 1} else counts.most_common(1)[0][0]
        self.rules_: dict[Any, Rule] = {}
        for name, _ in counts.most_common():
            if name != self._rest:
                labels = {row: bool(mark == name) for row, mark in known.items()}
                learned = learn_rule(data, labels, validate=False, ignore=self.ignore)
                self.rules_[name] = learned.rule
        return self

    def predict(self, X: Any) -> Any:
        """Where rules overlap, the rarer class wins."""
        import numpy

        if not hasattr(self, "rules_"):
            raise InputError("call fit before predict")
        data = self._data(X)
        predicted = numpy.full(len(data), self._rest, dtype=self.classes_.dtype)
        for name, rule in self.rules_.items():
            predicted[rule.match(data).mask] = name
        return predicted

    def score(self, X: Any, y: Iterable[Any]) -> float:
        """The accuracy on the rows that have a label."""
        pairs = zip(self.predict(X), y)
        right = [bool(ours == mark) for ours, mark in pairs if class_of(mark) is not None]
        return sum(right) / len(right)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._PARAMETERS}

    def set_params(self, **parameters: Any) -> RuleClassifier:
        for name, value in parameters.items():
            if name not in self._PARAMETERS:
                raise ValueError(f"RuleClassifier has no parameter {name!r}")
            setattr(self, name, value)
        return self

    def __sklearn_tags__(self) -> Any:
        from importlib import import_module

        tags = import_module("sklearn.utils")
        return tags.Tags("classifier", tags.TargetTags(True), classifier_tags=tags.ClassifierTags())

    def _data(self, X: Any) -> Data:
        options: dict[str, Any] = {"group_by": self.group_by, "time": self.time}
        if is_table(X):
            return Data(X, **options)
        rows = X.tolist() if hasattr(X, "tolist") else list(X)
        if all(isinstance(row, str) for row in rows):
            text = "".join(row.rstrip("\r\n").replace("\n", " ") + "\n" for row in rows)
            return Data(encode(text), unit="line", format="text", fields=self.fields, **options)
        cells = ({f"x{i}": cell for i, cell in enumerate(row) if cell == cell} for row in rows)
        text = "".join(json.dumps(row, default=str) + "\n" for row in cells)
        return Data(encode(text), format="jsonl", **options)
