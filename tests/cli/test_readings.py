"""Values are read as their column means them, and what can match nothing is said."""

import bz2
import gzip
import io
import lzma
import random
import subprocess
import tarfile
import unittest
import zlib
from operator import eq, ge, gt, le, lt, ne

from test_data import DataTest

FILLER = 100_000  # rows, which is far beyond the first block


class Numbers(DataTest):
    def table(self, separator, *cells):
        quoted = (f'"{cell}"' if separator in cell else cell for cell in cells)
        rows = "".join(f"1.5{separator}{cell}\n" for cell in quoted)
        return self.write("t.tsv" if separator == "\t" else "t.csv", f"other{separator}kg\n{rows}")

    def test_the_style_is_the_columns(self):
        for separator, cells, is_thousands in [
            (",", ["1,250", "2,5"], False),
            (",", ["1,250", "2.5"], True),
            (",", ["1,250", "1,000,000"], True),
            (",", ["1,250", "900"], True),
            (",", ["1.250", "900"], False),
            (",", ["1.250", "2,5"], True),
            (";", ["1,250", "7"], False),
            (";", ["1.250", "0.125"], False),
            (";", ["1.250", "1.000.000"], True),
            ("\t", ["1.250", "2.125"], False),
            ("\t", ["1.250", *["n/a"] * FILLER, "1.234,5"], True),
            (";", ["1,250", *["7"] * FILLER, "0.5"], True),
        ]:
            with self.subTest((separator, cells[0], cells[-1])):
                formula = f"x = first and x.kg = {1250 if is_thousands else 1.25}"
                self.assertEqual(self.positions(formula, self.table(separator, *cells)), ["2"])

    def test_what_stays_unclear_names_the_column(self):
        for separator, cells in [
            (",", ["1,125", "2,375"]),
            (";", ["1.125", "2.375"]),
            ("\t", ["1,125", "2.375"]),
            (",", ["1.250", "2.5", *["7"] * FILLER, "2,5"]),
        ]:
            table = self.table(separator, *cells)
            self.assertIn("'kg'", self.error("x.kg > 100", table))
            self.assertIn("'kg'", self.error("true", table, "--sort-by=kg"))
        table = self.table(",", "1,125", "2,375")
        self.assertEqual(self.positions("x.kg > 2000", table, "--decimal=point"), ["3"])
        self.assertEqual(self.positions("x.kg < 2", table, "--decimal=comma"), ["2"])

    def test_a_pipe_is_refused_rather_than_misread(self):
        text = "a\tkg\n" + "x\t1.250\n" * 500_000 + "x\t2,5\n"
        self.assertIn("'kg'", self.error("x.kg > 100", "-", "--data-format=tsv", stdin=text))

    def test_many_tests_of_one_column(self):
        draw = random.Random(1)
        cells = [str(draw.randrange(-20, 200) + draw.choice([0, 2**60])) for _ in range(3000)]
        cells[::17] = ["n/a"] * len(cells[::17])
        table = self.table(",", *cells)
        relations = {"<": lt, "<=": le, "=": eq, "!=": ne, ">=": ge, ">": gt}
        for _ in range(4):
            tests = [
                (draw.choice([*relations]), draw.randrange(60) + draw.choice([0, 2**60]))
                for _ in range(60)
            ]
            starts = [str(number) for number in draw.sample(range(200), 40)]
            atoms = [f"x.kg {relation} {bound}" for relation, bound in tests]
            atoms += [f"x.kg is /^{start}/" for start in starts]
            expected = []
            for line, cell in enumerate(cells, 2):
                truths = [cell != "n/a" and relations[r](int(cell), bound) for r, bound in tests]
                if (truths + [*map(cell.startswith, starts)]).count(False) % 2 == 0:
                    expected.append(str(line))
            self.assertEqual(self.positions(" <-> ".join(atoms), table), expected)

    def test_a_typeset_number(self):
        table = self.table(",", "\u22125", "1\u2019250")
        self.assertEqual(self.positions("x.kg = -5 or x.kg = 1250", table), ["2", "3"])

    def test_a_hash_that_looks_like_a_huge_number_compares_as_text(self):
        table = self.table(",", "12e3456", "98e7654", "98e7654")
        self.assertEqual(self.positions("x.kg != (x - 1).kg", table), ["3"])

    def test_amounts_with_units_are_pointed_out(self):
        for cells, said in (["0", "120ms", "$1,300"], True), (["0", "n/a", "v2", "A17"], False):
            table = self.table(",", *cells)
            done = self.run_educe("rule", "match", "-e", "rule(x) = x.kg > 100", table, status=1)
            self.assertEqual("no number" in done.stderr, said)

    def test_integers_are_exact(self):
        for base in 2**53, 1704103200000000000, -(2**63), 10**25:
            table = self.table(",", *(str(base + step) for step in (2, 1, 0)))
            self.assertEqual(self.positions(f"x.kg = {base + 1}", table), ["3"])
            self.assertEqual(self.positions(f"x.kg > {base + 1}", table), ["2"])
            self.assertEqual(self.positions(f"x.kg = {base} or x.kg = 5", table), ["4"])
            self.assertEqual(self.positions("x = first", table, "--sort-by=kg"), ["4"])


