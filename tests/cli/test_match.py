"""`educe rule match`: its output forms, its inputs and its refusals."""

import csv
import gzip
import io
import itertools
import json
import os
import pty
import random
import re
import subprocess
import unittest

from harness import EDUCE, CommandTest

LOG = "start\nok\nERROR one\nok\nstop\nERROR two\nok\nok\nstart\nERROR three\n"
SINCE = "x is /ERROR/ and no /stop/ before x since /start/"
FASTA = ">one first\nACGTT\nTTa\n>two\nTTGA\n"


class MatchTest(CommandTest):
    def match(self, formula, *words, head="x", **options):
        return self.educe("rule", "match", "-e", f"rule({head}) = {formula}", *words, **options)

    def refusal(self, formula, *words, head="x"):
        done = self.run_educe("rule", "match", "-e", f"rule({head}) = {formula}", *words, status=2)
        self.assertEqual(done.stdout, "")
        return done.stderr


class LinesTest(MatchTest):
    def setUp(self):
        super().setUp()
        self.log = self.write("app.log", LOG)

    def test_forms(self):
        self.assertEqual(self.match(SINCE, self.log), "ERROR one\nERROR three\n")
        self.assertEqual(self.match(SINCE, self.log, "-n"), "3:ERROR one\n10:ERROR three\n")
        self.assertEqual(self.match(SINCE, self.log, "--positions"), "3\n10\n")
        self.assertEqual(self.match(SINCE, self.log, "--count"), "2\n")
        self.assertEqual(json.loads(self.match(SINCE, self.log, "-c", "--json")), {"count": 2})
        self.assertEqual(
            json.loads(self.match(SINCE, self.log, "--json")), {"positions": [3, 10], "count": 2}
        )

    def test_nothing_found(self):
        self.assertEqual(self.match("x is 'absent'", self.log, status=1), "")
        for head in "x", "x, y":
            empty = self.write("empty", "")
            self.assertEqual(self.match("true", empty, "--count", head=head, status=1), "0\n")
            self.assertEqual(self.match("true", empty, head=head, status=1), "")

    def test_context_is_that_of_grep(self):
        draw = random.Random(1)
        for name in "a", "b":
            self.write(name, "".join(f"{draw.randrange(9)} {i}\n" for i in range(30000)))
        for options in ["-C", "2"], ["-A", "3"], ["-n", "-B", "1"]:
            for files in ["a"], ["a", "b"]:
                grep = ["grep", *options, "^[07] ", *files]
                expected = subprocess.check_output(grep, cwd=self.folder, text=True)
                self.assertTrue(self.match("x is /^[07] /", *files, *options) == expected, grep)

    def test_looking_far_ahead_in_a_pipe(self):
        lines = [f"line {i} {'-' * 40}" for i in range(300000)]
        text = "\n".join([*lines, "end", "line after"])
        formula = "x is /0000 / and ever 'end' after x"
        expected = "".join(f"{line}\n" for line in lines[10000::10000])
        self.assertEqual(self.match(formula, "-", stdin=text), expected)
        packed = self.write("long.gz", gzip.compress(text.encode(), 1))
        self.assertEqual(self.match(formula, packed), expected)

    def test_a_verdict_that_waits_for_the_last_byte(self):
        with (self.folder / "sparse").open("wb") as file:
            file.write(b"ab")
            file.seek(100_000_000)
            file.write(b"ab")
        formula = "x is 'a' and count of 'b' after x mod 2 = 0"
        self.assertEqual(self.match(formula, "sparse", "-u", "byte"), "1\ta\n")

    def test_groups_come_in_file_order(self):
        data = self.write("trace", "p1 open\np2 open\np2 read\np1 close\np1 read\np2 read\n")
        formula = "x is /read/ and no /close/ before x since /open/ or x is /close/"
        found = self.match(formula, data, "-n", "--group-by", r"/^(p\d)/")
        self.assertEqual(found, "3:p2 read\n4:p1 close\n6:p2 read\n")

    def test_parameters(self):
        self.assertEqual(self.match("x > y and x is /ERR/", self.log, "-c", head="x; y = 3"), "2\n")
        self.assertIn("'y' has no value", self.refusal("x > y", self.log, head="x; y"))
        self.assertIn("the parameter 'y'", self.refusal("x > y", self.log, head="x; y = 11"))

    def test_explanations(self):
        raw = "x is /ERROR/ and exists z: z < x and z is /start/ and forall w: z < w < x -> "
        expected = (
            "3:ERROR one\n  because of line 1: start\n10:ERROR three\n  because of line 9: start\n"
        )
        for formula in SINCE, raw + "not w is /stop/":
            self.assertEqual(self.match(formula, self.log, "--explain"), expected)

        def reasons(formula):
            found = self.match(formula, self.log, "--explain", "--jsonl").splitlines()
            objects = map(json.loads, found)
            return {o["position"]: [b["position"] for b in o["because"]] for o in objects}

        self.assertEqual(reasons("x = last and at least 2 /ERROR/ before x"), {10: [3, 6]})
        self.assertEqual(reasons("x is /stop/ and (x - 1 is 'no' or x + 2 is 'ok')"), {5: [7]})
        self.assertEqual(reasons("x = last and never /panic/ before x"), {10: []})
        surrounded = "x is /stop/ and exists u, v: u < x < v and u + 6 < v and u is 'ok'"
        self.assertEqual(reasons(surrounded), {5: [2, 9]})

    def test_tuples(self):
        formula = "x is /start/ and y is /ERROR/ and x < y < x + 3 or x is /stop/ and y = x - 4"
        self.assertEqual(self.match(formula, self.log, "--positions", head="x, y"), "1\t3\n5\t1\n")
        self.assertEqual(
            self.match(formula, self.log, head="x, y"),
            "1:start\n3:ERROR one\n--\n5:stop\n1:start\n",
        )
        found = json.loads(self.match(formula, self.log, "--json", head="x, y"))
        self.assertEqual(found["positions"], [[1, 3], [5, 1]])
        self.assertIn("one instance variable", self.refusal("true", self.log, "--bed", head="x, y"))

    def test_tuples_across_long_distances(self):
        draw = random.Random(4)
        letters = {at: draw.choice("bc") for at in draw.sample(range(1, 300001), 70)}
        data = self.write("far", "".join(letters.get(at, "a") for at in range(1, 300001)))
        expected = [
            f"{x}\t{y}\t{z}"
            for x, y, z in itertools.product(sorted(letters), repeat=3)
            if letters[x] == "b" and letters[y] != letters[z] and (x - y) % 3 == (z - y) % 2 == 1
        ]
        formula = (
            "x is 'b' and y is [bc] and z is [bc] and (y is 'b' <-> z is 'c') and "
            "(x - y) mod 3 = 1 and (z - y) mod 2 = 1"
        )
        found = self.match(formula, data, "-u", "byte", "--positions", head="x, y, z")
        self.assertTrue(found.splitlines() == expected)
        count = self.match(formula, data, "-u", "byte", "--count", head="x, y, z")
        self.assertEqual(int(count), len(expected))

    def test_tuples_stay_in_file_order_after_a_sort(self):
        data = self.write("times", "t=3\nt=1\nt=2\n")
        found = self.match("x < y", data, "--positions", "--sort-by", r"/t=(\d)/", head="x, y")
        self.assertEqual(found, "2\t1\n2\t3\n3\t1\n")

    def test_a_terminal_gets_no_control_characters(self):
        data = self.write("evil\x1b.csv", b"a,b\x1b[2J\n\x1b]0;title\x07,\x9b\xc2\x9b\n")
        forms = [], ["--table"], ["--jsonl"], ["--bed"], ["--unit", "byte"], ["--positions", data]
        for form in forms:
            reading, writing = pty.openpty()
            subprocess.run(
                [EDUCE, "rule", "match", "-e", "rule(x) = true", data, *form],
                cwd=self.folder,
                stdout=writing,
                env={**os.environ, "NO_COLOR": "1"},
                check=True,
            )
            os.close(writing)
            shown = os.read(reading, 4096).decode()
            os.close(reading)
            self.assertNotRegex(shown, r"[\x00-\x08\x0e-\x1f\x7f-\x9f]")

    def test_wrong_options(self):
        self.assertIn("choose one", self.refusal("true", self.log, "--count", "--bed"))
        self.assertIn("context", self.refusal("true", self.log, "--positions", "-C", "1"))
        self.assertIn("data is missing", self.refusal("true"))


