"""What a learned grammar says of itself, and learning from a folder."""

import re
import tempfile
import unittest
from pathlib import Path

import educe

SUM = re.compile(r"[0-9]+(\+[0-9]+)*")


class Account(unittest.TestCase):
    def test_a_folder_with_a_readme(self):
        with tempfile.TemporaryDirectory() as folder:
            for number in range(1, 11):
                Path(folder, f"{number}.sum").write_text("+".join(["12"] * number))
            Path(folder, "README").write_text("Sums")
            with self.assertWarnsRegex(Warning, "README"):
                learned = educe.learn_grammar(Path(folder), SUM.fullmatch)
        self.assertEqual((learned.recall, learned.precision, learned.failed), (1, 1, False))
        self.assertEqual((learned.unexplained, learned.missed), (0, None))
        self.assertEqual(learned.details["samples_left_out"], 1)

    def test_failure_comes_with_a_valid_input_that_is_missed(self):
        learned = educe.learn_grammar(["1+22+333", "4+5"], SUM.fullmatch, max_queries=4)
        self.assertEqual((learned.failed, learned.finished, learned.unexplained), (True, False, 2))
        self.assertTrue(SUM.fullmatch(learned.missed))


if __name__ == "__main__":
    unittest.main()
