"""`educe rule exact`, and the example of the lower bounds."""

import random
import re
import subprocess
import unittest

from harness import EDUCE, ROOT, CommandTest


class Exact(CommandTest):
    def task(self, word, labels):
        self.write("word", word)
        self.write("labels", "".join(f"{at}\t{int(yes)}\n" for at, yes in labels.items()))
        return ["rule", "exact", "word", "labels", "--unit", "byte"]

    def picked(self, rule, data, *options):
        return self.educe("rule", "match", rule, data, "--positions", *options).split()

    def test_a_saved_rule_generalises(self):
        chance = random.Random(1)
        word = "".join(chance.choices("aaabc", k=2000))
        truth = {
            at
            for run in re.finditer("(?<=b)a+", word)
            for at in range(run.start() + 1, run.end() + 1)
        }
        labels = {at: at in truth for at in chance.sample(range(10, 2000), 100)}
        found = self.educe_json(*self.task(word, labels), "-o", "found")
        self.assertEqual((found["errors"], found["rank"]), (0, 2))
        self.assertLess(len(found["rule"]), 120)
        picked = set(map(int, self.picked("found", "word", "--unit", "byte")))
        self.assertLessEqual(picked ^ truth, set(range(10)))

    def test_a_proof_that_nothing_fits_saves_nothing(self):
        command = self.task("a" * 20, {9: 1, 10: 0})
        self.assertIn(
            "Proved: no first-order formula of rank 2", self.educe(*command, "-o", "r", status=1)
        )
        self.assertFalse((self.folder / "r").exists())
        self.assertFalse(
            self.educe_json(*command, "--logic", "mso", "--rank", 3, status=1)["exists"]
        )
        self.assertTrue(self.educe_json(*command, "--rank", 0, "--parameters", 1)["exists"])

    def test_the_local_learner_overrules_the_odd_label(self):
        labels = {at: 30 <= at < 60 or at == 80 for at in range(1, 100)}
        found = self.educe_json(*self.task("a" * 100, labels), "--logic", "quantifier-free")
        self.assertEqual(found["errors"], 1)
        self.assertRegex(found["rule"], r"= y1 <=? x <=? y2$")

    def test_rows_take_their_letters_from_a_column(self):
        self.write("t.csv", "case,step name\n1,open\n2,it's\n1,it's\n2,open\n1,open\n")
        self.write("labels", "2\t0\n3\t0\n4\t0\n5\t1\n6\t1\n")
        command = ["rule", "exact", "t.csv", "labels", "--group-by", "case", "-o", "r"]
        self.assertIn("--column", self.educe_error(*command))
        for options in [[], ["--logic", "quantifier-free"]]:
            self.educe(*command, "--column", "step name", *options)
            self.assertEqual(self.picked("r", "t.csv", "--group-by", "case"), ["5", "6"])

    def test_bounds_and_mistakes_are_named(self):
        command = self.task("abab", {1: 1, 2: 0})
        self.assertIn("up to rank 6", self.educe_error(*command, "--rank", 7))
        self.assertIn("tuples", self.educe_error(*command, "--logic", "existential", "--arity", 2))
        self.educe_error(*command, "-o", "labels")
        self.assertEqual((self.folder / "labels").read_text(), "1\t1\n2\t0\n")

    def test_local_learners_fail_where_the_indexed_fit_succeeds(self):
        shown = subprocess.check_output(
            [ROOT / "examples/mso-paper/lower-bounds", EDUCE], text=True
        )
        results = re.findall(
            r"gets (\d+) of 7 labels wrong; .* gets (\d+) wrong, with y = (\d+)", shown
        )
        self.assertEqual(len(results), 6)
        self.assertTrue(all(int(local) > 0 and fit == "0" for local, fit, _ in results))
        self.assertEqual(len({place for _, _, place in results[:3]}), 3)


if __name__ == "__main__":
    unittest.main()
