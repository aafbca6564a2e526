import math
import tempfile
import unittest
from pathlib import Path

import educe
import numpy

LOG = b"ok\nerror\n" * 50
ONSET = educe.Rule("rule(x; y) = x is /error/ and x >= y")


class FittingTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def test_a_missing_value_is_no_label(self):
        nothing = educe.Rule("rule(x) = false")
        marks = [math.nan, None, numpy.float32("nan"), -1, numpy.False_, 0.0, numpy.int8(1), 1.0]
        fit = educe.fit(nothing, LOG, enumerate(marks, 1))
        self.assertEqual([label.position for label in fit.overruled], [7, 8])
        self.assertRaisesRegex(educe.InputError, "0.5", educe.fit, nothing, LOG, {1: 0.5})

    def test_asking_finds_a_threshold_and_keeps_the_answers(self):
        index, path = educe.Index(ONSET, LOG, for_asking=True), self.folder / "answers.csv"
        answers = educe.Answers(LOG, path)
        while question := index.ask(answers.labels):
            self.assertEqual(question.text, "error")
            answers.add(question.position, question.position >= 62)
        self.assertLess(len(answers), 10)
        self.assertEqual(index.fit(path).ranges, {"y": (61, 62)})
        answers.undo()
        self.assertEqual(path.read_text().count(","), len(answers))

    def test_many_errors_are_listed_when_they_are_read(self):
        data = educe.Data(b"a" * 300_000, unit="byte")
        fit = educe.fit(educe.Rule("rule(x) = false"), data, {"1-100005": True})
        self.assertEqual((fit.errors, fit.overruled[-1].position), (100_005, 100_005))

    def test_the_best_candidate_comes_first(self):
        rules = [educe.Rule("rule(x) = x is /error/"), ONSET]
        fits = educe.choose(rules, LOG, {2: False, 4: True})
        self.assertEqual(
            [(fit.errors, list(fit.parameters)) for fit in fits], [(0, ["y"]), (1, [])]
        )
        self.assertRaises(educe.InputError, educe.choose, rules, LOG, {999: True})

    def test_exact_learning_finds_a_rule_or_a_proof(self):
        data, labels = educe.Data(b"aabaa", unit="char"), {1: False, 2: False, 4: True}
        educe.write_learn_index(data, self.folder / "index")
        for source in data, educe.LearnIndex(data, self.folder / "index"):
            found = educe.learn_exact(source, labels, rank=1)
            self.assertEqual({1, 2, 4} & set(found.rule.match(data)), {4})
            self.assertIsNone(educe.learn_exact(source, labels, rank=0))
        self.assertEqual(educe.learn_exact(data, labels, logic="quantifier-free").errors, 0)

    def test_learning_takes_an_index_in_place_of_the_data(self):
        educe.write_learn_index(LOG, self.folder / "index")
        index = educe.LearnIndex(LOG, self.folder / "index")
        labels = {n: n % 2 == 0 for n in range(1, 30, 3)}
        self.assertEqual(educe.learn_rule(index, labels).rule.count(LOG), 50)
        self.assertIsNotNone(educe.Dialogue(index, labels).question)


if __name__ == "__main__":
    unittest.main()
