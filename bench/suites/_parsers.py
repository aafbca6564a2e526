"""Five real parsers written in Python, with files for them from Debian's packages.

usage: _parsers.py NAME   Serves that parser as an oracle.
"""

from __future__ import annotations

import ast
import json
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

Parse = Callable[[str], object]
"""Raises, or returns False, for an input that is not valid."""


def whole(text: str) -> Iterator[str]:
    yield text


def without_directives(text: str) -> Iterator[str]:
    yield re.sub(r"(?m)^[ \t]*#(.*\\\n)*.*\n", "", text)


def compiled_patterns(source: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(source)) if "re.compile(" in source else ():
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "re.compile":
            pattern = getattr(node.args[0], "value", None)
            if isinstance(pattern, str) and len(node.args) == 1:
                yield pattern


def function(module: str, name: str) -> Callable[[], Parse]:
    def load() -> Parse:
        found: Parse = getattr(import_module(module), name)
        return found

    return load


def ini() -> Parse:
    module = import_module("configparser")
    return lambda text: module.RawConfigParser(strict=False).read_string(text)


def c() -> Parse:
    """pycparser takes no comments, so they are blanked."""
    parser = import_module("pycparser").CParser()
    pieces = re.compile(r"""//.*|/\*[\s\S]*?\*/|("(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*')""")

    def parse(text: str) -> object:
        parser.clex.lexer.begin("INITIAL")
        return parser.parse(pieces.sub(lambda piece: piece[1] or " ", text))

    return parse


def css() -> Parse:
    """tinycss2 returns its errors as nodes."""
    tinycss2 = import_module("tinycss2")

    def is_sound(node: object) -> bool:
        kind, inside = getattr(node, "type", ""), getattr(node, "content", None) or []
        if kind == "qualified-rule":
            inside = tinycss2.parse_declaration_list(inside)
        elif kind == "at-rule" and getattr(node, "lower_at_keyword", "") == "media":
            inside = tinycss2.parse_rule_list(inside)
        elif kind == "declaration":
            inside = getattr(node, "value", [])
        return kind != "error" and all(map(is_sound, [*getattr(node, "prelude", []), *inside]))

    return lambda text: all(map(is_sound, tinycss2.parse_stylesheet(text)))


@dataclass(frozen=True)
class Parser:
    load: Callable[[], Parse]
    sources: str
    """A pattern for the paths of its own code."""
    packages: str
    files: str
    inputs: Callable[[str], Iterator[str]] = whole


PARSERS = {
    "toml": Parser(function("tomllib", "loads"), "/tomllib/", "rust-src", "*.toml"),
    "ini": Parser(ini, "/configparser.py", "systemd fail2ban", "*.[cs][oe][nr][fv]*"),
    "regex": Parser(
        function("re._parser", "parse"),
        "/re/_parser.py",
        "libpython3.11-stdlib python3-docutils python3-pip",
        "*.py",
        compiled_patterns,
    ),
    "css": Parser(css, "/tinycss2/", "python3-django sphinx-common libjs-codemirror", "*.css"),
    "c": Parser(c, r"/pycparser/c_(lexer|parser)", "gnulib libgsl-dev", "*.c", without_directives),
}


def accepts(parse: Parse, text: str) -> bool:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return parse(text) is not False
        except Exception:
            return False


def server_command(name: str) -> str:
    return f"{sys.executable} {Path(__file__).resolve()} {name}"


if __name__ == "__main__":
    served = PARSERS[sys.argv[1]].load()
    for line in sys.stdin:
        print(int(accepts(served, json.loads(line))), flush=True)
