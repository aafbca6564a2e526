"""Files as people have them give the clean file's answer, or an error that names the cause."""

import gzip
import unittest

from harness import CommandTest

TABLE = "id,time taken,org:unit\n1,700,a\n2,30,b\n3,501.5,a\n"
SLOW = 'x."time taken" > 500'


class DataTest(CommandTest):
    def positions(self, formula, *data, **options):
        rule = f"rule(x) = {formula}"
        found = self.educe(
            "rule", "match", "-e", rule, "--positions", *data, status=(0, 1), **options
        )
        return found.split()

    def error(self, formula, *data, **options):
        return self.educe_error("rule", "match", "-e", f"rule(x) = {formula}", *data, **options)


class Logs(DataTest):
    def test_variants_of_a_log(self):
        clean = "ok\ncafé down\n\nok café down\n".encode()
        variants = {
            "crlf.log": clean.replace(b"\n", b"\r\n"),
            "cr.log": clean.replace(b"\n", b"\r"),
            "unended.log": clean[:-1],
            "bom.log": b"\xef\xbb\xbf" + clean,
            "latin1.log": clean.decode().encode("latin-1"),
            "nul.log": clean.replace(b"ok ", b"ok\0"),
            "long.log": clean.replace(b"ok ", b"ok " * 1_000_000),
            "members.log.gz": gzip.compress(clean[:9]) + gzip.compress(clean[9:]),
        }
        for name, content in variants.items():
            formula = "x is /café down$/ or x is 'ok'"
            with self.subTest(name):
                self.assertEqual(
                    self.positions(formula, self.write(name, content)), ["1", "2", "4"]
                )
                self.assertEqual(self.positions(formula, "-", stdin=content), ["1", "2", "4"])

    def test_several_files_are_one_sequence(self):
        files = self.write("old.log.gz", gzip.compress(b"x\na")), self.write("new.log", "b\n")
        self.assertEqual(self.positions("x - 1 is 'a'", *files), ["new.log:1"])

    def test_continuation_lines(self):
        log = self.write("a.log", "1 ERROR\n  at f\n  at g\n2 INFO\n3 ERROR\n  at h\n")
        for option in ["--continuation=^\\s", "--event-start=/^\\d/"]:
            self.assertEqual(
                self.positions("x is /at g/ or x - 1 is /INFO/", log, option), ["1", "5"]
            )

    def test_lines_without_a_key_form_one_record(self):
        log = self.write("a.log", "7 open\nnoise\n8 read\n7 read\nmore\n")
        self.assertEqual(self.positions("x > first", log, "--group-by", r"/^(\d+)/"), ["4", "5"])

    def test_what_cannot_be_read_as_text(self):
        for name, content, cause in [
            ("a.log", "error\n".encode("utf-16"), "UTF-16"),
            ("a.log.gz", gzip.compress(b"error\n" * 99)[:-5], "truncated"),
            ("b.log.gz", gzip.compress(b"error\n") + b"junk", "corrupt"),
            ("c.log.gz", b"error\n", "not a gzip"),
        ]:
            self.assertIn(cause, self.error("true", self.write(name, content)))


