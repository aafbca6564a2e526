"""A rule remembers how its data was read and where it was fitted, and refuses to be silent."""

import gzip
import unittest

from harness import CommandTest

TABLE = "case,step,user\n1,Check,ann\n2,Pay,ann\n1,Pay,bob\n3,Check,bob\n4,Pay,bob\n"
UNCHECKED = "x.step is 'Pay' and never (it.step is 'Check') before x"


class Options(CommandTest):
    def setUp(self):
        super().setUp()
        self.table = self.write("a.csv", TABLE)

    def picked(self, rule, *words, **options):
        return self.educe(
            "rule", "match", rule, *words, "--positions", status=(0, 1), **options
        ).split()

    def test_the_data_line_applies_unless_the_command_line_overrides_it(self):
        rule = self.write("a.rule", f'# by case\ndata --group-by "case"\nrule(x) = {UNCHECKED}')
        self.assertEqual(self.picked(rule, self.table), ["3", "6"])
        self.assertEqual(self.picked(rule, "-", "--unit", "row", stdin=TABLE), ["3", "6"])
        self.assertEqual(self.picked(rule, self.table, "-g", "user"), ["4"])
        self.assertEqual(self.picked(rule, self.table, "-g", ""), [])

    def test_a_fit_saves_the_options_and_a_later_fit_uses_them(self):
        labels = self.write("labels.tsv", "3\t0\n4\t0\n6\t1\n")
        rule = f"rule(x; y) = x > y and {UNCHECKED}"
        self.educe("rule", "fit", "-e", rule, self.table, labels, "-g", "case", "-o", "a.rule")
        self.educe("rule", "fit", "a.rule", self.table, labels, "-o", "b.rule")
        saved = (self.folder / "b.rule").read_text()
        self.assertEqual(saved, (self.folder / "a.rule").read_text())
        self.assertTrue(saved.startswith('data --group-by "case"\nrule(x; y = '), saved)
        self.assertTrue(saved.endswith("\n# educe rule format 2\n"), saved)
        self.assertEqual(self.picked("b.rule", self.table), ["6"])

    def test_values_stay_text(self):
        log = self.write("a.log", 'a "k\\1" x\nb "k\\2" x\nc "k\\1" x\n')
        labels = self.write("labels.tsv", "1\t0\n3\t1\n")
        key = r'/"k\\(\d)" #?/'
        self.educe(
            "rule", "fit", "-e", "rule(x) = x - 1 is /a/", log, labels, "-g", key, "-o", "a.rule"
        )
        self.assertEqual(self.picked("a.rule", log), ["3"])

    def test_a_wrong_option_has_its_place(self):
        for line, said in (
            ('data --grop-by "a"', "a.rule:1:8"),
            ("data --group-by case", "in quotes"),
        ):
            rule = self.write("a.rule", f"{line}\nrule(x) = true")
            self.assertIn(said, self.educe_error("rule", "match", rule, self.table))


class FittedPositions(CommandTest):
    LOG = "ok\nerror\ndeploy\nerror\n"

    def setUp(self):
        super().setUp()
        rule = "rule(x; y) = x is /error/ and y is /deploy/ and x > y"
        labels = self.write("labels.tsv", "2\t0\n4\t1\n")
        self.educe("rule", "fit", "-e", rule, self.write("a.log", self.LOG), labels, "-o", "a.rule")

    def notice(self, name, content):
        return self.run_educe(
            "rule", "match", "a.rule", self.write(name, content), status=(0, 1)
        ).stderr

    def test_other_data_is_named(self):
        self.assertIn('"a.log"', self.notice("a.log", "error\nok\ndeploy\nerror\n"))

    def test_a_pipe_is_checked_too(self):
        for text, differs in (self.LOG, False), ("ok\nok\ndeploy\nerror\n", True):
            done = self.run_educe("rule", "match", "a.rule", "-", stdin=text)
            self.assertEqual((done.stdout, bool(done.stderr)), ("error\n", differs))

    def test_a_copy_an_archive_and_an_append_are_the_same_data(self):
        self.assertEqual(self.notice("b.log", self.LOG + "error\n"), "")
        self.assertEqual(self.notice("b.log.gz", gzip.compress(self.LOG.encode())), "")

    def test_a_value_that_was_edited_is_the_users_own(self):
        self.write("a.rule", (self.folder / "a.rule").read_text().replace("y = 3", "y = 2"))
        self.assertEqual(self.notice("b.log", "error\ndeploy\nerror\n"), "")


class Tests(CommandTest):
    def test_a_test_that_no_letter_passes_is_refused(self):
        fasta, text = self.write("a.fa", ">s\nCCGAATTCC\n"), self.write("a.txt", "été ok\n")
        for test in "/GAATTC/", "'GAATTC'", "/A{2}/", "''", "' '", "/(?<=G)A/":
            self.assertIn(
                "x starts", self.educe_error("rule", "match", "-e", f"rule(x) = x is {test}", fasta)
            )
        for unit, event in ("char", "'ok'"), ("char", "/o./"), ("byte", "'é'"):
            rule = f"rule(x) = never {event} before x"
            self.assertIn(
                "-e:1:17", self.educe_error("rule", "match", "-e", rule, text, "-u", unit)
            )
        self.educe("rule", "match", "-e", "rule(x) = x is /ok|é/", text, "-u", "char")

    def test_long_integers_are_exact_also_in_a_list(self):
        first = 1704103200000000000
        table = self.write("a.csv", "id\n" + "".join(f"{first + n}\n" for n in range(50)) + "7.0\n")
        listed = " or ".join(f"x.id = {n}" for n in [*range(first + 1, first + 40, 2), 7, 0.5])
        for formula, count in (f"x.id > {first + 47}", 2), (listed, 21):
            self.assertEqual(
                self.educe("rule", "match", "-e", f"rule(x) = {formula}", table, "-c"), f"{count}\n"
            )

    def test_votes(self):
        text = self.write("a.txt", "abc\nab\na\nd\n")
        for amount, lines in ("at least 2", "1 2"), ("at most 1", "3 4"), ("exactly 2", "2"):
            rule = f"rule(x) = {amount} of (x is /a/, x is /b/, x is /c/)"
            self.assertEqual(
                self.educe("rule", "match", "-e", rule, text, "--positions").split(), lines.split()
            )

    def test_extraction_cuts_runs_at_line_ends(self):
        text = self.write("a.log", "id=été; id=7\r\nnone\nid=two\nlines;")
        rule = "rule(x) = x is not ';' and no ';' before x since '='"
        self.assertEqual(
            self.educe("rule", "match", "-e", rule, text, "--extract"),
            "1\tété\n1\t7\n2\tnone\n3\tid=two\n4\tlines\n",
        )


if __name__ == "__main__":
    unittest.main()
