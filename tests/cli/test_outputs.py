"""No output replaces an input."""

import os
import subprocess
import unittest

from harness import EDUCE, CommandTest

RULE = "rule(x; y) = x > y"


class OutputTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("a.log", "a\nb\nc\n")
        self.write("labels.tsv", "1\t0\n3\t1\n")
        self.write("yes.txt", "3\n")
        self.write("a.rule", RULE)
        self.write("t.grammar", 'S = "[" [0-9]* "]"\n# mine\n')
        self.write("s.txt", "[1]\n[]\n")
        self.write("samples/deep/one", "[1]")
        self.write("bad/one", "[")
        self.write("my oracle.sh", "exit 0\n")
        self.write("o.sh", "exit 0\n")

    def keeps(self, name, *words, **options):
        before = (self.folder / name).read_bytes()
        self.assertIn("replace", self.educe_error(*words, **options))
        self.assertEqual((self.folder / name).read_bytes(), before)

    def test_every_input_of_every_command_is_kept(self):
        self.educe("rule", "index", "a.rule", "a.log", "-o", "a.index")
        learn = ["grammar", "learn", "--lines", "s.txt"]
        for kept, words in [
            ("a.rule a.log labels.tsv", ["rule", "fit", "a.rule", "a.log", "labels.tsv"]),
            ("a.index", ["rule", "fit", "a.rule", "a.log", "labels.tsv", "--index", "a.index"]),
            ("a.rule labels.tsv", ["rule", "ask", "-i", "a.rule", "a.log", "labels.tsv"]),
            ("a.rule", ["rule", "choose", "a.log", "labels.tsv", "--rule", "a.rule"]),
            ("a.log yes.txt", ["rule", "learn", "a.log", "--yes", "yes.txt"]),
            ("yes.txt", ["rule", "exact", "a.log", "labels.tsv", "--no", "yes.txt"]),
            ("a.rule a.log s.txt", ["rule", "index", "a.rule", "a.log"]),
            ("t.grammar", ["grammar", "tidy", "t.grammar"]),
            ("t.grammar", ["grammar", "export", "t.grammar", "--to", "gbnf"]),
            ("t.grammar s.txt", [*learn, "--teacher", "t.grammar"]),
            ("t.grammar bad/one", [*learn, "--start", "t.grammar", "--negative", "bad"]),
            ("samples/deep/one", ["grammar", "learn", "samples"]),
            ("o.sh", [*learn, "--oracle", "sh o.sh {}"]),
            ("o.sh", [*learn, "--oracle-server", "sh -c 'cat|sh<./o.sh'"]),
        ]:
            for name in kept.split():
                with self.subTest(name=name, words=words):
                    self.keeps(name, *words, "-o", name)
        self.keeps("my oracle.sh", *learn, "--oracle", "sh 'my oracle.sh'", "-o", "my oracle.sh")

    def test_an_input_is_known_under_any_name(self):
        fit = ["rule", "fit", "a.rule", "a.log"]
        os.symlink("labels.tsv", self.folder / "soft")
        os.link(self.folder / "labels.tsv", self.folder / "hard")
        for name in "soft", "hard", "bad/../labels.tsv":
            self.keeps(name, *fit, "labels.tsv", "-o", name)
        done = self.shell('"$0" rule fit a.rule a.log - -o labels.tsv < labels.tsv')
        self.assertIn("replace", done.stderr)

    def test_a_program_on_the_path_is_kept(self):
        (self.folder / self.write("bin/judge", "#!/bin/sh\n")).chmod(0o755)
        path = {**os.environ, "PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
        words = ["grammar", "learn", "samples", "--oracle", "judge {}", "-o", "bin/judge"]
        self.keeps("bin/judge", *words, env=path)

    def test_files_that_are_yet_to_be_made_are_told_apart(self):
        ask = ["rule", "ask", "-i", "a.rule", "a.log", "new.tsv"]
        self.assertIn("replace", self.educe_error(*ask, "-o", "./new.tsv"))
        fit = ["rule", "fit", "a.rule", "a.log", "labels.tsv"]
        self.assertIn("same file", self.educe_error(*fit, "-o", "x.html", "--report", "./x.html"))

    def test_a_word_that_names_no_file_is_no_input(self):
        for _ in range(2):
            self.educe("grammar", "export", "t.grammar", "--to", "gbnf", "-o", "gbnf")

    def test_an_index_replaces_only_an_index(self):
        self.write("a.log.educe-index", "notes\n")
        self.keeps("a.log.educe-index", "rule", "index", "a.rule", "a.log")
        for start in "", "educeidx, cut short":
            self.write("a.log.educe-index", start)
            self.educe("rule", "index", "a.rule", "a.log")

    def shell(self, line):
        return subprocess.run(
            ["sh", "-c", line, EDUCE], cwd=self.folder, capture_output=True, text=True
        )

    def test_a_descriptor_is_written_where_it_stands(self):
        os.symlink("/dev/stdout", self.folder / "link")
        for name in "/dev/stdout", "/dev/fd/1", "/proc/self/fd/3", "link", "-":
            self.write("log", "earlier\n")
            self.shell(f'{{ "$0" grammar tidy t.grammar -o {name}; echo later; }} >> log 3>&1')
            self.assertRegex((self.folder / "log").read_text(), r"(?s)^earlier\n.*S = .*later\n$")

    def test_a_link_is_written_through(self):
        os.symlink("bad/new", self.folder / "link")
        self.educe("grammar", "tidy", "t.grammar", "-o", "link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertIn("S = ", (self.folder / "bad/new").read_text())


if __name__ == "__main__":
    unittest.main()
