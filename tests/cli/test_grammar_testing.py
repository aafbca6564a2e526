"""Test inputs from a grammar: near misses, imitations, a fuzzing mix, disagreements, and AFL++."""

import json
import os
import re
import shutil
import subprocess
import sys
import unittest
import zlib
from pathlib import Path

from harness import EDUCE, ROOT, CommandTest

AFL = ROOT / "tests" / "fuzz" / "afl"
QUERIES, SEEDS = AFL / "query.grammar", AFL / "seeds"

OTHER_KINDS = {
    "words": (
        '%unit word\nS = NP ("sleeps" | "sees" NP)\nNP = "the" "old"* ("cat" | "dog") | "I"',
        ["the old cat sees the dog", "I sleeps", "the old old dog sees I"],
    ),
    "bytes": (r'%unit byte; S = ("\x89" [\x00-\x1f]+ "\xff")+', ["\x89\0\1\xff", "\x89\7\xff" * 2]),
    "trees": ("%unit tree\nS -> f(S, S) | g(S) | a", ["f(g(a),a)", "g(f(a,f(a,a)))"]),
    "tuples": ('S(x y) <- A(x, y)\nA("a" x, W y) <- A(x, y)\nA("a", W)\nW = [b-z]', ["aabc", "az"]),
    "conjunction": ('S = [a-c]* "c" & W*\nW = [a-c] [a-c]', ["abac", "bc", "cccbac"]),
    "indentation": (
        '%indent\n%skip " "\nS = (N NEWLINE | N ":" NEWLINE INDENT S DEDENT)+\n%token N = [a-z]+',
        ["a:\n  b\n  cd:\n    e\n", "f\ng:\n h\n"],
    ),
    "echoes": (
        'S = "<" <t> N </t> ">" S* "</" same(t) ">"\n%token N = [a-z]+',
        ["<a><bb></bb></a>", "<c><d></d><e></e></c>"],
    ),
    "flat": ('S = [a-z]+ "@" [a-z]+', ["ann@home", "bob@work", "cy@sea"]),
}


def is_one_edit_away(text, member):
    shared = len(os.path.commonprefix([text, member]))
    rest, other = text[shared:][::-1], member[shared:][::-1]
    shared = len(os.path.commonprefix([rest, other]))
    return max(len(rest), len(other)) - shared <= len(" turn ")


class InputsTest(CommandTest):
    def generate(self, grammar, *options):
        lines = self.educe("grammar", "generate", grammar, "--format", "jsonl", *options)
        return [json.loads(line) for line in lines.split("\n")[:-1]]

    def write_jsonl(self, name, texts):
        return self.write(name, "".join(json.dumps(text) + "\n" for text in texts))

    def accepted(self, grammar, texts):
        inputs = self.write_jsonl("inputs", texts)
        return self.educe_json("grammar", "check", grammar, "--jsonl", inputs, status=(0, 1))[
            "accepted"
        ]

    def test_near_misses_are_rejected_and_close_to_a_member(self):
        misses = self.generate(QUERIES, "--near-misses", "-n", 300, "--max-length", 60)
        self.assertEqual((len(set(misses)), self.accepted(QUERIES, misses)), (300, 0))
        self.assertLessEqual(max(map(len, misses)), 60)
        self.write("few", 'S = "turn " ("left" | "up") " at " [12]')
        members = self.generate("few", "--all", "--max-length", 20)
        for miss in self.generate("few", "--near-misses", "-n", 200):
            self.assertNotIn(miss, members)
            self.assertTrue(any(is_one_edit_away(miss, each) for each in members), miss)

    def test_a_language_of_all_strings_has_no_near_miss(self):
        self.write("all", "S = [^]*")
        self.assertIn(
            "no near miss", self.educe_error("grammar", "generate", "all", "--near-misses")
        )

    def test_imitations_are_new_members_made_of_the_samples_words(self):
        samples = [path.read_text() for path in SEEDS.iterdir()]
        made = self.generate(QUERIES, "--like", SEEDS, "-n", 100)
        self.assertEqual(self.accepted(QUERIES, made), 100)
        self.assertEqual(len(set(made) - set(samples)), 100)
        self.assertLessEqual(*(set(re.findall(r"\w+", " ".join(each))) for each in (made, samples)))
        mean, wanted = (sum(map(len, each)) / len(each) for each in (made, samples))
        self.assertAlmostEqual(mean / wanted, 1, delta=0.4)
        short = self.generate(QUERIES, "--like", SEEDS, "-n", 50, "--max-length", 45)
        self.assertEqual((self.accepted(QUERIES, short), max(map(len, short)) <= 45), (50, True))

    def test_samples_that_the_grammar_rejects(self):
        self.write("bad", "select select")
        done = self.run_educe("grammar", "generate", QUERIES, "--like", SEEDS, "bad")
        self.assertIn("rejects 1 of the samples", done.stderr)
        self.assertIn(
            "none of the 1", self.educe_error("grammar", "generate", QUERIES, "--like", "bad")
        )

    def test_the_mix_has_valid_and_invalid_strings_and_follows_its_seed(self):
        mix = self.generate(QUERIES, "--fuzz", "--like", SEEDS, "-n", 400)
        self.assertTrue(100 < self.accepted(QUERIES, mix) < 300)
        self.assertEqual(len(set(mix)), 400)
        self.assertLessEqual({"between", "union", "price"}, set(re.findall(r"\w+", " ".join(mix))))
        again = "--fuzz", "--like", SEEDS, "-n", 400, "--threads", 1
        self.assertEqual(mix, self.generate(QUERIES, *again))
        self.assertNotEqual(mix, self.generate(QUERIES, *again, "--seed", 1))

    def test_every_kind_of_grammar(self):
        for name, (text, samples) in OTHER_KINDS.items():
            with self.subTest(name):
                self.write(name, text)
                like = "--like", "--jsonl", self.write_jsonl("samples", samples)
                made = self.generate(name, *like, "-n", 20)
                self.assertEqual(self.accepted(name, made), 20)
                self.assertTrue(set(made) - set(samples))
                self.assertEqual(self.accepted(name, self.generate(name, "--near-misses")), 0)
                self.assertTrue(
                    0 < self.accepted(name, self.generate(name, "--fuzz", *like, "-n", 60)) < 60
                )
        self.write("terms", "%unit lambda\nS = NP (\\x. walks x)\nNP = \\p. p john | \\p. all p")
        self.assertEqual(self.accepted("terms", self.generate("terms", "--near-misses")), 0)

    def test_edits_inside_a_span_keep_its_length_and_checksum(self):
        self.write("g", "%unit byte; S = (u8(length d) <d> [a-c]{4} </d> u32be(crc32 d))+")
        mix = [text.encode("latin-1") for text in self.generate("g", "--fuzz", "-n", 300)]
        sound = [
            data[1 : 1 + data[0]]
            for data in filter(None, mix)
            if data[1 + data[0] :][:4] == zlib.crc32(data[1 : 1 + data[0]]).to_bytes(4, "big")
        ]
        self.assertGreater(sum(not re.fullmatch(b"[a-c]{4}", data) for data in sound), 5)

    def test_a_cover_may_be_long(self):
        self.write("g", 'S = "a" | "(" S ")" | L{30}\nL = "x"{1000}')
        self.assertTrue(any("x" * 30_000 in text for text in self.generate("g", "--cover")))

    def test_options_that_do_not_go_together(self):
        for words in (["--fuzz", "--near-misses"], ["--cover", "--like", SEEDS], ["--like"]):
            self.educe_error("grammar", "generate", QUERIES, *words)
        self.assertIn("--oracle", self.educe_error("grammar", "check", QUERIES, SEEDS, "-n", 5))


