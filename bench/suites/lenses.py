"""Grammars with indentation, echoes, lengths and checksums

`check` and `generate` are timed with a grammar that has a lens, and with one of the same shape that
has brackets in its place. Each is checked on strings of its own, and the figures compare bytes a
second on one thread.

For learning, the method is that for real files, with `--unit byte` and no other option. WAV, GIF
and ar files are as Debian ships them. The others hold the values of the JSON files of Debian's
`npm` and `json-schema-test-suite`, written by each format's own library. The parsers are those of
`bench/auto/lensed/parsers.py`, and need Debian's `python3-msgpack`, `python3-cbor2`,
`python3-bson`, `python3-pil` and `python3-arpy`. In the environment, FORMATS may name some formats.
"""

from __future__ import annotations

import json
import os
import random
import statistics
from pathlib import Path

from auto.scoring import MAX_FILE_BYTES, MAX_SAMPLES, MAX_TESTS, Scorer, server_judge
from harness import ROOT, Bench
from suites._formats import unpack

PYTHON = "/usr/bin/python3"
PARSERS = ROOT / "bench" / "auto" / "lensed" / "parsers.py"
JSON_FILES = ("npm json-schema-test-suite", "*.json")
HALVES = {
    "tuned on": {
        "msgpack": JSON_FILES,
        "wav": ("lbreakout2-data tuxpaint-data xboard", "*.wav"),
        "gif": ("apache2-data wordpress", "*.gif"),
    },
    "kept aside": {"cbor": JSON_FILES, "bson": JSON_FILES, "ar": ("mingw-w64-i686-dev", "*.a")},
}

# A grammar with slots, and what fills them with the lens and without.
SHAPES = {
    "indentation": (
        r"""{0}
        %skip " "
        block = (value "=" value {1} | "if" value ":" {1} {2} block {3})+
        value = NAME | "(" value ("," value)* ")"
        %token NAME = [a-h]+""",
        ('%indent comment "#" join "()"', "NEWLINE", "INDENT", "DEDENT"),
        ("", r'"\n"', '"{"', '"}"'),
    ),
    "echoes": (
        r'element = "<" {0} ">" [a-z ]* (element [a-z ]*)* "</" {1} ">"',
        ("<tag> [a-z]+ </tag>", "same(tag)"),
        ("[a-z]+", "[a-z]+"),
    ),
    "lengths and checksums": (
        r"""%unit byte
        file = ({0} [A-Z]{{4}} {1} [^;]* {2})+""",
        ("u32be(length d) <b>", "<d>", "</d> </b> u32be(crc32 b)"),
        ("[^]{4}", "", '";" [^]{3}'),
    ),
}


def time_grammar(bench: Bench, text: str) -> tuple[float, float]:
    """The bytes a second of `generate` and of `check`."""
    grammar = bench.write("timed.grammar", text)
    educe = [str(bench.educe), "grammar"]
    options = ["-n", str(bench.size(100_000, 200)), "--format=jsonl", "--threads=1"]
    made = bench.time([*educe, "generate", grammar, *options], runs=3)
    size = sum(len(json.loads(line)) for line in made.output.split("\n") if line)
    strings = bench.write("timed.jsonl", made.output)
    check = [*educe, "check", str(grammar), "--jsonl", str(strings), "--threads=1"]
    checked = bench.time(check, runs=3, status=(0,), keep_output=False)
    return size / made.seconds, size / checked.seconds


def time_lenses(bench: Bench) -> None:
    for name, (shape, *fillings) in SHAPES.items():
        lensed, plain = (time_grammar(bench, shape.format(*slots)) for slots in fillings)
        for verb, ours, theirs in zip(("generate", "check"), lensed, plain, strict=True):
            detail = f"{ours / 1e6:.0f} MB/s against {theirs / 1e6:.0f}"
            bench.figure(f"`{verb}` with {name}", ours / theirs, "x", detail=detail, at_least=1 / 3)


def read_inputs(bench: Bench, name: str, packages: str, pattern: str) -> list[str]:
    """The distinct inputs in a fixed shuffle, with U+00bb for the byte bb."""
    paths: list[Path] = [
        path
        for package in packages.split()
        for path in unpack(package).rglob(pattern)
        if path.is_file() and 0 < path.stat().st_size <= MAX_FILE_BYTES
    ]
    if pattern == "*.json":
        lines = bench.output([PYTHON, PARSERS, name, *paths]).splitlines()
        texts = (json.loads(line) for line in lines)
    else:
        texts = (path.read_bytes().decode("latin-1") for path in paths)
    inputs = sorted({text for text in texts if text})
    random.Random(0).shuffle(inputs)
    return inputs


def score_format(bench: Bench, name: str, inputs: list[str]) -> float:
    server = f"{PYTHON} {PARSERS} {name}"
    with server_judge(server) as truth:
        valid = [text for text in inputs if truth([text])[0]]
        valid = valid[: bench.size(MAX_SAMPLES + MAX_TESTS, 10)]
        cut = len(valid) * MAX_SAMPLES // (MAX_SAMPLES + MAX_TESTS)
        options = ["--unit=byte", f"--oracle-server={server}"]
        scorer = Scorer(bench.educe, bench.scratch, bench.size(500, 20))
        score = scorer.score(valid[:cut], valid[cut:], truth, *options)
    bench.figure(f"F1, {name}", score.f1, detail=str(score))
    return score.f1


def run(bench: Bench) -> None:
    if "FORMATS" not in os.environ:
        time_lenses(bench)
    bench.need("apt-get", PYTHON)
    wanted = os.environ.get("FORMATS", "wav" if bench.quick else "")
    for half, formats in HALVES.items():
        f1 = [
            score_format(bench, name, read_inputs(bench, name, *files))
            for name, files in formats.items()
            if name in (wanted or name).split()
        ]
        if f1:
            bench.figure(f"Mean F1, formats {half}", statistics.mean(f1), at_least=0.8)
