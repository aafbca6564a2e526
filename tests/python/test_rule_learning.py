"""The ways of learning a rule, and scoring one."""

import random
import tempfile
import unittest
from pathlib import Path

import educe

LINES = [f"{['disk failed', 'job done', 'job begun'][n % 7 % 3]} at step {n}" for n in range(200)]
LOG = "".join(f"{line}\n" for line in LINES).encode()


class Learning(unittest.TestCase):
    def test_a_dialogue_saves_and_undoes(self):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "labels.tsv")
            dialogue = educe.Dialogue(LOG, answers=path)
            dialogue.search("FAILED")
            self.assertEqual(dialogue.question.reason, "searched")
            for _ in range(8):
                asked = dialogue.question
                self.assertIn(f"> {asked.position}: {asked.text}", dialogue.context())
                dialogue.answer("failed" in asked.text)
            dialogue.undo()
            self.assertEqual(dialogue.question.position, asked.position)
            self.assertEqual(len(path.read_text().splitlines()), 7)
            dialogue.check()
            while dialogue.present.precision is None:
                dialogue.answer("failed" in dialogue.question.text)
            self.assertEqual(dialogue.present.precision.estimate, 1)
            self.assertEqual(dialogue.learn().rule.count(LOG), LOG.count(b"failed"))

    def test_extraction(self):
        rule = educe.learn_extraction(LOG, {1: "0", 13: "12", 30: "29"}).rule
        self.assertEqual(rule.extract(b"job done at step 4711\n"), [(1, "4711")])

    def test_normal(self):
        learned = educe.learn_normal(LOG)
        self.assertEqual(list(learned.rule.match(b"fire at step 2\n")), [1])
        self.assertIn("held back", repr(learned))

    def test_score(self):
        score = educe.score("rule(x) = x is /job/", LOG, {1: True, 2: True, 4: False})
        self.assertEqual((score.precision, score.recall), (1, 0.5))
        self.assertEqual([wrong.position for wrong in score.wrong], [1])

    def test_the_classifier_on_a_matrix(self):
        rng = random.Random(1)
        rows = [[rng.randrange(100) for _ in range(3)] for _ in range(400)]
        names = ["high" if row[1] >= 70 else "low" if row[1] < 20 else "usual" for row in rows]
        model = educe.RuleClassifier().fit(rows[:300], names[:300])
        self.assertEqual(list(model.classes_), ["high", "low", "usual"])
        self.assertGreater(model.score(rows[300:], names[300:]), 0.97)

    def test_the_classifier_on_lines_with_missing_labels(self):
        marks = ["failed" in line if n < 40 else None for n, line in enumerate(LINES)]
        model = educe.RuleClassifier(**educe.RuleClassifier().get_params()).fit(LINES, marks)
        self.assertEqual(list(model.predict(["disk failed", "job done"])), [True, False])
        with self.assertRaisesRegex(educe.InputError, "200 rows"):
            model.fit(LINES, marks[:5])


if __name__ == "__main__":
    unittest.main()
