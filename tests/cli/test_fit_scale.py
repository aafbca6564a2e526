"""Fits whose cost must not follow the data or the ranges, and indexes that outlive changes."""

import gzip
import json
import random
import shutil
import unittest

from harness import ROOT, CommandTest


class Shapes(CommandTest):
    def fit(self, rule, *words):
        return self.educe_json("rule", "fit", "-e", rule, *words)

    def test_ranges_over_a_million_positions(self):
        self.write("a.txt", "ab" * 500_000)
        self.write("labels.tsv", "600001-999990\t1\n")
        words = ["-u", "byte", "a.txt", "labels.tsv", "--rest-no"]
        fit = self.fit("rule(x; y) = x >= y", *words)
        self.assertEqual((fit["parameters"], fit["labels"]), ({"y": 600001}, 1_000_000))
        self.assertEqual([each["position"] for each in fit["overruled"]], [*range(999991, 1000001)])
        shown = self.educe("rule", "fit", "-e", "rule(x; y) = x >= y and x is 'a'", *words)
        self.assertIn("overrules 200000 of 1000000", shown)
        self.assertIn("and 199900 more", shown)

    def test_distances_and_remainders_of_ten_thousand(self):
        self.write("a.txt", "a" * 100_000)
        self.write("labels.tsv", "77\t1\n20077\t1\n20078\t0\n")
        words = ["-u", "byte", "a.txt", "labels.tsv"]
        fit = self.fit("rule(x; y) = (x - y) mod 10000 = 0", *words)
        self.assertEqual(fit["ranges"], {"y": {"first": 77, "last": 90077}})
        fit = self.fit("rule(x; y) = x <= y + 10000", *words)
        self.assertEqual(fit["ranges"], {"y": {"first": 10077, "last": 10077}})
        asked = self.educe_json("rule", "ask", "-e", "rule(x; y) = x > y + 9000", *words[:3], "new")
        self.assertTrue(40_000 < asked["position"] < 70_000)

    def test_thousands_of_long_pairs(self):
        rng = random.Random(1)
        pairs = {(rng.randint(1, 50_000), rng.randint(1, 50_000)) for _ in range(3000)}
        self.write("a.txt", "a" * 50_000)
        self.write("l.tsv", "".join(f"{u} {v} {int(u < 20000 and v > 35000)}\n" for u, v in pairs))
        fit = self.fit("rule(u, v; y, z) = u < y and v > z", "-u", "byte", "a.txt", "l.tsv")
        self.assertEqual(fit["errors"], 0)
        for name, truth in ("y", 20000), ("z", 35000):
            self.assertTrue(fit["ranges"][name]["first"] <= truth <= fit["ranges"][name]["last"])

    def test_compressed_labels(self):
        self.write("a.fa", ">c\nACGTACGT\n")
        self.write("a.bed.gz", gzip.compress(b"c\t4\t8\n"))
        fit = self.fit("rule(x; y) = x >= y", "a.fa", "a.bed.gz", "--rest-no")
        self.assertEqual(fit["parameters"], {"y": "c:5"})


