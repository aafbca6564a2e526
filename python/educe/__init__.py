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
from .grammars import Comparison, Disagreements, Grammar, Mutator, Verdict
from .oracles import Oracle
from .rule_classifier import RuleClassifier
from .rule_learning import (
    Dialogue,
    LearnedRule,
    LearnedRules,
    Precision,
    Question,
    Score,
    learn_extraction,
    learn_normal,
    learn_rule,
    score,
)
from .rules import Automaton, Explanation, Matches, Rule

__version__ = _string(_lib.educe_version())

__all__ = [
    "Automaton", "Comparison", "Data", "Dialogue", "Disagreements", "Error", "Explanation",
    "FileError", "Fit", "Grammar", "GrammarLearner", "Index", "InputError", "Labels",
    "LearnedGrammar", "LearnedRule", "LearnedRules", "LearningInterrupted", "LimitError", "Matches",
    "Mutator", "Notice", "Oracle", "OracleError", "OutOfMemoryError", "Overruled", "Position",
    "Precision", "Question", "Rule", "RuleClassifier", "Score", "StaleError", "Verdict", "fit",
    "index_shards", "learn_extraction", "learn_grammar", "learn_normal", "learn_rule", "score",
    "write_index",
]  # fmt: skip