class DisagreementTest(CommandTest):
    def server(self, pattern):
        self.write(
            "server.py",
            "import json, re, sys\nfor line in sys.stdin:\n"
            f"    print(int(bool(re.fullmatch({pattern!r}, json.loads(line)))), flush=True)\n",
        )
        return "--oracle-server", f"{sys.executable} server.py"

    def setUp(self):
        super().setUp()
        self.write("list", 'S = "[" (N ("," N)*)? "]"\nN = [0-9]+')

    def test_agreement(self):
        done = self.run_educe("grammar", "check", "list", *self.server(r"\[([0-9]+(,[0-9]+)*)?\]"))
        self.assertEqual(done.stdout, "")
        self.assertRegex(done.stderr, r"rejects 0 of \d+ strings .* accepts 0 of \d+ others")

    def test_the_smallest_of_each_kind(self):
        """The program has no leading zeros, and allows a last comma."""
        oracle = self.server(r"\[((0|[1-9][0-9]*)(,(0|[1-9][0-9]*))*,?)?\]")
        lines = self.educe("grammar", "check", "list", *oracle, status=1)
        self.assertRegex(
            lines, r'^only the grammar accepts\t"\[0\d\]"\nonly the oracle accepts\t"\[\d,\]"\n$'
        )
        result = self.educe_json("grammar", "check", "list", *oracle, "-n", 500, status=1)
        self.assertEqual([each["grammar"] for each in result["disagreements"]], [True, False])
        self.assertTrue(0 < result["only_grammar"] < result["members"] <= 250)

    def test_samples_are_tried_and_cut_down(self):
        oracle = self.server(r"\[(([0-9]+|null)(,([0-9]+|null))*)?\]")
        self.write("sample", "[1,22,null,333]")
        lines = self.educe("grammar", "check", "list", "sample", *oracle, status=1)
        self.assertEqual(lines, 'only the oracle accepts\t"[null]"\n')


@unittest.skipUnless(shutil.which("afl-fuzz"), "needs AFL++")
class AflTest(CommandTest):
    def fuzz(self, folder, **settings):
        quiet = "NO_UI", "NO_AFFINITY", "SKIP_CPUFREQ", "I_DONT_CARE_ABOUT_MISSING_CRASHES"
        return subprocess.run(
            ["afl-fuzz", "-i", SEEDS, "-o", folder, "-s", "1", "-E", "20000", "--", "./parser"],
            cwd=self.folder,
            env={**os.environ, **{f"AFL_{name}": "1" for name in quiet}, **settings},
            capture_output=True,
            text=True,
            timeout=200,
        )

    def edges(self, folder, **settings):
        done = self.fuzz(folder, **settings)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        stats = (self.folder / folder / "default" / "fuzzer_stats").read_text()
        return int(re.search(r"edges_found *: (\d+)", stats)[1])

    def test_the_mutator_finds_more_edges_than_afl_alone(self):
        library = Path(EDUCE).with_name("educe-afl.so")
        if re.search(rb"__[at]san_", library.read_bytes()):
            self.skipTest("AFL++ cannot load a library that was built with a sanitizer")
        build = ["afl-clang-fast", "-O1", "-o", "parser", AFL / "query_parser.c"]
        subprocess.run(build, cwd=self.folder, check=True, capture_output=True)
        mutator = {"AFL_CUSTOM_MUTATOR_LIBRARY": str(library)}
        guided = self.edges("guided", **mutator, EDUCE_GRAMMAR=str(QUERIES))
        self.assertGreater(guided, 1.1 * self.edges("plain"))
        stopped = self.fuzz("stopped", **mutator, EDUCE_GRAMMAR="missing")
        self.assertNotEqual(stopped.returncode, 0)
        self.assertIn("missing", stopped.stderr)


if __name__ == "__main__":
    unittest.main()
