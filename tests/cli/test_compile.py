"""`educe rule compile`, with MONA as an independent second opinion."""

import json
import random
import shutil
import subprocess
import sys
import unittest

from harness import ROOT, CommandTest

sys.path.append(str(ROOT / "bench"))
import mona  # noqa: E402


class RandomFormula:
    def __init__(self, seed, letters):
        self.random = random.Random(seed)
        self.alphabet = mona.Alphabet(letters)

    def term(self, names):
        base = self.random.choice([names[-1], names[-1], *names, *names, "first", "last"])
        offset = self.random.choice([0, 0, 0, 0, 0, 0, 1, -1, 2, -2])
        return mona.Term(base, abs(offset) if base == "first" else offset)  # MONA refuses 0 - 1

    def atom(self, names, sets):
        kind = self.random.random()
        if sets and kind < 0.4:
            return mona.member(self.term(names), self.random.choice(sets))
        if kind < 0.65:
            return self.alphabet.test(self.term(names), self.random.randint(1, self.alphabet.size))
        relation = self.random.choice(["<", "<=", "=", "!=", ">=", ">"])
        return mona.order(self.term(names), relation, self.term(names[:-1] or names))

    def formula(self, size, names, sets=()):
        kind = self.random.random()
        word = self.random.choice(["exists", "forall"])
        if size == 0:
            return self.atom(names, sets)
        if kind < 0.1:
            return ~self.formula(size - 1, names, sets)
        if kind < 0.35:
            name = f"z{len(names)}"
            return mona.quantify(word, name, self.formula(size - 1, [*names, name], sets))
        if kind < 0.45 and size > 3:
            name = f"S{len(sets)}"
            return mona.quantify(word, name, self.formula(size - 1, names, [*sets, name]))
        left = self.random.randrange(size)
        parts = [self.formula(part, names, sets) for part in (left, size - 1 - left)]
        return mona.join(self.random.choice(["and", "and", "or", "->", "<->"]), parts)


class Compile(CommandTest):
    def states(self, rule, *options):
        return self.educe_json("rule", "compile", "-e", rule, *options)["states"]

    @unittest.skipUnless(shutil.which("mona"), "mona is not installed")
    def test_mona_builds_the_same_automata(self):
        sizes = set()
        for seed in range(150):
            maker = RandomFormula(seed, 12 if seed % 5 == 0 else 3)
            names = ["x", "y"][: 1 + seed % 2]
            rule = mona.Rule(maker.alphabet, maker.formula(2 + seed % 11, names), names)
            text = rule.text()
            with self.subTest(rule=text.educe):
                command = ["mona", "-q", "-w", self.folder / self.write("r.mona", text.mona)]
                expected = mona.read_mona(rule, subprocess.check_output(command, text=True))
                dot = self.educe("rule", "compile", "-e", text.educe, "--dot")
                self.assertEqual(mona.read_dot(rule, dot), expected)
                self.assertEqual(self.states(text.educe), len(expected))
                sizes.add(len(expected))
        self.assertGreater(len(sizes), 15)

    def test_formula_1_has_seven_states(self):
        shown = self.educe("rule", "compile", ROOT / "examples/mso-paper/formula-1.rule")
        self.assertRegex(shown, r"states +7 ")

    def test_the_rule_may_come_from_standard_input(self):
        shown = self.educe("rule", "compile", "-", "--json", stdin="\ufeffrule(x) =\r\n x is 'a'")
        self.assertEqual(json.loads(shown)["states"], 3)

    def test_the_unit_decides_what_can_occur(self):
        neither = "rule(x) = not x is 'a' and not x is [^a]"
        self.assertEqual(self.states(neither, "--unit", "byte"), 1)
        self.assertEqual(self.states(neither, "--unit", "line"), 3)
        self.assertEqual(self.states("rule(x) = x is 'a' and x is 'A'", "--unit", "base"), 3)
        self.assertEqual(self.states("rule(x) = x.p is 'a' and x.q is 'b'"), 3)
        self.assertEqual(self.states("rule(x) = x.p > 5 and x.p < 3"), 1)
        error = self.educe_error(
            "rule", "compile", "-e", "rule(x) = x starts 'a'", "--unit", "line"
        )
        self.assertIn("-e:1:11: 'starts' needs the unit", error)

    def test_a_blow_up_is_blamed_on_its_subformula(self):
        self.write("r", "rule(x) = x is 'b'\n  and x - 40 is 'a'")
        error = self.educe_error("rule", "compile", "r", "--max-states", 5000)
        self.assertIn("r:2:7: the automaton for `x - 40 is 'a'` needs more states", error)

    def test_hostile_text_stays_text_in_a_drawing(self):
        dot = self.educe(
            "rule", "compile", "--dot", "-e", r"""rule(x) = x is '"]; a -> b \\N &lt;\x1b'"""
        )
        self.assertNotIn("\x1b", dot)
        if shutil.which("dot"):
            drawn = subprocess.check_output(["dot", "-Tsvg"], input=dot, text=True)
            self.assertEqual(drawn.count('class="node"'), 3)
            self.assertIn(r"\\N &amp;lt;\x1b", drawn)

    def test_too_large_a_drawing_is_refused(self):
        done = self.run_educe("rule", "compile", "--dot", "-e", "rule(x) = x - 16 is 'a'", status=2)
        self.assertEqual(done.stdout, "")
        self.assertIn("too many to draw", done.stderr)

    def test_mistaken_arguments_are_named(self):
        self.assertIn("needs -e", self.educe_error("rule", "compile", "rule(x) = true"))
        self.assertIn("a rule is missing", self.educe_error("rule", "compile"))


if __name__ == "__main__":
    unittest.main()
