import json
import os
import pickle
import signal
import tempfile
import unittest
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import educe

DYCK = educe.Grammar('S = ("(" S ")")*')
PRIMAL = {"learner": "primal", "formalism": "cfg:binary"}


def is_balanced(text):
    while "()" in text:
        text = text.replace("()", "")
    return not text


def is_json(text):
    try:
        return json.loads(text) or True
    except ValueError:
        return False


class WithExecutor(unittest.TestCase):
    def check_oracle(self, executor):
        """The executor's answers give the grammar of a single process, by the same queries."""
        spread = educe.learn_grammar(["(())()"], educe.Oracle(is_balanced, executor), **PRIMAL)
        single = educe.learn_grammar(["(())()"], is_balanced, **PRIMAL)
        self.assertIn("(()(()))", spread.grammar)
        self.assertEqual(
            (str(spread.grammar), spread.queries), (str(single.grammar), single.queries)
        )


class Grammars(unittest.TestCase):
    def test_check(self):
        self.assertIn("(())", DYCK)
        good, bad = DYCK.check_all(["()", "())"], tree=True)
        self.assertTrue(good and good.tree.startswith("(S"))
        self.assertEqual((bool(bad), bad.column, bad.tree), (False, 3, None))

    def test_threads_check_one_input_at_a_time(self):
        texts = ["(" * opened + ")" * closed for opened in range(20) for closed in range(20)]
        texts += ["()" * 10_000, "())"]
        with ThreadPoolExecutor(4) as pool:
            verdicts = list(pool.map(lambda text: DYCK.check(text, tree=True), texts))
        self.assertEqual(verdicts, DYCK.check_all(texts, tree=True))

    def test_generate(self):
        self.assertEqual(sorted(DYCK.generate_all(4)), ["", "(())", "()", "()()"])
        strings = DYCK.generate(50, seed=1)
        self.assertEqual((len(strings), strings), (50, DYCK.generate(50, seed=1)))
        self.assertTrue(all(map(is_balanced, strings)))
        self.assertEqual(educe.Grammar('%unit byte\nS = "\\xff\\x00"').generate(1), [b"\xff\0"])

    def test_compare(self):
        found = DYCK.compare(educe.Grammar('S = "()"*'))
        self.assertEqual((found.difference, found.in_first), ("(())", True))

    def test_export_and_draw(self):
        self.assertIn("root", DYCK.export("gbnf"))
        self.assertTrue(ElementTree.fromstring(DYCK._repr_svg_()).tag.endswith("svg"))
        self.assertRaises(educe.InputError, DYCK.export, "cobol")

    def test_saving_and_pickling(self):
        with tempfile.TemporaryDirectory() as folder:
            DYCK.save(Path(folder) / "dyck")
            loaded = educe.Grammar.load(Path(folder) / "dyck")
        self.assertEqual(str(pickle.loads(pickle.dumps(loaded))), str(DYCK))


class Learning(WithExecutor):
    def test_the_default_learner_with_a_callable(self):
        learned = educe.learn_grammar(['{"a": [1, 2]}', "[true, {}]"], is_json)
        self.assertTrue(learned.finished)
        self.assertIn('[{"b": {"c": [[3], true]}}]', learned.grammar)
        self.assertTrue(all(map(is_json, learned.grammar.generate(50))))

    def test_bytes(self):
        learned = educe.learn_grammar([b"\xff"], lambda b: set(b) == {0xFF}, **PRIMAL)
        self.assertEqual(learned.grammar.generate_all(2), [b"\xff", b"\xff\xff"])

    def test_a_teacher(self):
        learned = educe.learn_grammar([], teacher=DYCK, learner="congruential")
        self.assertIsNone(learned.grammar.compare(DYCK, max_length=10).difference)

    def test_one_sample_at_a_time(self):
        learner = educe.GrammarLearner(learner="substitutable", formalism="cfg:binary")
        learner.add("c")
        self.assertNotIn("aacaa", learner.result().grammar)
        learner.add("aca")
        self.assertIn("aacaa", learner.result().grammar)

    def test_executors(self):
        for kind in ThreadPoolExecutor, ProcessPoolExecutor:
            with kind(2) as executor:
                self.check_oracle(executor)

    def test_an_exception_of_the_oracle_comes_through(self):
        with ThreadPoolExecutor(1) as pool:
            for oracle in int, educe.Oracle(int, pool):
                with self.assertRaisesRegex(ValueError, "invalid literal"):
                    educe.learn_grammar(["12"], oracle, **PRIMAL)

    def test_a_broken_oracle(self):
        self.assertRaises(educe.OracleError, educe.learn_grammar, ["a"], lambda text: True)

    def test_a_crash_is_a_warning(self):
        command = "sh -c 'grep -qx a || kill -KILL $$'"
        with (
            tempfile.TemporaryDirectory() as folder,
            self.assertWarnsRegex(educe.Notice, "crashed"),
        ):
            oracle = educe.Oracle(command=command, crash_folder=folder)
            educe.learn_grammar(["a"], oracle, **PRIMAL)

    def test_a_budget_leaves_the_best_grammar(self):
        learned = educe.learn_grammar(["(())"], is_balanced, max_queries=5, **PRIMAL)
        self.assertFalse(learned.finished)
        self.assertIn("(())", learned.grammar)

    def test_ctrl_c_leaves_the_best_grammar(self):
        asked = []

        def oracle(text):
            asked.append(text)
            if len(asked) == 10:
                os.kill(os.getpid(), signal.SIGINT)
            return is_balanced(text)

        with self.assertRaises(KeyboardInterrupt) as caught:
            educe.learn_grammar(["(())()"], oracle, **PRIMAL)
        self.assertEqual(len(asked), 10)
        self.assertIn("(())()", caught.exception.best.grammar)


if __name__ == "__main__":
    # A job in the background starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    unittest.main()
