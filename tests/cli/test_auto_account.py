"""What `grammar learn` says about its result, and how it takes a folder as it lies."""

import json
import random
import sys
import unittest

from harness import ROOT, CommandTest

SERVER = """
import json, os, re, sys
for line in sys.stdin:
    text = json.loads(line)
    print(int(bool({test})), flush=True)
"""
LISTS = r"re.fullmatch(r'\s*\[\s*(\d+\s*(,\s*\d+\s*)*)?\]\s*', text, re.A)"


class Account(CommandTest):
    def oracle(self, test):
        self.write("oracle.py", SERVER.format(test=test))
        return f"--oracle-server={sys.executable} oracle.py"

    def write_lists(self, count):
        rng = random.Random(0)
        for number in range(count):
            self.write(
                f"s/{number % 3}/{number}.txt", f"{rng.sample(range(999), number % 7 + 1)}\n"
            )

    def saved(self):
        return (self.folder / "g.grammar").read_text()

    def learn(self, test, *options, status=0):
        words = ("grammar", "learn", "s", self.oracle(test), "-o", "g.grammar", "--json", *options)
        done = self.run_educe(*words, status=status)
        return json.loads(done.stdout), done.stderr

    def test_recall_is_measured_on_a_fifth_of_the_samples(self):
        self.write_lists(30)
        outcome, _ = self.learn(LISTS)
        self.assertEqual((outcome["recall"], outcome["recall_trials"]), (1, 6))
        self.assertEqual((outcome["unexplained"], outcome["missed"]), (0, None))
        self.assertIn("It accepted 6 of 6 samples before", self.saved())

    def test_a_grammar_that_only_lists_the_samples_is_a_failure(self):
        rng = random.Random(0)
        words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=12)) for _ in range(40)]
        for word in words:
            self.write(f"s/{word}", word)
        outcome, said = self.learn(f"text in {words}", "--max-queries=3000", status=2)
        self.assertEqual((outcome["failed"], outcome["recall"]), (True, 0))
        self.assertIn("Learning failed", said)
        self.assertIn("Learning failed", self.saved())

    def test_unexplained_samples_are_named_with_a_small_input_that_is_missed(self):
        self.write_lists(30)
        outcome, said = self.learn(LISTS, "--max-queries=45", status=2)
        self.assertEqual(outcome["samples_covered"] + outcome["unexplained"], 30)
        self.assertEqual(len(outcome["unexplained_samples"]), outcome["unexplained"])
        self.assertIn(outcome["unexplained_samples"][0], said)
        self.assertIsInstance(json.loads(outcome["missed"]), list)

    def test_a_folder_is_taken_as_it_lies(self):
        self.write_lists(12)
        self.write("s/README.md", "# Lists\n")
        self.write("s/empty.txt", "")
        self.write("s/logo.png", b"\x89PNG\r\n")
        self.write("s/windows.txt", b"\xef\xbb\xbf[1,\r\n 2]\r\n")
        (self.folder / "s/dangling.txt").symlink_to("nowhere")
        outcome, said = self.learn(LISTS)
        self.assertEqual((outcome["samples"], outcome["samples_left_out"]), (13, 4))
        for name in "README.md", "empty.txt", "logo.png", "dangling.txt":
            self.assertIn(name, said)
        self.assertIn("4 unusable samples were left out", self.saved())
        self.assertIn("accept", self.educe("grammar", "check", "g.grammar", "s/windows.txt"))

    def test_the_run_stops_if_most_samples_are_unusable(self):
        self.write("s/good", "[1]")
        for bad, complaint in (b"[", "rejects"), (b"\xff", "not UTF-8"):
            self.write("s/a", bad)
            self.write("s/b", bad * 2)
            self.assertIn(complaint, self.educe_error("grammar", "learn", "s", self.oracle(LISTS)))

    def test_crashes_are_counted_in_the_summary_and_the_grammar(self):
        self.write_lists(12)
        outcome, _ = self.learn(f"os.abort() if text == '[,]' or text == '' else {LISTS}")
        self.assertGreater(outcome["crashes"], 0)
        self.assertIn(f"The oracle had {outcome['crashes']} crash", self.saved())

    def test_a_huge_sample_is_learned_from_excerpts(self):
        rng = random.Random(0)
        rows = [f"[{rng.randrange(999)}, [{rng.randrange(9)}]]" for _ in range(40_000)]
        rows[23_456] = "[-1.5]"
        self.write("s/huge.json", "[" + ",\n".join(rows) + "]")
        server = f"--oracle-server={sys.executable} {ROOT / 'examples/parser/json_oracle.py'}"
        outcome = self.educe_json("grammar", "learn", "s", server, "-o", "g.grammar")
        self.assertEqual((outcome["samples_covered"], outcome["recall"]), (1, 1))

    def test_a_thousand_samples_cost_little_more_than_a_hundred(self):
        self.write_lists(100)
        few, _ = self.learn(LISTS)
        self.write_lists(1000)
        many, _ = self.learn(LISTS)
        self.assertLess(many["queries"], 2 * few["queries"])
        self.assertEqual(many["samples_covered"], 1000)


if __name__ == "__main__":
    unittest.main()
