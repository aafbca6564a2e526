"""`grammar check`, `generate`, `compare` and `tidy`."""

import json
import re
import unittest

from harness import ROOT, CommandTest

DYCK = 'S = ("(" S ")")*'
LISTS = r"""
    %skip [ \n]
    value = NAME | "[" (value ("," value)*)? "]" | "<" "!"? ">"
    %token NAME = [a-z]+ - "nil"
"""


class GrammarTest(CommandTest):
    def generate(self, text, *options):
        lines = self.educe(
            "grammar", "generate", self.write("g", text), "--format", "jsonl", *options
        )
        return [json.loads(line) for line in lines.split("\n")[:-1]]

    def assert_all_accepted(self, strings):
        lines = "".join(json.dumps(string) + "\n" for string in strings)
        self.educe("grammar", "check", "g", "--jsonl", "-", stdin=lines)


class CheckTest(GrammarTest):
    def test_one_line_for_each_input_in_order(self):
        self.write("in/a", "[x,\n y]\n")
        self.write("in/b\x1b", "[x,\n ,]")
        self.write("lines", "[]\r\nnil\r\n")
        verdicts = self.educe(
            "grammar", "check", self.write("g", LISTS), "in", "--lines", "lines", status=1
        )
        self.assertEqual(
            verdicts.split("\n"),
            [
                "accept\tin/a",
                'reject\tin/b\\x1b:2:2: expected NAME, "[" or "<", found ","',
                "accept\tlines:1",
                "reject\tlines:2: at column 4: expected [a-z], found the end",
                "",
            ],
        )

    def test_trees_and_json(self):
        self.write("g", LISTS)
        result = self.educe_json(
            "grammar", "check", "g", "--lines", "-", "--tree", stdin="[ab, []]\n[\n", status=1
        )
        self.assertEqual((result["accepted"], result["rejected"]), (1, 1))
        first, second = result["inputs"]
        self.assertEqual(first["tree"], '(value "[" (value (NAME "ab")) "," (value "[" "]") "]")')
        self.assertEqual((second["line"], second["failure"]["offset"]), (2, 1))

    def test_bytes_go_through_json_as_code_points(self):
        self.assertEqual(
            self.generate('%unit byte\nS = "\\xff\\x00é"', "-n", 1), ["\xff\0\xc3\xa9"]
        )
        self.assert_all_accepted(["\xff\0\xc3\xa9"])
        self.educe("grammar", "check", "g", self.write("raw", b"\xff\0\xc3\xa9"))

    def test_mistakes(self):
        self.assertIn("name a grammar", self.educe_error("grammar", "check"))
        self.assertIn("no samples", self.educe_error("grammar", "check", self.write("g", DYCK)))
        self.assertIn(
            "bad:1:5: T has no rule",
            self.educe_error("grammar", "check", self.write("bad", "S = T"), "g"),
        )

    def test_the_manual_has_grammars_that_work(self):
        manual = (ROOT / "docs" / "grammar-format.md").read_text()
        examples = re.findall(r"^```\n(.*?)^```", manual, re.S | re.M)
        self.assertEqual(len(examples), 8)
        for example in examples:
            self.assert_all_accepted(self.generate(example, "--cover", "-n", 20))


