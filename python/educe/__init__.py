"""Learns exact, readable rules and grammars from a few examples. See docs/python.md."""

from ._native import lib as _lib
from ._native import string as _string
from .answers import Answers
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
from .exact import ExactRule, learn_exact
from .fitting import Fit, FitQuestion, Index, Overruled, choose, fit, index_shards, write_index
from .grammar_learning import GrammarLearner, LearnedGrammar, LearningInterrupted, learn_grammar
from .grammars import Comparison, Disagreements, Grammar, Mutator, Verdict
from .learn_index import LearnIndex, write_learn_index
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
    "Answers", "Automaton", "Comparison", "Data", "Dialogue", "Disagreements", "Error", "ExactRule",
    "Explanation", "FileError", "Fit", "FitQuestion", "Grammar", "GrammarLearner", "Index",
    "InputError", "Labels", "LearnIndex", "LearnedGrammar", "LearnedRule", "LearnedRules",
    "LearningInterrupted", "LimitError", "Matches", "Mutator", "Notice", "Oracle", "OracleError",
    "OutOfMemoryError", "Overruled", "Position", "Precision", "Question", "Rule", "RuleClassifier",
    "Score", "StaleError", "Verdict", "choose", "fit", "index_shards", "learn_exact",
    "learn_extraction", "learn_grammar", "learn_normal", "learn_rule", "score", "write_index",
    "write_learn_index",
]  # fmt: skip
