"""The index that belongs to no rule."""

import itertools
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


class LearnTest(CommandTest):
    """On more lines than an excerpt holds."""

    def learns(self, lines, truth, *options):
        rng = random.Random(1)
        self.write("a.log", "".join(f"{line}\n" for line in lines))
        errors = [n for n, line in enumerate(lines) if "ERROR" in line]
        labelled = rng.sample(errors, 90) + rng.sample(range(len(lines)), 30)
        self.write("labels.tsv", "".join(f"{n + 1}\t{int(truth[n])}\n" for n in labelled))
        self.educe("rule", "index", "--for-learn", "a.log", "-o", "i", *options)
        words = ["a.log", "labels.tsv", "--index", "i", "--no-validation", *options]
        self.educe("rule", "learn", *words, "-o", "a.rule")
        picked = self.educe("rule", "match", "a.rule", "a.log", "--positions").split()
        wrong = {int(n) - 1 for n in picked} ^ {n for n, yes in enumerate(truth) if yes}
        # Nothing says how the few lines of an unlabelled kind fare.
        kinds = {lines[n] for n in wrong} & {lines[n] for n in labelled}
        self.assertEqual(kinds, set(), (self.folder / "a.rule").read_text())

    def test_a_count_is_exact_across_what_is_left_out(self):
        lines = random.Random(2).choices(["INFO toggle", "ERROR disk", "INFO ok"], k=150_000)
        counts = itertools.accumulate("toggle" in line for line in lines)
        self.learns(lines, [n % 2 == 1 and "ERROR" in line for n, line in zip(counts, lines)])

    def test_the_nearest_rare_line_is_found_however_far(self):
        lines = random.Random(3).choices(["ERROR disk", "INFO ok"], [1, 5], k=150_000)
        truth, inside = [], False
        for n in range(len(lines)):
            if n % 7001 == 3000:
                inside = not inside
                lines[n] = "INFO freeze" if inside else "INFO thaw"
            truth.append(inside and "ERROR" in lines[n])
        self.learns(lines, truth)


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
