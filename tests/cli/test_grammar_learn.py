"""`grammar learn` and `grammar lattice` with the paper's learners."""

import random
import re
import shlex
import signal
import subprocess
import sys
import unittest

import tomllib
from harness import EDUCE, ROOT, CommandTest

TABLE = tomllib.loads((ROOT / "bench/paper/table.toml").read_text())

SERVER = """
import json, sys
with open("asked", "a", buffering=1) as log:
    for number, line in enumerate(sys.stdin):
        query = json.loads(line)
        log.write(query + "\\n")
        {action}
        print(int(bool({test})), flush=True)
"""
BALANCED = (
    "query and set(query) <= set('ab') and query.count('a') == query.count('b') and "
    "all(query[:i].count('a') >= query[:i].count('b') for i in range(len(query)))"
)


class LearnTest(CommandTest):
    def lines(self, samples):
        return ["--lines", self.write("samples", "".join(f"{line}\n" for line in samples))]

    def server(self, test, action="pass"):
        script = self.write("server.py", SERVER.format(test=test, action=action))
        return ["--oracle-server", shlex.join([sys.executable, script]), "--threads", 1]

    def asked(self):
        return (self.folder / "asked").read_text().splitlines()

    def learn(self, *words, **options):
        return self.educe_json("grammar", "learn", *words, "-o", "learned", **options)

    def is_exact(self, teacher):
        bounds = ("--max-length", 20, "--max-strings", 500)
        done = self.run_educe("grammar", "compare", teacher, "learned", *bounds, status=(0, 1))
        return done.returncode == 0


class Table(LearnTest):
    def learn_row(self, row, learner, status):
        self.write("teacher", TABLE["languages"][row["language"]])
        return self.learn(
            *self.lines(row["samples"].split()),
            *("--teacher", "teacher", "--formalism", row["formalism"]),
            *("--learner", *learner.split()),
            status=status,
        )

    def test_each_row_is_learned_exactly_and_readably_within_its_queries(self):
        for row in TABLE["rows"]:
            for learner, bound in {**row.get("queries", {}), **row.get("asked", {})}.items():
                with self.subTest(row["language"], formalism=row["formalism"], learner=learner):
                    report = self.learn_row(row, learner, 0)
                    self.assertTrue(self.is_exact("teacher"))
                    self.assertLessEqual(report["queries"], bound)
                    self.assertLessEqual(report["rules"], 3 if row["language"] == "dyck" else 10)

    def test_learners_fail_outside_their_class(self):
        for row in TABLE["rows"]:
            for learner in row.get("fails", []):
                with self.subTest(row["language"], formalism=row["formalism"], learner=learner):
                    self.learn_row(row, learner, (0, 2))
                    self.assertFalse(self.is_exact("teacher"))


class Traps(LearnTest):
    def test_a_bounded_comparison_says_how_far_it_went(self):
        self.write("teacher", 'S = "a"+ E | E "b"+\nE = ("a" E "b")?')
        words = ("--teacher", "teacher", "--learner", "congruential", "--formalism", "cfg:binary")
        report = self.learn(*words, "--check-length", 6)
        self.assertEqual((report["equivalence"], report["checked_length"]), ("bounded", 6))
        self.assertFalse(self.is_exact("teacher"))

    def test_verifying_removes_what_too_few_tests_let_through(self):
        self.write("teacher", TABLE["languages"]["anbn"])
        words = (*self.lines(["ab", "aabb"]), "--teacher", "teacher", "--learner", "dual", "-k", 2)
        self.assertEqual(self.learn(*words, "--verify")["equivalence"], "sound")
        self.assertTrue(self.is_exact("teacher"))

    def test_a_learner_that_never_settles_says_so(self):
        self.write("teacher", 'S = "a" S? "b"')
        samples = self.lines("a" * n + "b" * n for n in range(1, 9))
        words = ("--teacher", "teacher", "--learner", "primal", "--formalism", "regular")
        done = self.run_educe("grammar", "learn", *samples, *words)
        self.assertIn("outside this learner's class", done.stderr)


