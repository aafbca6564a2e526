"""The examples of fitting give what their texts say."""

import re
import subprocess
import unittest

from harness import EDUCE, ROOT, CommandTest


class Examples(CommandTest):
    def fit(self, rule, word, labels):
        self.write("word", word)
        self.write("labels", "".join(f"{position}\t{mark}\n" for position, mark in labels.items()))
        path = ROOT / "examples/mso-paper" / rule
        return self.educe_json("rule", "fit", path, "word", "labels", "--unit", "byte")

    def test_example_1_finds_the_distant_b(self):
        fit = self.fit("example-1.rule", "a" * 50000 + "baab", {3: 1, 50002: 0})
        self.assertEqual(fit["ranges"], {"y": {"first": 50001, "last": 50001}})

    def test_formula_1_switches_between_the_two_b_blocks(self):
        fit = self.fit("formula-1.rule", "baacaabaabaacaa", {2: 1, 5: 0, 8: 1, 11: 0, 14: 1})
        self.assertEqual((fit["errors"], fit["ranges"]), (0, {"y": {"first": 8, "last": 10}}))

    def test_the_genome_fit_brackets_the_terminus_and_the_origin(self):
        shown = subprocess.check_output([ROOT / "examples/genome/run", EDUCE], text=True)
        ranges = re.findall(r"range from ecoli:(\d+) to ecoli:(\d+)", shown)
        known = re.findall(r"^ecoli:(\d+)$", shown, re.MULTILINE)
        self.assertEqual((len(ranges), len(known)), (2, 2))
        for (first, last), site in zip(ranges, known):
            self.assertLess(int(first), int(site))
            self.assertLess(int(site), int(last))


if __name__ == "__main__":
    unittest.main()
