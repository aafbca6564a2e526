"""Files that were saved in each format keep opening. Those in stored/ are never made again."""

import shutil
import unittest

from harness import ROOT, CommandTest


class Format1(CommandTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/cli/stored/format-1", self.folder, dirs_exist_ok=True)

    def test_rule(self):
        self.assertEqual(self.educe("rule", "match", "fitted.rule", "data.fa", "--count"), "597\n")

    def test_a_later_rule_is_refused(self):
        self.write("later.rule", "rule(x) = true\n# educe rule format 3\n")
        self.assertIn("later educe", self.educe_error("rule", "match", "later.rule", "data.fa"))

    def test_index(self):
        inputs = ["fitted.rule", "data.fa", "labels.tsv", "--index", "data.index"]
        ranges = self.educe_json("rule", "fit", *inputs)["ranges"]
        self.assertEqual(ranges, {"y": {"first": "one:408", "last": "two:71"}})

    def test_grammar(self):
        words = self.educe("grammar", "generate", "learned.grammar", "--all", "--max-length", 4)
        self.assertEqual(sorted(words.split()), ["aabb", "ab", "abbb"])

    def test_cache(self):
        before = (self.folder / "queries.cache").read_bytes()
        oracle = ["--oracle", "grep -Eqx ab|aabb|a+b{3,}", "--cache", "queries.cache"]
        self.educe("grammar", "learn", "--lines", "samples.txt", "--learner", "primal", *oracle)
        self.assertTrue((self.folder / "queries.cache").read_bytes().startswith(before))


if __name__ == "__main__":
    unittest.main()