class Scale(LearnTest):
    def test_one_long_sample_is_shrunk(self):
        self.write("teacher", TABLE["languages"]["anbncndn"])
        words = ("--teacher", "teacher", "--formalism", "mcfg:2", "--learner", "primal")
        report = self.learn(*self.lines(["aaaabbbbccccdddd"]), *words)
        self.assertTrue(self.is_exact("teacher"))
        self.assertLess(report["queries"], 10000)

    def test_cross_serial_dependencies(self):
        teacher = ROOT / "examples/learning/cross-serial.grammar"
        sentences = self.educe("grammar", "generate", teacher, "-n", 90, "--max-length", 11)
        words = ("--teacher", teacher, "--formalism", "mcfg:2", "--learner", "primal")
        self.learn(*self.lines(sentences.splitlines()), *words)
        self.assertTrue(self.is_exact(teacher))

    def test_a_corpus_too_large_for_all_its_rules(self):
        self.write("teacher", 'S = "x" | "y" | "(" S "+" S ")" | "[" S "]" | "<" S "," S ">"')
        self.write(
            "short", self.educe("grammar", "generate", "teacher", "--all", "--max-length", 9)
        )
        longer = self.educe("grammar", "generate", "teacher", "-n", 3000, "--max-length", 24)
        words = ("--lines", "short", "--learner", "substitutable-merged")
        report = self.learn(*self.lines(longer.splitlines()), *words)
        self.assertEqual(report["samples_covered"], report["samples"])
        self.assertTrue(self.is_exact("teacher"))

    def learn_words(self, sentences):
        words = ("--unit", "word", "--learner", "substitutable-merged", "-o", "learned")
        done = self.run_educe("grammar", "learn", *self.lines(map(" ".join, sentences)), *words)
        self.educe("grammar", "check", "learned", "--lines", "samples")
        return done.stderr

    def test_word_classes_bring_sparse_sentences_together(self):
        draw = random.Random(1)

        def sentence():
            first, second = (["a"] * draw.randrange(3) + ["n"] for _ in range(2))
            return [f"{kind}{draw.randrange(12)}" for kind in (*first, "v", *second)]

        self.learn_words(sentence() for _ in range(5000))
        self.educe("grammar", "check", "learned", *self.lines(["a1 a2 a3 a4 n5 v6 a7 a8 a9 n0"]))
        self.educe("grammar", "check", "learned", *self.lines(["n1 a2 v3 n4"]), status=1)

    def test_sentences_with_nothing_in_common_are_kept_as_they_are(self):
        draw = random.Random(1)
        sentences = ([f"w{draw.randrange(500)}" for _ in range(16)] for _ in range(1500))
        self.assertIn("kept as they are", self.learn_words(sentences))