class Tables(DataTest):
    def test_variants_of_a_table(self):
        quoted = "".join('"' + line.replace(",", '","') + '"\r\n' for line in TABLE.splitlines())
        variants = [
            (TABLE, "2 4"),
            ("\ufeff" + quoted, "2 4"),
            (TABLE.replace(",", ";").replace(".", ","), "2 4"),
            (TABLE.replace(",", ";").replace(".", ",").replace("700", "1.700"), "2 4"),
            (TABLE.replace(",", ";").replace("30", "3.125"), "2 4"),
            (quoted.replace(",", "\t"), "2 4"),
            (TABLE.replace(",", "\t"), "2 4"),
            (TABLE.replace(",", ", "), "2 4"),
            (TABLE.replace("\n", "\r"), "2 4"),
            (TABLE.replace("\n", ",\n"), "2 4"),
            (TABLE.replace("time taken", "Time Taken"), "2 4"),
            (TABLE.replace("700", '"1,700"'), "2 4"),
            (TABLE.replace(",b\n", ',"b\n\n""c"""\n'), "2 6"),
            (TABLE.replace("\n2", "\n\n,,\n2"), "2 6"),
            ("Report of May\n\n" + TABLE, "4 6"),
            ("Report of May,,\n,,\n" + TABLE, "4 6"),
            ("sep=|\n" + TABLE.replace(",", "|"), "3 5"),
        ]
        for content, expected in variants:
            with self.subTest(content):
                found = self.positions(
                    f"{SLOW} and x.\"org:unit\" is 'a'", self.write("t.csv", content)
                )
                self.assertEqual(found, expected.split())

    def test_tsv_has_no_quoting(self):
        table = self.write("t.tsv", 'token\ttag\n"\ta\n#\tb\n"\tc\n')
        self.assertEqual(
            self.positions("x.token is '\"' or x.token is '#'", table), ["2", "3", "4"]
        )

    def test_files_may_order_their_columns_differently(self):
        files = self.write("a.csv", "p,q\n1,0\n"), self.write("b.csv", "q,p\n1,0\n0,1\n")
        self.assertEqual(self.positions("x.p is '1'", *files), ["a.csv:2", "b.csv:3"])

    def test_options_override_what_is_found(self):
        table = self.write("t.txt", "a:b\nc:d\n1:2\n")
        self.assertEqual(
            self.positions("x.d = 2", table, "--separator=:", "--header-line=2"), ["3"]
        )
        self.assertEqual(
            self.positions("x.q is 'b'", table, "--separator=:", "--columns=p,q"), ["1"]
        )

    def test_sorting_is_stable_and_knows_zones(self):
        rows = ["2024-01-01T12:00:00Z,c", "2024-01-01 12:30:00+01:00,a", "2024-01-01T11:30:00Z,b"]
        table = self.write("t.csv", "\n".join(["when,what", *rows]))
        formula = "(x - 1).what is 'a' and (x + 1).what is 'c'"
        self.assertEqual(self.positions(formula, table, "--sort-by", "when"), ["4"])

    def test_faults_are_named(self):
        table = self.write("t.csv", TABLE)
        self.assertIn(
            "did you mean 'org:unit'", self.error("true", table, "--group-by", "org:unti")
        )
        self.assertIn("unknown column 'speed'", self.error("x.speed > 1", table))
        self.assertIn(
            "t.csv:2: cannot sort by 'a'", self.error("true", table, "--sort-by", "org:unit")
        )
        for row, cause in [
            ("4,5,6,7\n", "has 4 cells"),
            ('4,"5,6\n7,"8",9\n', "not closed"),
            ('4,"5', "not closed"),
        ]:
            message = self.error("true", self.write("bad.csv", TABLE + row))
            self.assertIn("bad.csv:5:", message)
            self.assertIn(cause, message)

    def test_an_open_quote_in_a_padded_header_below_a_title(self):
        table = self.write("open.csv", 'title\nnote\na, b, " \n1, 2, 3\n4, 5, 6\n')
        self.assertIn("open.csv:3: a quote in this row is not closed", self.error("true", table))

    def test_conll_sentences_are_records(self):
        text = "# text = I ran\nI\tPRP\nran\tVBD\n\n#\tSYM\nran\tVBD\n"
        self.assertEqual(self.positions("x = first", self.write("a.conll", text)), ["2", "5"])
        spaced = self.write("b.conll", text.replace("\t", " "))
        self.assertEqual(self.positions("x.c2 is 'VBD'", spaced), ["3", "6"])

    def test_traces_are_records_with_a_label(self):
        traces = self.write("a.trace", "0,1;1,1\n---\n1,0;0,0;1,0\n---\nF,G,!\n---\np,q\n")
        self.assertEqual(self.positions("x.p is '1'", traces), ["1:2", "3:1", "3:3"])
        self.assertEqual(self.positions("x.label is '1'", traces), ["1:1"])
        self.assertEqual(self.positions("x is /read/", self.write("b.trace", "17 read()\n")), ["1"])


class Sequences(DataTest):
    def test_variants_of_sequences(self):
        variants = {
            "a.fa": ">one first\nNACGT\n>two\nCGACG\n",
            "b.fasta": ">one\r\nnac\r\ngT\n\n>none\n>two\tx\rcg\rac\rg",
            "c.fq": "@one\nNACGT\n+\n@@+>I\n@two x\nCGA\nCG\n+two\n+II\n@I\n",
        }
        for name, content in variants.items():
            data = self.write(name, content)
            self.assertEqual(self.positions('x starts "acg"', data), ["one:2", "two:3"])
            found = self.positions('x starts "CGT"', data, "--reverse-strand")
            self.assertEqual(found, ["one:4", "two:5"])

    def test_faults_are_named(self):
        self.assertIn("neither FASTA nor FASTQ", self.error("true", self.write("a.fa", "ACGT\n")))
        message = self.error("true", self.write("a.fq", "@a\nAC\n+\nII\n@b\nACGT\n+\nII"))
        self.assertIn("a.fq:5: this FASTQ record does not have one quality", message)


if __name__ == "__main__":
    unittest.main()