class Cells(DataTest):
    def test_spaces_are_no_part_of_a_value_or_a_key(self):
        for name, separator in ("t.csv", ","), ("t.tsv", "\t"):
            text = 'id|step\na|Pay \n a|  Pay\na |" Pay"\n'.replace("|", separator)
            table = self.write(name, text)
            self.assertEqual(self.positions("x.step is 'Pay'", table), ["2", "3"])
            self.assertEqual(self.positions("x = first", table, "-g", "id"), ["2"])
        table = self.write("t.csv", 'id,step\n1, "a,b" \n')
        self.assertEqual(self.positions("x.step is 'a,b'", table), ["2"])

    def test_tsv_is_quoted_only_where_needed(self):
        rows = [
            '"two\nlines"',
            '"',
            '"a\tb"',
            '"say ""hi"""',
            '"Hello',
            'world"',
            '"a" or "b"',
            '"',
        ]
        values = ["two\\nlines", '"', "a\\tb", 'say "hi"', '"Hello', 'world"', '"a" or "b"', '"']
        for layout in "{cell}\t{n}", "{n}\t{cell}":
            lines = [layout.format(cell="text", n="n")]
            lines += [layout.format(cell=cell, n=n) for n, cell in enumerate(rows)]
            for end in "\n", "\r\n":
                table = self.write("t.tsv", ("\n".join(lines) + "\n").replace("\n", end))
                formula = " or ".join(
                    f"x.n = {n} and x.text is '{v}'" for n, v in enumerate(values)
                )
                self.assertEqual(len(self.positions(formula, table)), len(rows))

    def test_regex_classes_are_unicodes(self):
        log = self.write("a.log", "un été chaud\nrépété\n٣\u00a0x\n")
        self.assertEqual(self.positions(r"x is /\bété\b/", log), ["1"])
        self.assertEqual(self.positions(r"x is /^\w+$/ and x is /^[[:alpha:]]+$/", log), ["2"])
        self.assertEqual(self.positions(r"x is /^\d\s/", log), ["3"])
        self.assertEqual(self.positions("x is /(*NOTEMPTY)x*/", log), ["3"])

    def test_a_wide_table(self):
        names = [f"c{n}" for n in range(100_000)]
        one = self.write("a.csv", ",".join(names) + "\n" + ",".join(names) + "\n")
        other = self.write("b.csv", ",".join(names[::-1]) + "\n" + ",".join(names[::-1]) + "\n")
        formula = " and ".join(f"x.{name} is '{name}'" for name in names[::50])
        self.assertEqual(self.positions(formula, one, other), ["a.csv:2", "b.csv:2"])
        for start in "", "a,b\n" * 9999:
            too_wide = self.write("c.csv", start + "," * 1_000_000 + "a\n")
            self.assertIn("limit of a million cells", self.error("true", too_wide))


