"""What AFL++'s Grammar Mutator needs of a grammar, after its f1_c_gen.py and f1_g4_translate.py.

No package has it. Its build turns the rules into C, and into a grammar for ANTLR.
"""

import graphlib
import re

ESCAPES = str.maketrans({"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"})


def left_corners(rules):
    empty = set()
    while grown := {
        name
        for name in rules.keys() - empty
        if any(all(part in empty for part in rule) for rule in rules[name])
    }:
        empty |= grown
    corners = {name: set() for name in rules}
    for name, alternatives in rules.items():
        for rule in alternatives:
            for part in rule:
                corners[name].add(part)
                if part not in empty:
                    break
    return corners


def complaints(rules):
    parts = {part for alternatives in rules.values() for rule in alternatives for part in rule}
    texts = parts - rules.keys()
    constants = [name[1:-1].replace("-", "_").upper() for name in rules] + ["TERM__"]
    found = [f"{name} is no name in C" for name in rules if not re.fullmatch(r"<[\w-]+>", name)]
    found += [f"two names become {name}" for name in constants if constants.count(name) > 1]
    # A C string is as long as its text only in ASCII, and \x00 swallows a digit after it.
    found += [
        f"{text!r} breaks a C string" for text in texts if not re.fullmatch(r"[\0-\x7f]", text)
    ]
    found += [
        f"a rule of {name} would become a loop"
        for name, alternatives in rules.items()
        if any(rule[-1:] == [name] for rule in alternatives)
    ]
    if rules.keys() - parts != {"<start>"}:
        found.append("the start is not the one name that no rule uses")
    try:
        graphlib.TopologicalSorter(left_corners(rules)).prepare()
    except graphlib.CycleError as cycle:
        found.append(f"left recursion through {cycle.args[1]}")
    return found


def antlr_grammar(name, rules):
    """A parser rule for each name and a token for each text, with which it reads its seeds."""

    def written(part):
        return f"node_{part[1:-1]}" if part in rules else f"'{part.translate(ESCAPES)}'"

    lines = [f"grammar {name};", "start : node_start EOF ;", "OTHER : . ;"]
    for head, alternatives in rules.items():
        body = " | ".join(" ".join(map(written, rule)) for rule in alternatives)
        lines.append(f"{written(head)} : {body} ;")
    return "\n".join(lines)
