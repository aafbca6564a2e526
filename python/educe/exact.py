"""Searching every formula within bounds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ._native import Job, Options, Progress, constant, decode, ffi, lib, taken
from .data import DataLike, LabelsLike, as_labels
from .learn_index import LearnIndex, data_and_index
from .rules import Rule

Logic = Literal["first-order", "mso", "quantifier-free", "existential"]

_USUAL_PARAMETERS = {"quantifier-free": 2, "existential": lib.EDUCE_EXACT_MAX_PARAMETERS}


@dataclass(frozen=True)
class ExactRule:
    """`rank` is what the rule needed, and `errors` the number of labels that it contradicts."""

    rule: Rule
    rank: int
    errors: int
    error_weight: float


def learn_exact(
    data: DataLike | LearnIndex,
    labels: LabelsLike,
    *,
    logic: Logic = "first-order",
    rank: int = 2,
    parameters: int | None = None,
    arity: int = 1,
    column: str | None = None,
    progress: Progress | None = None,
) -> ExactRule | None:
    """A formula within the bounds, or None if it is proved that none fits. See docs/exact.md."""
    (data, index), labels = data_and_index(data), as_labels(labels)
    options = Options(
        "educe_exact_options",
        logic=constant("EDUCE_LOGIC_", logic.replace("-", "_")),
        rank=rank,
        parameters=_USUAL_PARAMETERS.get(logic, 0) if parameters is None else parameters,
        arity=arity,
        column=column,
        index=index,
    )
    result, text = ffi.new("educe_exact_result *"), ffi.new("char **")
    with data._lock, Job(progress=progress) as job:
        job.call(lib.educe_rule_exact, data._handle, labels._handle, options.pointer, result)
        if not result.rule:
            return None
        job.call(lib.educe_rule_text, ffi.gc(result.rule, lib.educe_rule_free), text)
    return ExactRule(Rule(decode(taken(text[0]))), result.rank, result.errors, result.error_weight)