class IntervalsTest(MatchTest):
    def setUp(self):
        super().setUp()
        self.fasta = self.write("g.fa", FASTA)

    def test_intervals_end_with_their_record(self):
        formula = "x is [TA]"
        expected = "one:1\tA\none:4-8\tTTTTA\ntwo:1-2\tTT\ntwo:4\tA\n"
        self.assertEqual(self.match(formula, self.fasta), expected)
        bed = "one\t0\t1\none\t3\t8\ntwo\t0\t2\ntwo\t3\t4\n"
        self.assertEqual(self.match(formula, self.fasta, "--bed"), bed)
        self.assertEqual(
            self.match("x is 'G'", self.fasta, "-C", "3"), "one:3\tAC\tG\tTTT\ntwo:3\tTT\tG\tA\n"
        )

    def test_reverse_strand(self):
        options = "x starts 'TC' or x - 1 starts 'TC'", self.fasta, "--reverse-strand"
        self.assertEqual(self.match(*options, "-A", "1"), "two:3-4\t\tTC\tA\n")
        self.assertEqual(self.match(*options, "--bed"), "two\t2\t4\t.\t0\t-\n")

    def test_a_rule_without_variables_picks_records(self):
        found = self.match("exists z: z starts 'TGA'", self.fasta, "--positions", head="")
        self.assertEqual(found, "two:1\n")

    def test_other_units(self):
        text = self.write("text", "é a\tb\nc")
        self.assertEqual(self.match("not x is ' '", text, "-u", "char"), "1\té\n3-7\ta\\tb\\nc\n")
        self.assertEqual(self.match("x > first", text, "-u", "word"), "2-4\ta b c\n")

    def test_long_words(self):
        draw = random.Random(3)
        text = "".join(draw.choices(["needle in", " hay", "n", "needle"], k=100000))
        data, length = self.write("hay", text), len("needle in")
        expected = [i + 1 for i in range(2, len(text)) if text.startswith("needle inn", i - 2)]
        formula = f"x - 2 starts 'needle in' and x + {length - 2} is [n]"
        for unit in "byte", "char":
            found = self.match(formula, data, "--positions", "--unit", unit)
            self.assertTrue(list(map(int, found.split())) == expected)

    def test_many_positions(self):
        draw = random.Random(2)
        records = {
            name: "".join(draw.choices("AC", k=size))
            for name, size in [("a", 120000), ("b", 3), ("n" * 40, 11000)]
        }
        data = self.write("long.fa", "".join(f">{k}\n{v}\n" for k, v in records.items()))
        found = [(k, i) for k, v in records.items() for i, base in enumerate(v) if base == "A"]
        listed = self.match("x is 'A'", data, "--positions").split()
        self.assertTrue(listed == [f"{name}:{i + 1}" for name, i in found])
        rows = map(str.split, self.match("x is 'A'", data, "--bed").splitlines())
        self.assertTrue(found == [(k, i) for k, a, b in rows for i in range(int(a), int(b))])


