"""The index that belongs to no rule."""

import random
import unittest

from harness import CommandTest


class ExactTest(CommandTest):
    def draw(self, rng):
        """Long runs keep the sets of letters apart, which is what low ranks see."""
        records = [
            "".join(
                "".join(rng.choices(rng.sample("ACG", rng.randint(1, 2)), k=rng.randint(1, 40)))
                for _ in range(rng.randint(1, 5))
            )
            for _ in range(rng.choice([1, 1, 4]))
        ]
        self.write("a.fa", "".join(f">r{n}\n{text}\n" for n, text in enumerate(records)))
        places = [f"r{n}:{at + 1}" for n, text in enumerate(records) for at in range(len(text))]
        labels = {place: rng.random() < 0.5 for place in rng.choices(places, k=rng.randint(2, 9))}
        self.write("labels.tsv", "".join(f"{at}\t{int(yes)}\n" for at, yes in labels.items()))
        return labels

    def test_the_verdict_is_that_of_a_search_on_all_the_data(self):
        rng = random.Random(1)
        for trial in range(60):
            labels = self.draw(rng)
            rank, parameters = [(2, 0), (1, 1), (1, 2), (1, 0), (0, 3)][trial % 5]
            exact = f"rule exact a.fa labels.tsv -q {rank} -l {parameters}".split()
            self.educe("rule", "index", "--for-learn", "a.fa", "-o", "a.index")
            indexed = self.run_educe(*exact, "--index", "a.index", "-o", "a.rule", status=(0, 1))
            self.assertEqual(indexed.stderr, "")
            self.run_educe(*exact, status=indexed.returncode)
            if not indexed.returncode:
                picked = self.educe("rule", "match", "a.rule", "a.fa", "--positions", status=(0, 1))
                self.assertEqual({at: at in picked.split() for at in labels}, labels)

    def test_a_higher_rank_reads_the_data(self):
        self.draw(random.Random(2))
        self.educe("rule", "index", "--for-learn", "a.fa")
        words = "rule exact a.fa labels.tsv -q 3 --index a.fa.educe-learn-index".split()
        self.assertIn("all of the data is read", self.run_educe(*words).stderr)


class FileTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.csv", "case,step\n1,a\n2,b\n1,c\n2,a\n")
        self.write("labels.tsv", "2\t1\n5\t0\n")
        self.exact = "rule exact a.csv labels.tsv -g case --column step --index a.index".split()
        self.educe("rule", "index", "--for-learn", "a.csv", "-g", "case", "-o", "a.index")

    def test_an_append_is_taken_in_and_a_change_is_refused(self):
        self.assertIn("Fits all 2", self.educe(*self.exact))
        self.write("a.csv", "case,step\n1,a\n2,b\n1,c\n2,a\n2,b\n")
        self.assertIn("has grown", self.run_educe(*self.exact).stderr)
        self.write("a.csv", "case,step\n1,a\n2,c\n1,c\n2,a\n")
        self.assertIn("stale", self.educe_error(*self.exact))

    def test_the_two_kinds_of_index_are_told_apart(self):
        fit = ["rule", "fit", "-e", "rule(x; y) = x > y", "a.csv"]
        self.assertIn("for learning", self.educe_error(*fit, "labels.tsv", "--index", "a.index"))
        self.educe("rule", "index", *fit[2:], "-o", "a.index")
        self.assertIn("--for-learn", self.educe_error(*self.exact))


if __name__ == "__main__":
    unittest.main()