class Oracles(LearnTest):
    def test_no_query_is_asked_twice_and_all_are_counted(self):
        report = self.learn(
            *self.lines(["ab"]), *self.server(BALANCED), "--learner", "congruential"
        )
        asked = self.asked()
        self.assertEqual(len(asked), len(set(asked)))
        counts = (report[kind] for kind in ("queries", "probe_queries", "check_queries"))
        self.assertEqual(sum(counts), len(asked))

    def test_an_oracle_for_trees_sees_only_trees(self):
        language = r"__import__('re').fullmatch(r'f\((g\()*e\)*,e\)', query)"
        samples = self.lines(["f(e,e)", "f(g(e),e)"])
        self.learn(*samples, *self.server(language), "--learner", "dual", "--formalism", "tree:2")
        for query in self.asked():
            rest = None
            while rest != query:
                rest, query = query, re.sub(r"\w+\(\w+(,\w+)*\)", "t", query)
            self.assertRegex(query, r"^\w+$")

    def test_a_rule_is_a_teacher_and_needs_no_samples(self):
        self.write("teacher.rule", "rule() = forall x: x is [ab] and (x is 'a' -> x + 1 is 'b')")
        words = ("--teacher", "teacher.rule", "--formalism", "regular")
        self.assertEqual(self.learn(*words, "--learner", "congruential")["equivalence"], "exact")
        self.write("target", 'S = ("b" | "ab")*')
        self.assertTrue(self.is_exact("target"))

    def test_a_spent_budget_saves_an_unfinished_grammar(self):
        words = (*self.lines(["ab", "aabbab"]), *self.server(BALANCED), "--learner", "primal")
        report = self.learn(*words, "--max-queries", 60, status=2)
        self.assertEqual((report["finished"], report["end"]), (False, "out of queries"))
        self.assertLessEqual(len(self.asked()), 60)
        self.assertIn("Unfinished", (self.folder / "learned").read_text())
        self.educe("grammar", "check", "learned", "--lines", "samples")

    def test_ctrl_c_saves_an_unfinished_grammar(self):
        stall = "number == 50 and open('stalled', 'w').close() is None and sys.stdin.read()"
        words = (
            *self.lines(["ab", "aabbab"]),
            *self.server(BALANCED, stall),
            "--learner",
            "primal",
        )
        subprocess.run(["mkfifo", "stalled"], cwd=self.folder, check=True)
        command = [EDUCE, "grammar", "learn", *map(str, words), "-o", "learned"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as run:
            (self.folder / "stalled").read_text()
            run.send_signal(signal.SIGINT)
            self.assertIn("unfinished", run.communicate()[1])
        self.assertEqual(run.returncode, 2)
        self.educe("grammar", "check", "learned", "--lines", "samples")


class Mistakes(LearnTest):
    def refused(self, *words):
        return self.educe_error("grammar", "learn", *words)

    def test_a_malformed_sample_is_named_by_its_line(self):
        words = ("--learner", "substitutable", "--formalism", "tree:1")
        self.assertIn("samples:2:", self.refused(*self.lines(["f(a)", "f(a"]), *words))

    def test_a_blank_line_is_pointed_out(self):
        words = (*self.lines(["ab", ""]), "--learner", "substitutable")
        self.assertIn(
            "samples:2: this sample is empty", self.run_educe("grammar", "learn", *words).stderr
        )

    def test_acg_finds_the_notation(self):
        for sample, unit in (("f(g(a))", "tree"), ("(f (g a))", "penn"), ("f (g a)", "lambda")):
            words = (*self.lines(["a", sample]), "--learner", "substitutable", "--formalism", "acg")
            self.assertIn(f"%unit {unit}", self.educe("grammar", "learn", *words))

    def test_a_mistake_in_a_teacher_is_told_in_its_own_language(self):
        words = (*self.lines(["ab"]), "--learner", "dual", "--teacher")
        self.assertIn("bad:2:", self.refused(*words, self.write("bad", "rule() =\nexists x x")))
        self.assertIn("bad:2:", self.refused(*words, self.write("bad", 'S = "a"\nT = (')))
        self.assertIn("no variables", self.refused(*words, self.write("x", "rule(x) = x is 'a'")))

    def test_the_output_is_checked_before_learning(self):
        words = (*self.lines(["ab"]), "--learner", "substitutable", "-o")
        self.assertIn("cannot write", self.refused(*words, "no/such/folder"))
        self.assertIn("would replace", self.refused(*words, "samples"))


class Lattice(LearnTest):
    def concepts(self, *words):
        dot = self.educe("grammar", "lattice", *words)
        labels = dict(re.findall(r'(c\w+) \[label="(.*)"\]', dot))
        return labels, [(labels[a], labels[b]) for a, b in re.findall(r"(c\w+) -> (c\w+)", dot)]

    def test_substitutable_strings_share_a_concept(self):
        labels, _ = self.concepts(*self.lines(["ab"]), *self.server(BALANCED))
        self.assertCountEqual(labels.values(), [r"\n", r"□\nab", r"□b\na", r"a□\nb", r"\n"])

    def test_an_edge_leads_to_the_next_larger_concept(self):
        _, edges = self.concepts(*self.lines(["ax", "bx", "by"]))
        self.assertIn((r"□y\nb", r"□x\na"), edges)

    def test_samples_stay_text(self):
        dot = self.educe("grammar", "lattice", *self.lines(['"\\\x1b']))
        self.assertIn(r"\"\\\\x1", dot.lower())
        self.assertNotIn("\x1b", dot)


class Examples(LearnTest):
    def test_each_example_of_the_guide_gives_the_language_shown(self):
        guide = (ROOT / "docs/learners.md").read_text()
        examples = re.findall(r"```console\n\$ (.*?[^\\])\n(.*?)```", guide, re.DOTALL)
        self.assertGreater(len(examples), 10)
        for command, shown in examples:
            with self.subTest(command):
                words = shlex.split(command.replace("\\\n", ""))[1:]
                folder = ROOT / "examples/learning"
                done = subprocess.run([EDUCE, *words], cwd=folder, capture_output=True, text=True)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.write("learned", done.stdout)
                self.assertTrue(self.is_exact(self.write("shown", shown)))


if __name__ == "__main__":
    unittest.main()
