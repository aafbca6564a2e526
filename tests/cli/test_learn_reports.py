"""What `rule learn` says about a rule is true of the rule on all the data."""

import random
import unittest

from harness import CommandTest


def lines_of(items):
    return "".join(f"{item}\n" for item in items)


class Reports(CommandTest):
    def learn(self, *words):
        return self.educe_json("rule", "learn", *words, "-o", "a.rule")

    def picks(self, data):
        return [int(p) for p in self.educe("rule", "match", "a.rule", data, "--positions").split()]

    def test_validation_counts_every_label(self):
        """Only a tenth of the sites are marked, and the search sees few of the noes."""
        bases = "".join(random.Random(1).choices("ACGT", k=60_000))
        sites = [n + 1 for n in range(len(bases)) if bases.startswith("GAT", n)]
        data, marked = (
            self.write("a.fa", f">g\n{bases}\n"),
            lines_of(random.Random(2).sample(sites, 100)),
        )
        learned = self.learn(data, "--yes", self.write("yes", marked), "--rest-no")
        held_out = learned["cross_validation"]
        self.assertEqual(held_out["false_alarms"] + held_out["passed"], 60_000 - 100)
        self.assertAlmostEqual(held_out["f1"], learned["training"]["f1"], delta=0.05)
        self.assertEqual(learned["picks"], int(self.educe("rule", "match", "a.rule", data, "-c")))
        self.assertAlmostEqual(learned["share"], learned["picks"] / 60_000)
        self.assertFalse(learned["works"])

    def test_a_perfect_rule_for_ranges_works(self):
        text, ranges = "", []
        for n in range(1, 16):
            text += f"job {n * 7919} belongs to <"
            name = ["ann", "robert", "cy", "dolores"][n % 4]
            ranges.append(f"{len(text) + 1}-{len(text) + len(name)}")
            text += f"{name}> since day {n * 13}\n"
        data, yeses = self.write("a.txt", text), self.write("yes", lines_of(ranges))
        learned = self.learn(data, "-u", "char", "--yes", yeses, "--rest-no")
        self.assertEqual((learned["errors"], learned["works"]), (0, True))
        self.assertGreater(learned["cross_validation"]["f1"], 0.9)
        self.assertEqual(learned["precision"], {"estimate": 1, "low": 1, "high": 1, "sampled": 69})

    def test_no_clause_only_adds_errors(self):
        rng = random.Random(2)
        lines = rng.choices(["slow", "fine"], [1, 6], k=4000)
        yeses = [n for n, line in enumerate(lines, 1) if line == "slow" and rng.random() < 0.15]
        data = self.write("a.log", lines_of(lines))
        learned = self.learn(data, "--yes", self.write("yes", lines_of(yeses)), "--rest-no")
        self.assertEqual(learned["rule"], "rule(x) = x is 'slow'\n")

    def test_a_rule_does_not_depend_on_where_the_log_starts(self):
        rng, lines, labels, locked = random.Random(3), [], [], False
        for n in range(1, 3001):
            turns, writes = rng.random() < 0.02, rng.random() < 0.1
            locked ^= turns
            lines.append(
                f"table {'taken' if locked else 'freed'}"
                if turns
                else "write"
                if writes
                else "a read"
            )
            labels += [f"{n}\t{int(writes and locked and not turns)}"] * (writes or n % 50 == 0)
        self.learn(self.write("a.log", lines_of(lines)), self.write("labels", lines_of(labels)))
        later = self.write("b.log", "table freed\nwrite\ntable taken\nwrite\n")
        self.assertEqual(self.picks(later), [4])
        self.assertEqual(
            self.picks(self.write("c.log", "table taken\nsomething new\nwrite\n")), [3]
        )

    def test_checks_show_a_precision_that_balanced_labels_hide(self):
        rng = random.Random(4)
        lines = rng.choices(["disk warning", "all is well", "request done"], [1, 30, 30], k=20_000)
        truth = [line == "disk warning" and rng.random() < 0.2 for line in lines]
        data = self.write("a.log", lines_of(lines))
        labelled = [n for n, yes in enumerate(truth, 1) if yes][::2]
        labelled += rng.sample([n for n, line in enumerate(lines, 1) if "disk" not in line], 30)

        def learn():
            marks = lines_of(f"{n}\t{int(truth[n - 1])}" for n in set(labelled))
            return self.learn(data, self.write("labels", marks))

        first = learn()
        self.assertIsNone(first["precision"])
        self.assertGreater(first["cross_validation"]["f1"], 0.95)
        self.assertIn("cannot show its precision", self.educe("rule", "learn", data, "labels"))
        self.assertLessEqual(set(first["check"]), set(first["ask"]) & set(self.picks(data)))
        labelled += first["check"]
        second, picks = learn(), self.picks(data)
        precision = sum(truth[n - 1] for n in picks) / len(picks)
        self.assertLess(second["precision"]["low"], precision)
        self.assertLess(precision, second["precision"]["high"])
        self.assertEqual((second["check"], second["works"]), ([], False))

    def test_score(self):
        data = self.write("a.log", "a\nb\na\nb\na\n")
        labels = self.write("labels", "1\t1\n2\t1\n3-4\t0\n")
        command = "rule", "score", "-e", "rule(x) = x is 'a'", data, labels
        score = self.educe_json(*command)
        self.assertEqual([score[k] for k in ("precision", "recall", "f1")], [0.5] * 3)
        self.assertEqual(score["wrong"], [2, 3])
        self.assertIn("missed       2: b\nfalse alarm  3: a\n", self.educe(*command))
        pairs = "rule", "score", "-e", "rule(x, y) = x < y", data, labels
        self.assertIn("one variable", self.educe_error(*pairs))

    def test_score_reads_data_as_the_rule_says(self):
        data = self.write("a.csv", "case,step\nA,go\nB,go\nA,stop\n")
        rule = self.write(
            "a.rule", 'data --group-by "case"\nrule(x) = x = first and ever /stop/ after x\n'
        )
        labels = self.write("labels.csv", "case,label\nA,1\nB,0\n")
        self.assertEqual(self.educe_json("rule", "score", rule, data, labels)["f1"], 1)

    def test_the_page_shows_picks_and_why(self):
        lines = ["open <door>" if n % 40 == 7 else "step" for n in range(400)]
        labels = lines_of(f"{n}\t{int(n % 40 == 9)}" for n in range(1, 161))
        data = self.write("a.log", lines_of(lines))
        self.learn(data, self.write("labels", labels), "--report", "a.html")
        page = (self.folder / "a.html").read_text()
        self.assertRegex(page, r"What it picks(?s:.*)369: step.*368: open &#60;door&#62;")


if __name__ == "__main__":
    unittest.main()