class Sorting(DataTest):
    def times(self, *cells):
        return self.write("t.tsv", "time\tn\n" + "".join(f"{cell}\t1\n" for cell in cells))

    def test_everyday_times(self):
        for later, earlier in [
            ("Jan 31 10:00:00", "Jan  5 10:00:00"),
            ("Jan  1 00:00:01", "Dec 31 23:59:59"),
            ("2/1/2024 13:00", "1/30/2024 9:00"),
            ("1/2/2024", "30/1/2024"),
            ("01/02/24", "31/01/24"),
            ("01.02.2024", "02.01.2024"),
            ("02.01.2024", "01.31.2024"),
            ("2024-10", "Feb 2024"),
            ("12:30 PM", "12:30 AM"),
            ("March 3, 2024", "February 28, 2024"),
            ("2024-01-01 10:00 EST", "2024-01-01 12:00 CET"),
            ("1706695200.000000002", "1706695200.000000001"),
            ("9999-12-31", "0001-01-01"),
            ("2024 Feb 1 09:00:00", "2024:01:31 10:00:00"),
            ("01FEB2024:09:00:00", "2024年1月31日 10:00"),
            ("09:00:00 UTC Thu Feb 1 2024", "10:00:00 31/01/2024"),
            (
                "Wed Jan 31 2024 10:00:00 GMT-0500 (Eastern Time)",
                "2024-01-31 12:00 +0000 UTC m=+1.5",
            ),
        ]:
            with self.subTest(later):
                found = self.positions("x = first", self.times(later, earlier), "--sort-by=time")
                self.assertEqual(found, ["3"])

    def test_the_order_of_dates_is_the_columns(self):
        table = self.times("01/02/2024", "02/01/2024")
        self.assertIn("--date-order", self.error("true", table, "--sort-by=time"))
        for order, first in ("mdy", "2"), ("dmy", "3"):
            found = self.positions("x = first", table, "--sort-by=time", f"--date-order={order}")
            self.assertEqual(found, [first])
        table = self.times("01/02/2024", "02/01/2024", *["03/03/2024"] * FILLER, "13/12/2024")
        self.assertEqual(self.positions("x = first", table, "--sort-by=time"), ["3"])

    def test_impossible_dates(self):
        for cells in ("2024-01-01", "2023-02-29"), ("13/01/2024", "01/13/2024"):
            self.assertIn("t.tsv:3:", self.error("true", self.times(*cells), "--sort-by=time"))


class Silence(DataTest):
    def test_every_capture_and_option_is_part_of_the_key(self):
        log = self.write("a.log", "u=a h=bc\nu=ab h=c\nu=a h=c\nu=a h=bc\n")
        for options in [
            ["-g", r"/u=(\w+) h=(\w+)/"],
            ["-g", r"/h=(\w+)/", "-g", r"/u=(\w+)/"],
            ["--data-format=logfmt", "-g", "u", "-g", r"/h=(\w+)/"],
            ["--data-format=logfmt", "-g", "u,h"],
        ]:
            self.assertEqual(self.positions("x > first", log, *options), ["4"])

    def test_a_label_whose_key_starts_like_a_comment(self):
        table = self.write("t.csv", "case,step\n#7,a\nb,a\n#8,a\n")
        for labels in [
            [self.write("labels.csv", "case,label\n#7,1\n# checked,1\nb,1\n#8,0\n")],
            ["--yes", self.write("yes.txt", "# late\n#7\nb\n")],
        ]:
            rule = "rule(x; y) = false and x > y"
            fit = self.educe_json("rule", "fit", "-e", rule, table, "-g", "case", *labels)
            self.assertEqual([each["position"] for each in fit["overruled"]], [2, 3])

    def test_a_key_that_no_line_has(self):
        log = self.write("a.log", "pid=1\n")
        self.assertIn("PID", self.error("true", log, "-g", "/pid=(.)/", "-g", "/PID=(.)/"))
        self.assertIn("PID", self.error("true", "-", "-g", "/PID=(.)/", stdin="pid=1\n"))
        self.assertEqual(self.positions("true", self.write("empty.log", ""), "-g", "/(.)/"), [])

    def test_tests_that_can_never_hold(self):
        prices = "item,price\n" + "a,$12\n" * 300_000
        self.assertIn("'price'", self.error("x.price > 1", self.write("t.csv", prices)))
        self.assertIn("'price'", self.error("x.price > 1", "-", "--unit=row", stdin=prices))
        late = self.positions("x.price > 1", "-", "--unit=row", stdin=prices + "b,2\n")
        self.assertEqual(late, ["300002"])
        log = self.write("a.log", "a b\nc\n")
        for formula, unit in [
            ("x is 'a b'", "word"),
            (r"x is /a+ b|c\td/", "word"),
            (r"x is /a.*\n.*c/", "line"),
        ]:
            self.assertIn("can never hold", self.error(formula, log, "--unit", unit))
        self.assertEqual(self.positions(r"x is /a b|c/", log, "--unit=word"), ["3"])

    def test_archives_are_never_text(self):
        log = "".join(f"ERROR {n * 7919}\n" for n in range(500)).encode()
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w:gz") as archive:
            archive.add(self.folder / self.write("a.log", log), "a.log")
        for content, cause in [
            (bz2.compress(log, 1), "bzip2"),
            (bz2.compress(b""), "bzip2"),
            (lzma.compress(log, lzma.FORMAT_ALONE), "lzma"),
            (packed.getvalue(), "tar"),
            (zlib.compress(log), "compressed"),
            (log.decode().encode("utf-16-le"), "UTF-16"),
            (log.decode().encode("utf-32"), "UTF-32"),
        ]:
            self.assertIn(cause, self.error("x is /ERROR/", self.write("a.log", content)))
        cyrillic = self.write("a.log", ("ERROR ошибка чтения\n" * 9).encode("koi8-r"))
        self.assertEqual(len(self.positions("x is /ERROR/", cyrillic)), 9)

    def test_sequences_are_never_lines(self):
        fasta, fastq = b">a\nTACGT\n", b"@a\nTACGT\n+\nIIIII\n"
        for name, content in [
            ("a.ffn", fasta),
            ("a.fa.bgz", gzip.compress(fasta)),
            ("genome.txt", fasta),
            ("reads", fastq),
        ]:
            self.assertEqual(self.positions("x is 'A'", self.write(name, content)), ["a:2"])
        self.assertEqual(self.positions("x is 'A'", "-", stdin=fasta), ["a:2"])
        self.assertEqual(self.positions("x is /CG/", "-", "--unit=line", stdin=fasta), ["2"])
        self.assertEqual(self.positions("x is /hello/", "-", stdin="> said\nhello\n"), ["2"])


