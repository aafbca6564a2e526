"""`rule learn` finds rules that are hidden in labels, however the labels were chosen."""

import random
import unittest

from harness import CommandTest

EVENTS = ["read", "write", "sync", "retry", "open", "close"]


def log_lines(count, seed=1):
    rng = random.Random(seed)
    return [
        f"{rng.choice(['INFO', 'INFO', 'INFO', 'WARN', 'ERROR'])} "
        f"{rng.choices(EVENTS, [9, 9, 4, 3, 1, 1])[0]} took {int(rng.expovariate(1 / 200))} ms"
        for _ in range(count)
    ]


class Learning(CommandTest):
    def setUp(self):
        super().setUp()
        self.lines = log_lines(2000)
        self.log = self.write("app.log", "\n".join(self.lines) + "\n")

    def picks(self, rule, data, *options):
        return self.educe("rule", "match", "-e", rule, data, "--positions", *options).split()

    def label(self, yeses, noes):
        rows = [f"{p}\t1\n" for p in yeses] + [f"{p}\t0\n" for p in noes]
        return self.write("labels.tsv", "".join(rows))

    def sample(self, formula, data, *options, among="true", wrong=0):
        """Labels 60 yeses and 60 noes at random, and returns all the yeses."""
        yeses = self.picks(f"rule(x) = {formula}", data, *options)
        noes = self.picks(f"rule(x) = {among} and not ({formula})", data, *options)
        rng = random.Random(2)
        some, others = rng.sample(yeses, 60), rng.sample(noes, 60)
        self.label(some[wrong:] + others[:wrong], others[wrong:] + some[:wrong])
        return yeses

    def learn(self, data, *options):
        return self.educe_json("rule", "learn", data, "labels.tsv", "--no-validation", *options)

    def assert_recovers(self, formula, data, *options, **how):
        yeses = self.sample(formula, data, *options, **how)
        learned = self.learn(data, *options)
        self.assertEqual(self.picks(learned["rule"], data, *options), yeses, learned["rule"])
        self.assertLess(len(learned["rule"]), len(formula) + 40, learned["rule"])
        return learned

    def test_lines(self):
        for formula in (
            "x is /ERROR/ and no /close/ before x since /open/",
            "at least 3 /retry/ within 10 before x",
            r"x is /took ([5-9]\d\d|\d{4})/",
        ):
            with self.subTest(formula):
                self.assert_recovers(formula, self.log)

    def test_characters_and_bases(self):
        rng = random.Random(3)
        text = self.write("text.txt", "".join(rng.choices('abc "', [5, 5, 5, 3, 1], k=3000)))
        self.assert_recovers("count of '\"' before x mod 2 = 1", text, "--unit", "char")
        genome = self.write("g.fa", ">g\n" + "".join(rng.choices("ACGT", k=6000)) + "\n")
        self.assert_recovers('x - 12 starts "TAT"', genome)

    def test_a_wide_table(self):
        rng = random.Random(3)
        rows = [[f"c{n}" for n in range(250)]] + [
            rng.choices("0123456789", k=250) for _ in range(500)
        ]
        table = self.write("wide.csv", "".join(",".join(row) + "\n" for row in rows))
        self.assert_recovers("x.c240 > 5 and x.c3 < 5", table)

    def test_wrong_labels_are_overruled(self):
        learned = self.assert_recovers("x is /WARN/ and x - 1 is /read/", self.log, wrong=4)
        self.assertEqual((learned["errors"], len(learned["overruled"])), (8, 8))

    def test_parameters(self):
        labelled = random.Random(4).sample(range(1, 2001), 150)
        self.label(*([p for p in labelled if (700 <= p < 1400) == yes] for yes in (True, False)))
        picks = [int(p) for p in self.picks(self.learn(self.log)["rule"], self.log)]
        self.assertEqual(len(picks), picks[-1] - picks[0] + 1)
        self.assertLess(abs(picks[0] - 700) + abs(picks[-1] - 1400), 60)

    def test_the_choice_of_labels_is_not_learned(self):
        errors = [n for n, line in enumerate(self.lines, 1) if "ERROR" in line]
        others = sorted(set(range(1, 2001)).difference(errors))
        for yeses, noes in (
            (errors[:40], others[::40]),
            (errors[-40:], others[:40]),
            (errors[::6], [n for n in others if n % 20 == 0]),
            (errors[:3], others[:3]),
            (errors[:10], []),
        ):
            self.label(yeses, noes)
            self.assertEqual(self.learn(self.log)["rule"], "rule(x) = x is /ERROR/\n")

    def test_the_report_is_a_rule_for_tomorrow(self):
        self.sample("x is /ERROR/ and x is /write/", self.log, wrong=1)
        report = self.educe("rule", "learn", self.log, "labels.tsv", "-o", "found.rule")
        self.assertRegex(report, r"Cross-validated: F1 0\.9.*baseline: F1 0\.67")
        saved = (self.folder / "found.rule").read_text()
        self.assertTrue(report.startswith(saved.removesuffix("# educe rule format 1\n")))
        tomorrow = log_lines(500, seed=9)
        wanted = [str(n) for n, line in enumerate(tomorrow, 1) if "ERROR write" in line]
        self.assertEqual(self.picks(report, self.write("new.log", "\n".join(tomorrow))), wanted)

    def test_random_labels_are_called_so(self):
        labelled = random.Random(5).sample(range(1, 2001), 100)
        self.label(labelled[:50], labelled[50:])
        self.assertIn("No short rule works", self.educe("rule", "learn", self.log, "labels.tsv"))

    def test_rivals_come_with_a_position_that_decides(self):
        data = self.write("a.log", "red big\nblue tiny\n" * 20 + "red tiny\nblue big\n" * 5)
        self.label(range(1, 21, 2), range(2, 21, 2))
        learned = self.learn(data)
        rival = learned["rivals"][0]
        verdicts = {rival["position"] in self.picks(r["rule"], data) for r in (learned, rival)}
        self.assertEqual(verdicts, {True, False})

    def test_classes_get_a_file_each(self):
        names = {"INFO": "calm", "WARN": "a/b", "ERROR": "bad"}
        rows = [f"{n},{names[line.split()[0]]}\n" for n, line in enumerate(self.lines[:90], 1)]
        self.write("labels.tsv", "".join(rows))
        self.assertEqual(len(self.learn(self.log, "-o", "x.rule")["classes"]), 3)
        for file, level in (("calm", "INFO"), ("a%2Fb", "WARN"), ("bad", "ERROR")):
            saved = (self.folder / f"x.{file}.rule").read_text()
            self.assertEqual(saved, f"rule(x) = x is /{level}/\n# educe rule format 1\n")

    def test_neither_the_key_nor_the_label_column_is_seen(self):
        rng = random.Random(6)
        rows = [(rng.choice(["ann", "bob", "cy"]), rng.choice(EVENTS)) for _ in range(300)]
        table = "who,what,flag\n" + "".join(f"{a},{b},{int(a == 'ann')}\n" for a, b in rows)
        options = ("--no-validation", "--group-by", "who", "--label-column", "flag")
        learned = self.educe_json("rule", "learn", self.write("t.csv", table), *options)
        self.assertNotRegex(learned["rule"].splitlines()[-1], "who|flag|ann")
        log = self.write("t.log", "".join(f"user={a} {b}\n" for a, b in rows))
        self.label(*([n for n, r in enumerate(rows, 1) if (r[0] == "ann") == y] for y in (1, 0)))
        self.assertNotRegex(self.learn(log, "--group-by", r"/user=(\w+)/")["rule"], "ann|bob|cy")

    def test_whole_records(self):
        rng = random.Random(7)
        words = ["".join(rng.choices("abcd", k=12)) for _ in range(300)]

        def holds(word):
            rest = iter(word)
            return all(letter in rest for letter in "abca")

        def section(answer):
            traces = (
                [[int(c == p) for p in "abcd"] for c in w] for w in words if holds(w) == answer
            )
            return "".join(";".join(",".join(map(str, s)) for s in t) + "\n" for t in traces)

        data = self.write("t.trace", f"{section(True)}---\n{section(False)}---\nF\n---\na,b,c,d\n")
        learned = self.educe_json("rule", "learn", data)
        self.assertEqual((learned["errors"], learned["whole_records"]), (0, True))
        self.assertEqual(learned["rule"].count("ever"), 4, learned["rule"])
        self.assertEqual(len(self.picks(learned["rule"], data)), sum(map(holds, words)))

    def test_far_events_in_data_too_large_to_hold(self):
        rng = random.Random(8)
        lines = rng.choices(["get\n", "put\n", "fail\n"], k=600_000)
        for number, place in enumerate(sorted(rng.sample(range(len(lines)), 40))):
            lines[place] = "resume\n" if number % 2 else "pause\n"
        data = self.write("large.log", "".join(lines))
        self.assert_recovers("x is 'fail' and no 'resume' before x since 'pause'", data)

    def test_grep_output_and_several_files(self):
        files = {"a.log": self.lines[:100], "b.log": self.lines[100:200]}
        found = {True: "", False: ""}
        for name, lines in files.items():
            self.write(name, "\n".join(lines) + "\n")
            for number, line in enumerate(lines, 1):
                found["sync" in line] += f"{name}:{number}:{line}\n"
        lists = ("--yes", self.write("yes", found[True]), "--no", "-", "--no-validation")
        learned = self.educe_json("rule", "learn", *files, *lists, stdin=found[False])
        self.assertEqual(learned["rule"], "rule(x) = x is /sync/\n")

    def test_errors(self):
        self.label([1], [2])
        for words, message in (
            ([self.write("empty.log", ""), "labels.tsv"], "the data is empty"),
            ([self.log], "LABELS is missing"),
            (["-", "-"], "only one input"),
            ([self.log, "labels.tsv", "--label-format", "xml"], "unknown label format"),
            ([self.log, "labels.tsv", "-o", "labels.tsv"], "labels.tsv"),
            ([self.log, "--yes", "labels.tsv", "-o", "labels.tsv"], "replace"),
        ):
            self.assertIn(message, self.educe_error("rule", "learn", *words))


if __name__ == "__main__":
    unittest.main()
