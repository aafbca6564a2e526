"""The learner for files of text without an oracle."""

import json
import random
import unittest

from harness import CommandTest


def random_value(rng, depth):
    if depth and rng.random() < 0.7:
        values = [random_value(rng, depth - 1) for _ in range(rng.randrange(4))]
        return rng.choice([values, {f"k{rng.random()}": value for value in values}])
    return rng.choice([True, None, rng.randrange(1000), f"a ]{rng.random()}\n"])


def random_block(rng, depth):
    lines = []
    for _ in range(rng.randint(1, 3)):
        name = "".join(rng.choices("bcdghjk", k=6))
        if depth and rng.random() < 0.6:
            opening = rng.choice([f"when {name}", f"loop {rng.randrange(9)}"])
            lines.append(f"{opening}\n{random_block(rng, depth - 1)}done\n")
        else:
            lines.append(f"# it's time to set {name} (again\n{name} = {rng.randrange(99)}\n")
    return "".join(lines)


class Nesting(CommandTest):
    def learn(self, samples, *options):
        self.write("s.jsonl", "".join(json.dumps(sample) + "\n" for sample in samples))
        words = ("grammar", "learn", "--jsonl=s.jsonl", "--learner=nesting", "-o", "g.grammar")
        return self.educe_json(*words, *options)

    def verdicts(self, *inputs):
        self.write("t.jsonl", "".join(json.dumps(text) + "\n" for text in inputs))
        lines = self.educe("grammar", "check", "g.grammar", "--jsonl=t.jsonl", status=(0, 1))
        return [line.startswith("accept") for line in lines.splitlines()]

    def test_it_generalises_tokens_and_brackets(self):
        rng = random.Random(0)
        for unit in "char", "byte":
            samples = [json.dumps([random_value(rng, 3)], indent=2) for _ in range(100)]
            outcome = self.learn(samples, f"--unit={unit}")
            self.assertGreaterEqual(outcome["recall"], 0.85)
            self.assertEqual(outcome["unexplained"], 0)
            deep = json.dumps([[[[[[{"new": [123456]}]]]]]], indent=2)
            self.assertEqual(self.verdicts(deep, deep[:-1], deep.replace(":", ",")), [1, 0, 0])
            for line in self.educe("grammar", "generate", "g.grammar", "--format=jsonl").split(
                "\n"
            ):
                json.loads(json.loads(line or '"0"'))

    def test_it_finds_comments_and_keywords_that_nest(self):
        rng = random.Random(0)
        self.learn([random_block(rng, 2) for _ in range(80)])
        deep = "when x\n" * 9 + "y = 1 # [\n" + "done\n" * 9
        self.assertEqual(self.verdicts(deep, deep + "done\n", "loop 1\n" + deep), [1, 0, 0])

    def test_any_bytes_are_derived(self):
        rng = random.Random(0)
        letters = "a1_ \t\r\n\f\0\\\"'`([{}])#/*-.é\x7f"
        for _ in range(20):
            self.write("s.jsonl", json.dumps("".join(rng.choices(letters, k=40))))
            words = ("grammar", "learn", "--jsonl=s.jsonl", "--learner=nesting", "-o", "g.grammar")
            self.run_educe(*words, status=(0, 2))
            self.assertIn("accept", self.educe("grammar", "check", "g.grammar", "--jsonl=s.jsonl"))

    def test_it_takes_no_oracle(self):
        self.write("s.txt", "a\n")
        words = ("grammar", "learn", "s.txt", "--learner=nesting", "--oracle=true")
        self.assertIn("takes nothing but samples", self.educe_error(*words))


if __name__ == "__main__":
    unittest.main()