class ManyLiteralsTest(MatchTest):
    def setUp(self):
        super().setUp()
        draw = random.Random(4)
        words = ["".join(draw.choices("abcd", k=draw.randint(3, 12))) for _ in range(3000)]
        self.listed = sorted({word for word in words[:1500] if len(word) > 5} | {"abca", "dd"})
        self.words = draw.choices([*words, "é"], k=50000)
        self.text = " ".join(self.words)

    def check(self, test, unit, content, expected, other="false"):
        formula = " or ".join([other, *map(test.format, self.listed)])
        data = self.write("data", content)
        found = self.match(formula, data, "--positions", "--unit", unit)
        self.assertTrue(list(map(int, found.split())) == expected)

    def test_starts(self):
        pattern = f"(?={'|'.join(self.listed)})"
        for unit, text in ("char", self.text), ("byte", self.text.encode().decode("latin-1")):
            starts = [found.start() for found in re.finditer(pattern, text) if found.start()]
            self.check("x + 1 starts '{}'", unit, self.text, starts)

    def test_words(self):
        listed = {*self.listed, "é"}
        expected = [i + 1 for i, word in enumerate(self.words) if word in listed]
        self.check("x is '{}'", "word", self.text, expected, "x is /é/")

    def test_regexes(self):
        pattern = re.compile("|".join([*self.listed, "^a.c$"]))
        expected = [i + 1 for i, word in enumerate(self.words) if pattern.search(word)]
        self.check("x is /{}/", "line", "\n".join(self.words), expected, "x is /^a.c$/")

    def test_letters_outside_ascii_that_match_a_caseless_literal(self):
        data = self.write(
            "data", "é\ndi\u017fk\nDIS\u212a\ndi\u017f\n".encode() + b"\xff di\xc5\xbfk"
        )
        self.assertEqual(
            self.match("x is /(?i)disk/", data, "--positions").split(), ["2", "3", "5"]
        )


