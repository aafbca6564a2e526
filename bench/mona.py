"""Formulas in educe's syntax and MONA's side by side, and MONA's automata in educe's terms.

MONA reads a letter as the binary digits of its number. The number 0 is any letter that no test
names, and so is every number past the last letter.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

State = TypeVar("State", bound=Hashable)
Symbol = tuple[int, frozenset[str]]
"""A letter's number, and the variables that are marked."""


@dataclass(frozen=True)
class Text:
    educe: str
    mona: str

    def __invert__(self) -> Text:
        return Text(f"not ({self.educe})", f"~({self.mona})")


@dataclass(frozen=True)
class Term:
    base: str
    offset: int = 0

    def text(self) -> Text:
        shift = f" {'+' if self.offset > 0 else '-'} {abs(self.offset)}" if self.offset else ""
        base = {"first": "0", "last": "max($)"}.get(self.base, self.base)
        return Text(self.base + shift, base + shift)


def atom(educe: str, mona: str, *terms: Term) -> Text:
    """MONA's terms are always defined: they run past the end, and stop at the start."""
    guards = [f"{t.text().mona} in $" for t in terms if t.offset > 0]
    guards += [f"{Term(t.base).text().mona} >= {-t.offset}" for t in terms if t.offset < 0]
    return Text(educe, "(" + " & ".join([*guards, mona]) + ")")


def order(left: Term | str, relation: str, right: Term | str) -> Text:
    terms = [Term(t) if isinstance(t, str) else t for t in (left, right)]
    a, b = (t.text() for t in terms)
    mona = f"{a.mona} {relation.replace('!', '~')} {b.mona}"
    return atom(f"{a.educe} {relation} {b.educe}", mona, *terms)


def member(term: Term, name: str) -> Text:
    return atom(f"{term.text().educe} in {name}", f"{term.text().mona} in {name}", term)


def join(word: str, parts: Iterable[Text]) -> Text:
    symbol = {"and": "&", "or": "|", "->": "=>", "<->": "<=>"}[word]
    listed = list(parts)
    return Text(
        "(" + f" {word} ".join(part.educe for part in listed) + ")",
        "(" + f" {symbol} ".join(part.mona for part in listed) + ")",
    )


def quantify(word: str, name: str, body: Text) -> Text:
    mona = {"exists": "ex", "forall": "all"}[word] + ("2" if name[0].isupper() else "1")
    return Text(f"({word} {name}: {body.educe})", f"({mona} {name}: {body.mona})")


@dataclass(frozen=True)
class Alphabet:
    size: int
    """The letters are numbered from 1 to this."""

    @property
    def digits(self) -> list[str]:
        return [f"D{i}" for i in range(self.size.bit_length())]

    @staticmethod
    def spell(number: int) -> str:
        return chr(ord("a") + number - 1) if number <= 26 else f"w{number}"

    def test(self, term: Term | str, number: int) -> Text:
        term = Term(term) if isinstance(term, str) else term
        at = term.text()
        bits = [
            f"{at.mona} {'in' if number >> i & 1 else 'notin'} {digit}"
            for i, digit in enumerate(self.digits)
        ]
        return atom(f"{at.educe} is '{self.spell(number)}'", " & ".join(bits), term)


@dataclass(frozen=True)
class Rule:
    alphabet: Alphabet
    body: Text
    variables: Sequence[str] = ("x",)
    """The instance variable, then the parameters."""

    def text(self) -> Text:
        head = "; ".join(filter(None, [*self.variables[:1], ", ".join(self.variables[1:])]))
        lines = ["m2l-str", *(f"var1 {name}" for name in self.variables)]
        lines += [*(f"var2 {digit}" for digit in self.alphabet.digits), self.body.mona]
        return Text(f"rule({head}) = {self.body.educe}\n", ";\n".join(lines) + ";\n")

    def symbols(self) -> list[Symbol]:
        marks = [
            frozenset(chosen)
            for count in range(len(self.variables) + 1)
            for chosen in itertools.combinations(self.variables, count)
        ]
        return list(itertools.product(range(self.alphabet.size + 1), marks))


def canonical(
    rule: Rule,
    start: State,
    step: Callable[[State, Symbol], State],
    accepts: Callable[[State], bool],
) -> list[tuple[bool, list[int]]]:
    """The minimal automaton by Moore's algorithm, with its states in breadth-first order."""
    symbols, states, numbers, table = rule.symbols(), [start], {start: 0}, []
    for state in states:
        targets = [step(state, symbol) for symbol in symbols]
        for target in targets:
            if target not in numbers:
                numbers[target] = len(states)
                states.append(target)
        table.append([numbers[target] for target in targets])
    blocks = [int(accepts(state)) for state in states]
    while True:
        seen: dict[tuple[int, ...], int] = {}
        rows = [(blocks[i], *(blocks[t] for t in row)) for i, row in enumerate(table)]
        refined = [seen.setdefault(row, len(seen)) for row in rows]
        if refined == blocks:
            firsts = [blocks.index(block) for block in range(len(seen))]
            return [(accepts(states[i]), [blocks[t] for t in table[i]]) for i in firsts]
        blocks = refined


def read_mona(rule: Rule, output: str) -> list[tuple[bool, list[int]]]:
    """From `mona -w`, which must have been given a rule with a variable."""
    lines = dict(line.split(":", 1) for line in output.splitlines() if ":" in line)
    tracks = lines["DFA for formula with free variables"].split()
    accepting = set(lines["Accepting states"].split())
    edges: dict[str, list[tuple[str, str]]] = {}
    for source, pattern, target in re.findall(r"State (\d+): (\w*) -> state (\d+)", output):
        edges.setdefault(source, []).append((pattern, target))

    def step(state: tuple[str, frozenset[str]], symbol: Symbol) -> tuple[str, frozenset[str]]:
        (source, seen), (letter, marks) = state, symbol
        if not source or seen & marks:
            return "", frozenset()
        ones = marks | {d for i, d in enumerate(rule.alphabet.digits) if letter >> i & 1}
        for pattern, target in edges[source]:
            if all(bit in ("X", str(int(t in ones))) for bit, t in zip(pattern, tracks)):
                return target, seen | marks
        raise ValueError(f"state {source} has no transition")

    def accepts(state: tuple[str, frozenset[str]]) -> bool:
        return state[0] in accepting and len(state[1]) == len(rule.variables)

    # MONA's first transition reads its Boolean variables, of which there are none.
    return canonical(rule, (edges["0"][0][1], frozenset[str]()), step, accepts)


def read_dot(rule: Rule, dot: str) -> list[tuple[bool, list[int]]]:
    """From `educe rule compile --dot`."""
    accepting = set(re.findall(r"(\d+) \[shape=doublecircle", dot))
    edges: dict[str, list[tuple[list[str], str]]] = {}
    for source, target, label in re.findall(r'(\d+) -> (\d+) \[label="(.*)"\]', dot):
        edges.setdefault(source, []).extend((c.split(", "), target) for c in label.split("\\n"))

    def step(state: str, symbol: Symbol) -> str:
        letter, marks = f"'{Alphabet.spell(symbol[0])}'", {f"@{name}" for name in symbol[1]}
        for words, target in edges.get(state, []):
            wanted = {word for word in words if word[0] == "'"}
            marked = {word for word in words if word[0] == "@"}
            if marked == marks and wanted <= {letter} and f"not {letter}" not in words:
                return target
        return "dead"

    return canonical(rule, "0", step, accepting.__contains__)
