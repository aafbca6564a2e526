"""Learns exact, readable rules and grammars from a few examples. See docs/python.md."""

from ._native import lib as _lib
from ._native import string as _string
from .data import Data, Labels, Position
from .errors import (
    Error,
    FileError,
    InputError,
    LimitError,
    Notice,
    OracleError,
    OutOfMemoryError,
    StaleError,
)
from .fitting import Fit, Index, Overruled, fit, index_shards, write_index
from .grammar_learning import GrammarLearner, LearnedGrammar, LearningInterrupted, learn_grammar
from .grammars import Comparison, Grammar, Verdict
from .oracles import Oracle
from .rule_learning import LearnedRule, LearnedRules, learn_rule
from .rules import Automaton, Matches, Rule

__version__ = _string(_lib.educe_version())

__all__ = [
    "Automaton", "Comparison", "Data", "Error", "FileError", "Fit", "Grammar", "GrammarLearner",
    "Index", "InputError", "Labels", "LearnedGrammar", "LearnedRule", "LearnedRules",
    "LearningInterrupted", "LimitError", "Matches", "Notice", "Oracle", "OracleError",
    "OutOfMemoryError", "Overruled", "Position", "Rule", "StaleError", "Verdict", "fit",
    "index_shards", "learn_grammar", "learn_rule", "write_index",
]  # fmt: skip
