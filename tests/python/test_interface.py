"""The C interface keeps the promises of educe/core.h. At a release, `--record` notes it anew."""

import re
import sys
import unittest
from pathlib import Path

from educe._native import ffi, lib

RECORD = Path(__file__).with_name("interface.txt")
TYPES = ffi.list_types()[0]
FUNCTIONS = [name for name in dir(lib) if name.startswith("educe_")]

# Of the first version, and older than the pattern of names.
IRREGULAR = """ask choose fit fit_apply fit_save_report free match_collect match_count
    match_positions match_write save suggest version would_replace write_json_string
    write_printable""".split()

# These are handed over by a pointer to one struct.
GROWING = """disagreements error fit_result grammar_result learned_rule match_batch matches question
    score""".split()


def describe_type(name):
    kind = ffi.typeof(name)
    if kind.kind == "enum":
        yield from (f"{constant} = {value}" for constant, value in kind.relements.items())
    elif kind.kind == "struct" and kind.fields:
        fields = (
            f"{f}@{at.offset}:{ffi.sizeof(at.type)}" for f, at in kind.fields if f != "reserved"
        )
        yield from (f"{name}.{field}" for field in fields)
        if name.removeprefix("educe_") not in GROWING:
            yield f"{name} has {ffi.sizeof(kind)} bytes"


def describe():
    """All that a compiled program relies on, one fact a line."""
    for name in TYPES:
        yield from describe_type(name)
    for name in FUNCTIONS:
        yield ffi.typeof(getattr(lib, name)).cname.replace("(*)", f" {name}", 1)


class Interface(unittest.TestCase):
    @unittest.skipIf(ffi.sizeof("void *") != 8, "the record is of 64-bit machines")
    def test_all_that_was_released_still_holds(self):
        self.assertEqual(set(RECORD.read_text().splitlines()) - set(describe()), set())

    def test_options_have_room_to_grow(self):
        for name in TYPES:
            if name.endswith("_options"):
                self.assertEqual(ffi.typeof(name).fields[-1][0], "reserved", name)

    def test_functions_are_named_after_a_type(self):
        pattern = re.compile(f"({'|'.join(TYPES)})_")
        others = [name.removeprefix("educe_") for name in FUNCTIONS if not pattern.match(name)]
        self.assertEqual(others, IRREGULAR)


if __name__ == "__main__":
    if sys.argv[1:] == ["--record"]:
        RECORD.write_text("".join(f"{fact}\n" for fact in describe()))
    else:
        unittest.main()
