"""Grammars that `auto` learns from real files, for the suites that put them to use."""

from __future__ import annotations

import json
import os
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from harness import Bench, Skip
from suites._formats import unpack
from suites._parsers import PARSERS, accepts, server_command

LARGEST_FILE = 3000
SAMPLES, TESTS = 60, 40


@dataclass(frozen=True)
class Learned:
    name: str
    grammar: Path
    samples: list[str]
    tests: list[str]


def write_jsonl(bench: Bench, name: str, texts: list[str]) -> Path:
    return bench.write(name, "".join(json.dumps(text) + "\n" for text in texts))


def generate(bench: Bench, grammar: Path, *options: str | int | Path) -> list[str]:
    lines = bench.output([bench.educe, "grammar", "generate", grammar, "--format=jsonl", *options])
    return [json.loads(line) for line in lines.split("\n")[:-1]]


def valid_inputs(name: str) -> list[str]:
    parser = PARSERS[name]
    try:
        parse = parser.load()
    except ImportError as missing:
        raise Skip(f"{missing.name} is not installed") from None
    roots = map(unpack, parser.packages.split())
    paths = sorted(path for root in roots for path in root.rglob(parser.files) if path.is_file())
    random.Random(0).shuffle(paths)
    texts = (text for path in paths for text in parser.inputs(path.read_text(errors="replace")))
    valid: dict[str, None] = {}
    for text in texts:
        if 0 < len(text) <= LARGEST_FILE and accepts(parse, text):
            valid[text] = None
        if len(valid) == SAMPLES + TESTS:
            break
    return list(valid)


def learned_grammars(bench: Bench) -> Iterator[Learned]:
    """If the environment names a folder in GRAMMARS, they are kept there and not learned twice."""
    bench.need("apt-get")
    names = [name for name in PARSERS if name in os.environ.get("FORMATS", name).split()]
    for name in islice(names, 1, 2) if bench.quick else names:
        inputs = valid_inputs(name)
        cut = len(inputs) * SAMPLES // (SAMPLES + TESTS)
        grammar = Path(os.environ.get("GRAMMARS", bench.scratch), f"{name}.grammar").resolve()
        if not grammar.exists():
            samples = write_jsonl(bench, "samples", inputs[:cut])
            budget = "--max-queries=2000" if bench.quick else "--max-seconds=300"
            oracle = f"--oracle-server={server_command(name)}"
            learn = ["grammar", "learn", "--jsonl", str(samples), oracle, budget]
            bench.time([bench.educe, *learn, "-o", grammar], runs=1, status=None)
        yield Learned(name, grammar, inputs[:cut], inputs[cut:])
