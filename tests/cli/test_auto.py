"""`grammar learn` with the default learner."""

import shutil
import subprocess
import unittest
from pathlib import Path

from harness import EDUCE, ROOT, CommandTest

LISTS = 'value = [0-9]+ | "[" (value ("," value)*)? "]"\n'


class Auto(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("lists.grammar", LISTS)
        self.write("samples.txt", "[1,[22,3],[]]\n405\n")

    def learn(self, *options):
        return ("grammar", "learn", "--lines", "samples.txt", "--teacher=lists.grammar", *options)

    def test_the_grammar_reads_like_the_true_one(self):
        learned = self.educe(*self.learn())
        self.assertIn("The oracle accepted 100 of 100 generated strings.", learned)
        self.assertRegex(learned, r'"\[" \((\w+) \("," \1\)\*\)\? "\]"')
        self.assertIn("%token DIGITS = [0-9]+", learned)

    def test_it_is_deterministic(self):
        self.assertEqual(self.educe(*self.learn("--threads=1")), self.educe(*self.learn()))

    def test_continuing_asks_less_than_starting_again(self):
        first = self.educe_json(*self.learn("-o", "first.grammar"))
        again = self.educe_json(*self.learn("--start=first.grammar", "-o", "again.grammar"))
        self.assertLess(again["queries"], first["queries"])
        self.educe("grammar", "compare", "again.grammar", "lists.grammar", "--max-length=5")

    def test_continuing_from_a_large_grammar_loses_nothing(self):
        words = [
            first + second
            for first in "bdfgk"
            for second in ("ar", "el", "im", "on", "ut", "ash", "eth", "ink")
        ]
        rules = " | ".join(f'"{word}" ' + "NUMBER " * (1 + n % 3) for n, word in enumerate(words))
        head = "%skip [ \\n]\n%apart [a-z0-9] [a-z0-9]\n%token NUMBER = [0-9]+\n%start file\n"
        self.write("old.grammar", f'{head}file = (step ";")+\nstep = {rules}\n')
        self.write("lists.grammar", f'{head}file = (step ";")+\nstep = {rules} | "(" file ")"\n')
        self.write("samples.txt", "(bar 1; bel 2 3;);\n")
        outcome = self.educe_json(*self.learn("--start=old.grammar", "-o", "new.grammar"))
        self.assertEqual(outcome["unexplained"], 0)
        self.write(
            "old.jsonl",
            self.educe("grammar", "generate", "old.grammar", "--format=jsonl", "-n", 200),
        )
        self.educe("grammar", "check", "new.grammar", "--jsonl=old.jsonl")

    def test_a_negative_example_must_be_invalid(self):
        self.write("fine.txt", "[7]")
        self.assertIn("oracle accepts it", self.educe_error(*self.learn("--negative=fine.txt")))

    def test_a_sample_may_be_huge(self):
        self.write("samples.txt", "1" * 70_000)
        self.assertIn("[0-9]+", self.educe(*self.learn()))

    def test_without_an_oracle_it_says_which_learner_it_chose(self):
        self.write("samples.txt", "".join("(" * n + "x" + ")" * n + "\n" for n in range(1, 9)))
        done = self.run_educe("grammar", "learn", "--lines", "samples.txt", "-o", "g.grammar")
        self.assertIn("auto chose the substitutable", done.stderr)
        self.write("deep.txt", "(" * 20 + "x" + ")" * 20)
        self.assertTrue(
            self.educe("grammar", "check", "g.grammar", "deep.txt").startswith("accept")
        )

    @unittest.skipUnless(
        shutil.which("luac5.4") and Path("/usr/share/lua/5.1/pl").exists(),
        "lua5.4 and lua-penlight are needed",
    )
    def test_the_lua_example(self):
        shown = subprocess.check_output([ROOT / "examples/lua/run", EDUCE], text=True, timeout=300)
        self.assertRegex(shown, r"accept\s+unseen.lua\nreject\s+broken.lua")


if __name__ == "__main__":
    unittest.main()
