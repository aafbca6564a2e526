"""rule index, fit, choose and ask, as a user runs them."""

import gzip
import math
import os
import random
import subprocess
import unittest

from harness import EDUCE, CommandTest

ONSET = "rule(x; y) = x is /ERROR/ and y is /deploy/ and x > y\n"
LABELS = "1003\t0\n4003\t0\n7003\t1\n7004\t0\n19003\t1\n"


def log(lines=20000, start=0):
    words = {0: "deploy", 3: "ERROR"}
    return "".join(f"{n} {words.get(n % 100, 'fine')}\n" for n in range(start + 1, lines + 1))


class Fitting(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("onset.rule", ONSET)
        self.write("app.log", log())
        self.write("labels.tsv", LABELS)

    def fit(self, *options, data=("app.log",), labels="labels.tsv", rule="onset.rule", **more):
        return self.educe_json("rule", "fit", rule, *data, labels, *options, **more)

    def refusal(self, *options, rule="onset.rule"):
        return self.educe_error("rule", "fit", rule, "app.log", "labels.tsv", *options)


class Fit(Fitting):
    def test_range_and_ties(self):
        fit = self.fit()
        self.assertEqual((fit["parameters"], fit["errors"]), ({"y": 5500}, 0))
        self.assertEqual(fit["ranges"], {"y": {"first": 4100, "last": 7000}})
        self.assertEqual(self.fit("--ties", "start")["parameters"], {"y": 4100})
        self.assertEqual(self.fit("--ties", "end")["parameters"], {"y": 7000})

    def test_the_fitted_rule_keeps_its_comments_and_matches(self):
        self.write("old.rule", "# since when?\n" + ONSET.replace("y)", "y = 1)"))
        self.fit("-o", "fitted.rule", rule="old.rule")
        self.assertIn("# since when?\nrule(x; y = 5500)", (self.folder / "fitted.rule").read_text())
        self.assertEqual(self.educe("rule", "match", "fitted.rule", "app.log", "--count"), "145\n")

    def test_overruled_labels_are_listed_with_their_text(self):
        self.write("labels.tsv", LABELS + "12\t1\n")
        shown = self.educe("rule", "fit", "onset.rule", "app.log", "labels.tsv")
        self.assertIn("labels.tsv:6 says yes to 12: 12 fine", shown)
        self.assertEqual(self.fit()["overruled"][0]["text"], "12 fine")

    def test_weights_decide(self):
        self.write("labels.tsv", "position\tlabel\tweight\n103\t1\t0.3\n203\t0\t0.1\n303\t0\t0.1\n")
        fit = self.fit()
        self.assertEqual((fit["errors"], fit["weighted_errors"]), (2, 0.2))

    def test_faulty_labels_are_reported_with_their_line(self):
        self.write("labels.tsv", "5\t1\n20001\t0\n")
        self.assertIn("labels.tsv:2", self.refusal())
        self.write("labels.tsv", "5\t1\n6\t1\n5\t0\n")
        self.assertIn("labels.tsv:3", self.refusal())

    def test_empty_data(self):
        self.write("app.log", "")
        self.assertIn("empty", self.refusal())

    def test_an_input_is_never_overwritten(self):
        self.assertIn("must not replace", self.refusal("-o", "labels.tsv"))
        self.educe_error("rule", "index", "onset.rule", "app.log", "-o", "app.log")
        self.write("hits", "7003\n")
        self.educe_error("rule", "fit", "onset.rule", "app.log", "--yes", "hits", "-o", "hits")
        self.assertEqual((self.folder / "app.log").read_text(), log())

    def test_standard_input_and_gzip(self):
        self.write("app.log.gz", gzip.compress(log().encode()))
        self.assertEqual(self.fit(data=["-"], stdin=log()), self.fit())
        self.assertEqual(self.fit(data=["app.log.gz"]), self.fit())

    def test_fasta_positions_carry_their_record(self):
        self.write("two.fa", ">a one\nACGT\nacgt\n>b\nTTACGA\n")
        self.write("r", 'rule(x; y) = y starts "ACG" and x > y')
        self.write("l", "b:2\t0\nb:5\t1\n")
        self.assertEqual(
            self.fit(rule="r", data=["two.fa"], labels="l")["parameters"], {"y": "b:3"}
        )

    def test_eight_intervals(self):
        names = ", ".join(f"a{i}, b{i}" for i in range(8))
        self.write(
            "r", f"rule(x; {names}) = " + " or ".join(f"a{i} <= x <= b{i}" for i in range(8))
        )
        for bursts, errors in [(8, 0), (9, 2)]:
            marks = [int(n % 4 >= 2) for n in range(4 * bursts + 2)]
            self.write("l", "".join(f"{100 * n + 1}\t{mark}\n" for n, mark in enumerate(marks)))
            self.assertEqual(self.fit(rule="r", labels="l")["errors"], errors)

    def test_labels_needed(self):
        needed = self.fit("--error", "0.1", "--confidence", "0.99")["labels_needed"]
        self.assertEqual(needed["this_data"], math.ceil(math.log(20000 / 0.01) / 0.1))
        self.assertGreater(needed["any_data"], needed["this_data"])
        self.assertIn("between 0 and 1", self.refusal("--error", "5"))


class Index(Fitting):
    def index(self, *words, **more):
        return self.educe_json("rule", "index", "onset.rule", *words, **more)["indexes"]

    def test_comments_and_values_do_not_matter(self):
        self.index("app.log")
        self.write("other.rule", "# hello\n" + ONSET.replace("y)", "y = 77)\n"))
        self.assertEqual(self.fit("--index", "app.log.educe-index", rule="other.rule"), self.fit())

    def test_another_rule_or_unit_is_refused(self):
        self.index("app.log", "-o", "i")
        self.write("other.rule", ONSET.replace("x > y", "x < y"))
        self.assertIn("another rule", self.refusal("--index", "i", rule="other.rule"))
        self.assertIn("other options", self.refusal("--index", "i", "--unit", "word"))
        self.assertIn("stale", self.refusal("--index", "i", "--continuation", "^1"))
        self.assertIn("not an educe index", self.refusal("--index", "app.log"))

    def test_a_change_is_noticed_at_the_same_size_and_time(self):
        self.index("app.log", "-o", "i")
        path = self.folder / "app.log"
        before = path.stat()
        with path.open("r+b") as file:
            file.seek(log().index("15000 deploy"))
            file.write(b"15000 depl0y")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertIn("stale", self.refusal("--index", "i"))

    def test_a_copy_keeps_its_index(self):
        self.index("app.log", "-o", "i")
        self.write("copy.log", log())
        self.assertEqual(self.fit("--index", "i", data=["copy.log"]), self.fit())

    def test_a_grown_file_is_extended(self):
        self.write("app.log", log(15000)[:-3])
        self.index("app.log", "-o", "i")
        with (self.folder / "app.log").open("a") as file:
            file.write(log()[len(log(15000)) - 3 :])
        done = self.run_educe("rule", "fit", "onset.rule", "app.log", "labels.tsv", "--index", "i")
        self.assertIn("has grown", done.stderr)
        [extended] = self.index("app.log", "-o", "i")
        self.assertEqual(extended["positions"], 20000)
        self.assertLess(extended["scanned"], 10000)
        self.assertEqual(self.fit("--index", "i"), self.fit())
        self.assertEqual(self.index("app.log", "-o", "i")[0]["scanned"], 0)

    def test_rotated_files_find_their_indexes(self):
        self.write("app.log", log(6000))
        self.index("app.log", "-o", "old")
        (self.folder / "app.log").rename(self.folder / "app.log.1")
        self.write("app.log", log(20000, start=6000))
        self.index("app.log", "-o", "new")
        self.write("labels.tsv", "app.log.1:4003\t0\napp.log:1003\t1\n")
        both = ["app.log.1", "app.log"]
        fit = self.fit("--index", "new", "--index", "old", data=both)
        self.assertEqual(fit["ranges"], {"y": {"first": "app.log.1:4100", "last": "app.log:1000"}})
        self.assertEqual(self.fit("--index", "old", data=both), fit)

    def test_an_archive_or_a_pipe_can_be_indexed(self):
        self.write("app.log.gz", gzip.compress(log().encode()))
        self.index("app.log.gz", "-o", "i")
        self.assertEqual(self.fit("--index", "i", data=["app.log.gz"]), self.fit())
        self.index("-", "-o", "j", stdin=log())
        self.assertEqual(self.fit("--index", "j", data=["-"], stdin=log()), self.fit())
        self.educe_error(
            "rule", "fit", "onset.rule", "-", "labels.tsv", "--index", "j", stdin="a\n"
        )

    def test_the_index_is_small_and_as_private_as_the_data(self):
        self.write("short.log", "a\n" * 1000000)
        (self.folder / "short.log").chmod(0o600)
        self.assertLess(self.index("short.log", "-o", "i")[0]["bytes"], 40000)
        self.assertEqual((self.folder / "i").stat().st_mode & 0o777, 0o600)

    def test_choosing_among_indexes(self):
        self.index("app.log", "-o", "onset")
        self.educe("rule", "index", "-e", "rule(x; y) = x > y", "app.log", "-o", "plain")
        self.write("all.rule", "rule(x) = x is /ERROR/")
        candidates = ["--index", "plain", "--rule", "all.rule", "--index", "onset", "-o", "best"]
        choice = self.educe_json("rule", "choose", "app.log", "labels.tsv", *candidates)
        ranking = [(each["name"], each["errors"]) for each in choice["candidates"]]
        self.assertEqual(ranking, [("onset", 0), ("plain", 1), ("all.rule", 2)])
        self.assertEqual(self.educe("rule", "match", "best", "app.log", "--count"), "145\n")


class Ask(Fitting):
    def converse(self, rule, truth, *options):
        """Answers every question, and returns their number and the fit."""
        (self.folder / "answers").unlink(missing_ok=True)
        words = [EDUCE, "rule", "ask", "-e", rule, "app.log", "answers", "-i", *options]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(words, cwd=self.folder, text=True, bufsize=1, **pipes) as asking:
            for line in asking.stderr:
                position = int(line.rpartition("[q]uit: ")[2].partition(":")[0] or 0)
                if position:
                    asking.stdin.write("y\n" if truth(position) else "n\n")
            fit = asking.stdout.read()
        self.assertEqual(asking.returncode, 0)
        return (self.folder / "answers").read_text().count("\n"), fit

    def test_a_threshold_takes_about_log_n_questions(self):
        for secret in random.Random(1).sample(range(2, 20000), 4):
            questions, fit = self.converse("rule(x; y) = x >= y", secret.__le__)
            self.assertIn(f"y = {secret}  (the only", fit)
            self.assertLessEqual(questions, math.log2(20000) + 2)

    def test_only_telling_positions_are_asked(self):
        questions, fit = self.converse("rule(x; y) = x is /ERROR/ and x > y", (7777).__lt__)
        self.assertIn("from 7703 to 7802", fit)
        self.assertLessEqual(questions, math.log2(200) + 3)

    def test_interleaved_groups(self):
        for later in ["x > y", "exists z: z = x and z > y and (z = y or ever /./ around z)"]:
            rule = f"rule(x; y) = x is /ERROR/ and {later}"
            _, fit = self.converse(rule, (7777).__lt__, "--group-by", r"/(\d\d)\d\d /")
            self.assertIn("from 7703 to 7802", fit)

    def test_one_question(self):
        question = self.educe_json("rule", "ask", "onset.rule", "app.log", "labels.tsv")
        self.assertRegex(question["text"], r"^5[456]03 ERROR$")
        self.write("labels.tsv", "103\t0\n203\t1\n")
        settled = self.educe_json("rule", "ask", "onset.rule", "app.log", "labels.tsv")
        self.assertIsNone(settled["position"])


if __name__ == "__main__":
    unittest.main()