class Specifications(DataTest):
    def test_rna(self):
        for name, content in [
            ("a.fa", ">TTTT\n" + "N" * 10_000 + "\n>r\naugc\n"),
            ("a.fq", "@r\nAUGC\n+\nTTTT\n"),
        ]:
            found = self.positions('x starts "GCAU"', self.write(name, content), "--reverse-strand")
            self.assertEqual(found, ["r:4"])

    def test_conllu_has_only_words(self):
        ids = ["0.1", "1", "2-3", "2", "3", "3.1"]
        rows = "".join("\t".join([each, "#", *"________"]) + "\n" for each in ids)
        text = f"# text = a\tb\n{rows}\n{rows}"
        self.assertEqual(self.positions("x = first", self.write("a.conllu", text)), ["3", "10"])
        self.assertEqual(len(self.positions("x.form is '#'", "a.conllu")), 6)
        plus = self.write("a.conllup", "# global.columns = ID FORM\n1-2\tdu\n1\tde\n2\tle\n")
        self.assertEqual(self.positions("x.form is /e|u/", plus), ["3", "4"])

    def test_gzip_headers_and_members_across_reads(self):
        lines = b"".join(b"%d\n" % n for n in range(3000))
        named = io.BytesIO()
        with gzip.GzipFile("n" * 70_000, "wb", fileobj=named) as file:
            file.write(lines)
        members = b"".join(gzip.compress(line) for line in lines.splitlines(keepends=True) * 9)
        archive = self.write("a.gz", members + named.getvalue() + bytes(99))
        self.assertEqual(len(self.positions("x is '2999'", archive)), 10)


class Appends(DataTest):
    RULE = "rule(x; y) = x.kg > 100 and x > y"

    def check(self, name, first, added, *options, pack=bytes):
        """A fit through the old index gives what a fresh one does, also once it is renewed."""
        self.write(name, pack(first))
        labels = self.write("labels.tsv", "100\t0\n30000\t1\n")
        self.educe("rule", "index", "-e", self.RULE, name, *options, "-o", "a.index")
        self.write(name, pack(first) + pack(added))
        fit = "rule", "fit", "-e", self.RULE, name, labels, *options
        fresh = self.educe(*fit)
        self.assertEqual(self.educe(*fit, "--index", "a.index"), fresh)
        self.educe("rule", "index", "-e", self.RULE, name, *options, "-o", "a.index")
        subprocess.run(["touch", self.folder / name], check=True)
        self.assertEqual(self.educe(*fit, "--index", "a.index"), fresh)

    def test_grouped_and_gzipped_data(self):
        rows = b"k\tkg\n" + b"".join(b"%d\t500\n" % (n % 7) for n in range(20_000))
        added = b"".join(b"%d\t500\n" % (n % 9) for n in range(20_000))
        self.check("a.tsv", rows, added, "-g", "k")
        self.check("b.tsv.gz", rows, added, pack=lambda text: gzip.compress(text, mtime=0))
        self.check(
            "c.tsv.gz", rows, added, "-g", "k", pack=lambda text: gzip.compress(text, mtime=0)
        )

    def test_new_rows_may_show_the_style_of_the_old(self):
        self.check("a.tsv", b"k\tkg\n" + b"a\t1.250\n" * 40_000, b"a\t2,5\n")


if __name__ == "__main__":
    unittest.main()