class LongOutputTest(MatchTest):
    """Enough matches for every shortcut in printing, against the output written plainly."""

    def test_intervals(self):
        draw = random.Random(5)
        pieces = ["a", "b", "\t", "\n", "\\", "a" * 70, "é", "." * 900]
        weights = [3000, 6000, 100, 100, 100, 5, 1, 2]
        texts = {name: "".join(draw.choices(pieces, weights, k=150000)) for name in ("f", "g" * 50)}
        for names in ["f"], list(texts):
            intervals, bed, positions = [], [], []
            for name in names:
                prefix = f"{self.write(name, texts[name])}:" * (len(names) > 1)
                for run in re.finditer("[^b.]+", texts[name]):
                    first, last = run.start() + 1, run.end()
                    shown = run[0].replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")
                    intervals.append(f"{prefix}{first}{f'-{last}' * (last > first)}\t{shown}\n")
                    bed.append(f"{name}\t{first - 1}\t{last}\n")
                    positions += [f"{prefix}{at}\n" for at in range(first, last + 1)]
            for form, lines in ([], intervals), (["--bed"], bed), (["--positions"], positions):
                found = self.match("not x is [b.]", *names, "-u", "char", *form)
                self.assertTrue(found == "".join(lines), form)

    def test_lines(self):
        draw = random.Random(6)
        lines = [draw.choice("ab") * draw.choice([1, 40, 128, 129, 700]) for _ in range(9000)]
        for formula, ahead in ("x is /a/", 0), ("x + 2000 is /a/", 2000):
            expected = "".join(f"{x}\n" for x, other in zip(lines, lines[ahead:]) if "a" in other)
            for end, threads in itertools.product(["\n", "\r\n"], [1, 3]):
                text = end.join(lines)
                for data in self.write("long", text), "-":
                    found = self.match(formula, data, "--threads", threads, stdin=text)
                    self.assertTrue(found == expected)


class TablesTest(MatchTest):
    def test_rows_get_one_more_column(self):
        data = self.write("t.csv", 'n;note;last\r\n1;"a;\nb";x\r\n7;c\r\n9;d;y\r\n')
        self.assertEqual(
            self.match("x.n > 5", data, "--column", "big; or not"),
            'n;note;last;"big; or not"\n1;"a;\nb";x;0\n7;c;;1\n9;d;y;1\n',
        )
        self.assertEqual(self.match("x.n > 8", data, "--header"), "n;note;last\n9;d;y\n")
        found = json.loads(self.match("x.n < 5", data, "--jsonl"))
        self.assertEqual(found["cells"], {"n": "1", "note": "a;\nb", "last": "x"})
        self.assertIn("already has a column 'n'", self.refusal("true", data, "--column", "n"))

    def test_text_stays_text_in_csv(self):
        data = self.write("lines", 'a,"b"\n=SUM(A1)\nplain\n')
        rows = list(csv.reader(io.StringIO(self.match("x = last", data, "--table"))))
        expected = [["1", 'a,"b"', "0"], ["2", "'=SUM(A1)", "0"], ["3", "plain", "1"]]
        self.assertEqual(rows, [["position", "text", "match"], *expected])


if __name__ == "__main__":
    unittest.main()
