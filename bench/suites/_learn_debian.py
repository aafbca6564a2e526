"""Tasks for `rule learn` on files that Debian ships, with the truth from a parser or a field."""

from __future__ import annotations

import ast
import gzip
import io
import json
import re
import tokenize
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

PYTHON = Path(ast.__file__).parent
DPKG_LOG = Path("/var/log/dpkg.log")
DPKG_FIELDS = r"/^\S+ \S+ (?<step>status \S+|\S+) (?<package>[^ :]+):/"


@dataclass(frozen=True)
class Marked:
    """Lines, each with its label."""

    suffix: str
    lines: list[tuple[str, bool]]
    options: tuple[str, ...] = ()


def sources(*names: str) -> list[str]:
    return [(PYTHON / f"{name}.py").read_text() for name in names]


def packages() -> list[dict[str, str]]:
    paragraphs = Path("/var/lib/dpkg/status").read_text().strip().split("\n\n")
    return [dict(re.findall(r"^([\w-]+): (.*)", paragraph, re.M)) for paragraph in paragraphs]


def changelogs() -> list[str]:
    names = "bash", "coreutils", "sed", "tar", "grep", "gzip", "findutils", "diffutils"
    paths = [Path("/usr/share/doc", name, "changelog.Debian.gz") for name in names]
    texts = [gzip.decompress(path.read_bytes()) for path in paths if path.exists()]
    return b"".join(texts).decode(errors="replace").splitlines()


def comments_in_headers() -> Marked:
    lines = []
    for name in "stdio", "unistd", "signal", "stdlib", "string", "time":
        text = Path(f"/usr/include/{name}.h").read_text()
        blanked = re.sub(r"/\*.*?\*/", lambda m: re.sub(r"[^\n]+", "\0", m[0]), text, flags=re.S)
        lines += [(a, b.strip() == "\0") for a, b in zip(text.split("\n"), blanked.split("\n"))]
    return Marked(".txt", lines)


def exits_of_functions() -> Marked:
    lines = []
    for text in sources("argparse", "tarfile", "zipfile", "inspect"):
        exits = ast.Return, ast.Raise, ast.Break, ast.Continue
        wanted = {node.lineno for node in ast.walk(ast.parse(text)) if isinstance(node, exits)}
        lines += [(line, n in wanted) for n, line in enumerate(text.split("\n"), 1)]
    return Marked(".txt", lines)


def called_names() -> Marked:
    lines = []
    for text in sources("shutil", "smtplib", "ftplib", "netrc"):
        calls = [node.func for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)]
        ends = {(call.end_lineno, call.end_col_offset) for call in calls}
        tokens = tokenize.generate_tokens(io.StringIO(text).readline)
        lines += [
            (t.string, t.end in ends) for t in tokens if t.type in (tokenize.NAME, tokenize.OP)
        ]
    return Marked(".txt", lines, ("--unit", "word"))


def library_packages() -> Marked:
    shown = "Package", "Priority", "Installed-Size", "Architecture", "Multi-Arch", "Description"
    rows = sorted(packages(), key=lambda row: row["Package"][::-1][1::2])
    lines = [
        (json.dumps({k: row[k] for k in shown if k in row}), row.get("Section") == "libs")
        for row in rows
    ]
    return Marked(".jsonl", lines)


def trigger_work() -> Marked:
    """The lines of dpkg.log about triggers, with those that only their context shows to be."""
    lines, running = [], None
    for line in DPKG_LOG.read_text().splitlines():
        words = line.split()
        running = words[3] if words[2] == "trigproc" else running if running in words else None
        lines.append((line, bool(running) or "triggers-" in line))
    return Marked(".log", lines)


LABELLED: dict[str, Callable[[], Marked]] = {
    task.__name__.replace("_", " "): task
    for task in (
        comments_in_headers,
        exits_of_functions,
        called_names,
        library_packages,
        trigger_work,
    )
}


def captures(lines: list[str], pattern: str) -> list[tuple[str, str]]:
    return [(line, found[1]) for line in lines if (found := re.search(pattern, line))]


def header_lines() -> list[str]:
    return Path("/usr/include/elf.h").read_text().splitlines()


def python_lines() -> list[str]:
    return "".join(sources("argparse", "tarfile", "zipfile", "inspect")).splitlines()


EXTRACTIONS: dict[str, Callable[[], list[tuple[str, str]]]] = {
    "maintainer": lambda: captures(changelogs(), r"^ -- (.*?) <"),
    "bug number": lambda: captures(changelogs(), r"(?i)closes: *#(\d+)"),
    "macro value": lambda: captures(header_lines(), r"^#\s*define\s+\w+\s+(\w+)(?:\s|$)"),
    "defined name": lambda: captures(python_lines(), r"^\s*(?:def|class) (\w+)[(:]"),
    "package": lambda: captures(DPKG_LOG.read_text().splitlines(), r" ([a-z][\w.+-]*):(?:a\w+) "),
}
