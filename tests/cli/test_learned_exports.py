"""From real files to a grammar, and from there through each tool, on members and near misses."""

import json
import shutil
import unittest
from pathlib import Path

from consumers import drivers
from consumers.grammar_mutator import complaints
from harness import ROOT, CommandTest

PENLIGHT = Path("/usr/share/lua/5.1/pl")
ORACLE = f"lua5.4 {ROOT / 'bench/auto/formats/lua.lua'}"


@unittest.skipUnless(PENLIGHT.is_dir() and shutil.which("lua5.4"), "needs Lua and Penlight")
class LearnedExportTest(CommandTest):
    def generate(self, *options):
        lines = self.educe("grammar", "generate", "lua", "--format", "jsonl", *options)
        return [json.loads(line) for line in lines.split("\n")[:-1]]

    def export(self, to):
        return self.educe("grammar", "export", "lua", "--to", to)

    def make_cases(self):
        files = sorted(PENLIGHT.glob("*.lua"), key=lambda path: path.stat().st_size)
        self.educe("grammar", "learn", *files[:20], "--oracle-server", ORACLE, "-o", "lua")
        inputs = [path.read_text() for path in files[:6]]
        inputs += self.generate("--cover", "-n", 60, "--max-length", 80)
        inputs += self.generate("--near-misses", "-n", 80, "--max-length", 80)
        inputs += self.generate("--near-misses", "-n", 5, "--like", *files[:4])
        self.write("inputs", "".join(json.dumps(text) + "\n" for text in inputs))
        result = self.educe_json("grammar", "check", "lua", "--jsonl", "inputs", status=1)
        self.assertGreaterEqual(result["accepted"], 66)
        return inputs, [each["accepted"] for each in result["inputs"]]

    def assert_nearly_agrees(self, expected, found):
        """Longest matches may lose a generated member, but no real file, and they add nothing."""
        self.assertTrue(all(found[:6]))
        self.assertFalse(any(b and not a for a, b in zip(expected, found, strict=True)))
        self.assertGreater(sum(found), 0.9 * sum(expected))

    def test_lua(self):
        inputs, expected = self.make_cases()
        verdicts = {}
        if drivers.LIBLLAMA:
            verdicts["llama.cpp"], stacks = drivers.llama_verdicts(self.export("gbnf"), inputs)
            self.assertLessEqual(stacks, 500)
        if drivers.LLGUIDANCE_PYTHON:
            verdicts["llguidance"] = drivers.llguidance_verdicts(self.export("gbnf"), inputs)
        if drivers.lark:
            verdicts["Lark"] = drivers.lark_verdicts(drivers.lark.Lark(self.export("lark")), inputs)
        if drivers.HAS_ANTLR:
            self.write("Grammar.g4", self.export("antlr-tokens"))
            drivers.antlr_build(self.folder)
            cases = [("Grammar", text) for text in inputs]
            verdicts["ANTLR"], _ = drivers.antlr_verdicts(self.folder, cases)
            if self.export("antlr") != self.export("antlr-tokens"):
                self.assert_nearly_agrees(expected, verdicts.pop("ANTLR"))
        for tool, found in verdicts.items():
            wrong = [text for text, a, b in zip(inputs, expected, found, strict=True) if a != b]
            self.assertEqual(wrong, [], tool)
        self.assertIn("%ignore", self.export("lark"))
        self.assertIn("-> skip", self.export("antlr-tokens"))
        self.assertEqual(complaints(json.loads(self.export("fuzzer-json"))), [])


if __name__ == "__main__":
    unittest.main()