class GenerateTest(GrammarTest):
    def test_all_strings_come_once_and_shortest_first(self):
        strings = self.generate('S = S S | "(" S ")" | ""', "--all", "--max-length", 12)
        self.assertEqual(
            [sum(len(s) == 2 * n for s in strings) for n in range(7)], [1, 1, 2, 5, 14, 42, 132]
        )
        self.assertEqual(strings, sorted(set(strings), key=lambda string: (len(string), string)))

    def test_a_finite_language_ends_whatever_the_length(self):
        self.assertEqual(
            self.generate('S = "a" "bc"?', "--all", "--max-length", 10**15), ["a", "abc"]
        )

    def test_random_strings_are_varied_members(self):
        for text, least in (
            (LISTS, 900),
            (DYCK, 900),
            ('S = "a" S? "b"', 300),
            ("S(x x) <- W(x)\nW = [ab]*", 900),
            ('S = A "c"* & "a"* B\nA = ("a" A "b")?\nB = ("b" B "c")?', 40),
        ):
            strings = self.generate(text, "-n", 1000)
            self.assertGreaterEqual(len(set(strings)), least, text)
            self.assert_all_accepted(strings)

    def test_the_seed_decides_and_the_threads_do_not(self):
        self.assertNotEqual(self.generate(LISTS, "--seed", 1), self.generate(LISTS, "--seed", 2))
        long = 'S = W{50}\nW = [ab] "................................................"'
        one, three = (self.generate(long, "-n", 4000, "--threads", threads) for threads in (1, 3))
        self.assertTrue(one == three)
        self.assertEqual(len(set(one)), 4000)

    def test_a_cover_uses_even_rules_that_chance_would_not(self):
        chain = (
            "".join(f'N{i} = "x" | "y" | "z" N{i + 1}\n' for i in range(30)) + 'N30 = "end" "!"?'
        )
        strings = self.generate(chain, "--cover")
        wanted = {"z" * depth + last for depth in range(30) for last in "xy"} | {"z" * 30 + "end!"}
        self.assertLessEqual(wanted, set(strings))
        self.assertLessEqual(len(strings), len(wanted) + 1)

    def test_a_corpus_leaves_other_files_alone(self):
        self.write("corpus/000002.txt", "mine")
        self.educe(
            "grammar",
            "generate",
            self.write("g", LISTS),
            "-n",
            3,
            "-o",
            "corpus",
            "--suffix",
            ".txt",
        )
        self.assertEqual(
            sorted(path.stem[-1] for path in (self.folder / "corpus").iterdir()), list("1234")
        )
        self.assertEqual((self.folder / "corpus/000002.txt").read_text(), "mine")
        self.educe("grammar", "check", "g", "corpus")
        self.assertIn("cannot write g/", self.educe_error("grammar", "generate", "g", "-o", "g"))

    def test_refusals(self):
        doubling = "".join(f"N{i} = N{i + 1} N{i + 1}\n" for i in range(40)) + 'N40 = "a"'
        for text, options, reason in (
            ('S = "a" S', [], "language is empty"),
            ('S = "a"+ & "b"+', [], "found no string"),
            ('S = "abc"', ["--max-length", 2], "3 letters or more"),
            (doubling, [], "have over"),
            ('%unit tree\nS("f"/2 "a")', [], "not a tree"),
            (DYCK, ["--all"], "needs --max-length"),
            (DYCK, ["--format", "csv"], "unknown format"),
        ):
            self.assertIn(
                reason, self.educe_error("grammar", "generate", self.write("g", text), *options)
            )


class CompareTest(GrammarTest):
    def compare(self, first, second, *options, status=0):
        return self.educe(
            "grammar",
            "compare",
            self.write("one", first),
            self.write("two", second),
            *options,
            status=status,
        )

    def test_regular_grammars_are_decided(self):
        self.assertEqual(self.compare('S = "a" ("b" "a")*', 'S = S "ba" | "a"'), "equal\n")
        self.assertEqual(
            self.compare('%skip " "\n%apart [a] [a]\nS = "a"+', 'S = " "* "a" (" "+ "a")* " "*'),
            "equal\n",
        )
        result = json.loads(
            self.compare('S = "a"*', 'S = "a"{0,200} | "a"{202,}', "--json", status=1)
        )
        self.assertEqual(
            (result["difference"], result["only_in"], result["exact"]), ("a" * 201, "first", True)
        )

    def test_others_say_how_far_they_were_checked(self):
        self.assertEqual(
            self.compare(DYCK, 'S = "(" S ")" S | ""', "--max-length", 10),
            "no difference found: checked all strings shorter than 11 and 1000 random ones\n",
        )

    def test_a_shortest_difference(self):
        self.assertEqual(
            self.compare('S = ("(" S ")")?', DYCK, status=1),
            'different: "()()" is only in two; no difference is shorter\n',
        )
        self.assertIn(
            '"é"', self.compare('S = "<" S ">" | [^<>]', 'S = "<" S ">" | [^<>é]', status=1)
        )

    def test_symbols_are_matched_by_name(self):
        self.assertIn(
            '"f(b,b)" is only in two',
            self.compare(
                "%unit tree\nS -> f(S, a) | b", "%unit xml\nS -> b | f(S, a) | f(b, b)", status=1
            ),
        )
        self.write("two", '%unit word\nS = "a"')
        self.assertIn("different units", self.educe_error("grammar", "compare", "one", "two"))


class TidyTest(GrammarTest):
    def test_names_stay_and_useless_rules_go(self):
        self.write(
            "g", 'list = item | item list | item item | stuck\nitem = "a" | "b"\nstuck = stuck "c"'
        )
        self.educe("grammar", "tidy", "g", "-o", "tidy")
        self.assertEqual(
            (self.folder / "tidy").read_text(), "%educe grammar 1\n\nlist = item+\nitem = [ab]\n"
        )


if __name__ == "__main__":
    unittest.main()