class Indexes(CommandTest):
    RULES = [
        "x > y and x.ms > 5",
        "x > y + 3 and y.event is 'b'",
        "x > y and at least 2 (it.event is 'a') with same user within 9s before x",
        "y.ms > (y - 1).ms and x > y and never (it.event is 'b') within 3s after x",
    ]

    def rows(self, first, end):
        rng = random.Random(first)
        members = (
            {
                "time": 1700000000 + n,
                "user": rng.randrange(4),
                "event": rng.choice("aab"),
                "ms": n % 9,
            }
            for n in range(first, end)
        )
        return "".join(json.dumps(row) + "\n" for row in members).encode()

    def test_a_stored_index_answers_as_a_fresh_one_also_after_an_append(self):
        self.write("labels.tsv", "".join(f"{n}\t{int(n > 500)}\n" for n in range(7, 901, 19)))
        for name, pack in ("a.jsonl", bytes), ("a.jsonl.gz", gzip.compress):
            for options in [], ["-g", "user"], ["--sort-by", "ms"]:
                for body in self.RULES:
                    words = ["-e", f"rule(x; y) = {body}", name, *options]
                    fit = ["rule", "fit", *words, "labels.tsv"]
                    self.write(name, pack(self.rows(0, 900)))
                    self.educe("rule", "index", *words, "-o", "i")
                    self.assertEqual(self.educe(*fit, "--index", "i"), self.educe(*fit))
                    with (self.folder / name).open("ab") as file:
                        file.write(pack(self.rows(900, 1200)))
                    self.assertEqual(self.educe(*fit, "--index", "i"), self.educe(*fit))
                    self.educe("rule", "index", *words, "-o", "i")
                    again = self.educe_json("rule", "index", *words, "-o", "i")
                    self.assertEqual(again["indexes"][0]["scanned"], 0)

    def test_a_window_of_time_reaches_across_files_with_indexes_of_their_own(self):
        words = ["-e", f"rule(x; y) = {self.RULES[2]}", "a.jsonl", "b.jsonl"]
        self.write("a.jsonl", self.rows(0, 50))
        self.write("b.jsonl", self.rows(50, 99))
        self.write("labels.tsv", "b.jsonl:1-9\t1\n")
        self.educe("rule", "index", *words)
        fit = ["rule", "fit", *words, "labels.tsv"]
        indexes = ["--index=b.jsonl.educe-index", "--index=a.jsonl.educe-index"]
        self.assertEqual(self.educe(*fit, *indexes), self.educe(*fit))

    def test_an_index_of_format_1_follows_the_present_meaning_of_its_tests(self):
        shutil.copytree(ROOT / "tests/cli/stored/format-1-lines", self.folder, dirs_exist_ok=True)
        self.write("labels.tsv", "25\t0\n75\t1\n")
        words = ["-e", r"rule(x; y) = y is /\bété\b/ and x > y", "data.log"]
        for index, options in ("plain.index", []), ("grouped.index", ["-g", r"/k(\d)/"]):
            fit = ["rule", "fit", *words, *options, "labels.tsv", "--index", index]
            for _ in range(2):
                self.assertEqual(self.educe_json(*fit)["ranges"], {"y": {"first": 30, "last": 70}})
                self.educe("rule", "index", *words, *options, "-o", index)
            self.assertEqual(self.run_educe(*fit).stderr, "")

    def test_indexes_of_format_2_keep_opening(self):
        shutil.copytree(ROOT / "tests/cli/stored/index-format-2", self.folder, dirs_exist_ok=True)
        self.write("labels.tsv", "50\t0\n90\t1\n")
        windowed = "x > y + 30 and ever (it.event is 'b') with same user within 9s before x"
        for index, words in [
            ("planes.index", ["fit", "-e", f"rule(x; y) = {windowed}"]),
            ("grouped.index", ["fit", "-e", "rule(x; y) = x > y + 1", "-g", "user"]),
            ("learn.index", ["exact", "--column", "event", "-q", 0, "-l", 0]),
        ]:
            command = ["rule", *words, "data.jsonl", "labels.tsv"]
            indexed = self.run_educe(*command, "--index", index, status=(0, 1))
            fresh = self.educe(*command, status=indexed.returncode)
            self.assertEqual(indexed.stdout, fresh)
            self.assertIn("earlier educe", indexed.stderr)

    def test_each_candidate_reads_the_data_in_its_own_way(self):
        self.write("a.csv", "case,step\n1,a\n2,a\n1,b\n")
        self.write("labels.tsv", "2\t1\n3\t1\n")
        self.write("plain.rule", "rule(x) = x = first")
        self.write("grouped.rule", 'data --group-by "case"\nrule(x) = x = first')
        rules = ["--rule", "plain.rule", "--rule", "grouped.rule"]
        ranked = self.educe_json("rule", "choose", "a.csv", "labels.tsv", *rules)["candidates"]
        self.assertEqual([each["errors"] for each in ranked], [0, 1])


class Answers(CommandTest):
    def test_answers_take_the_shape_of_the_file_and_can_be_undone(self):
        self.write("a.log", "line\n" * 100)
        start = b"label;line\r\nno;10\r\nyes;90"
        self.write("labels.csv", start)
        ask = ["rule", "ask", "-e", "rule(x; y) = x >= y", "a.log", "labels.csv", "-i"]
        self.educe(*ask, stdin="y\nn\nu\nq\n")
        added = (self.folder / "labels.csv").read_bytes().removeprefix(start)
        self.assertRegex(added, rb"^\r\nyes;\d+\r\n$")

    def test_answers_never_go_into_the_data(self):
        self.write("a.log", "1 0\n3 1\n2 1\n")
        ask = ["rule", "ask", "-e", "rule(x; y) = x >= y", "a.log", "a.log", "-i"]
        self.assertIn("is an input", self.educe_error(*ask, stdin="y\n"))


if __name__ == "__main__":
    unittest.main()
