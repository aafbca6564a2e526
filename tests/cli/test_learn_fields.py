"""The search uses fields, times and keys, and never what it must not."""

import json
import random
import unittest
from datetime import datetime, timedelta

from harness import CommandTest


def events(count, seed=1):
    rng, now = random.Random(seed), datetime(2025, 3, 28)
    for _ in range(count):
        now += timedelta(seconds=int(rng.expovariate(1 / 40)))
        yield {
            "time": now.isoformat(),
            "op": rng.choices(["get", "put", "grant"], [8, 4, 1])[0],
            "who": {"name": f"u{rng.randrange(150)}"},
            "size": rng.randrange(1000),
        }


class Fields(CommandTest):
    def picks(self, rule, *data):
        return self.educe("rule", "match", "-e", rule, *data, "--positions").split()

    def learn(self, formula, *data, options=(), among="true", count=60):
        """Returns the rule, and whether it picks just what the formula does."""
        yeses, rng = self.picks(f"rule(x) = {among} and {formula}", *data), random.Random(2)
        noes = self.picks(f"rule(x) = {among} and not ({formula})", *data)
        marks = [f"{p}\t{m}\n" for m, ps in enumerate((noes, yeses)) for p in rng.sample(ps, count)]
        labels = self.write("labels", "".join(marks))
        learned = self.educe_json("rule", "learn", *data, labels, "--no-validation", *options)
        return learned["rule"].splitlines()[-1], self.picks(learned["rule"], *data) == yeses

    def assert_recovers(self, formula, *data, **how):
        rule, is_same = self.learn(formula, *data, **how)
        self.assertTrue(is_same, rule)
        return rule

    def json_lines(self):
        return self.write("a.jsonl", "".join(json.dumps(each) + "\n" for each in events(3000)))

    def test_keys_and_durations(self):
        for formula in (
            "x.op is 'put' and never (it.op is 'grant') with same who.name before x",
            "distance to (it.op is 'grant') before x >= 10m",
            "at least 3 (it.op is 'put') within 2m before x",
        ):
            with self.subTest(formula):
                self.assert_recovers(formula, self.json_lines())

    def test_the_length_of_a_case(self):
        rows = [f"{n // 9},{each['op']},{each['time']}\n" for n, each in enumerate(events(4500))]
        data = self.write("a.csv", "case,op,at\n" + "".join(rows)), "--group-by", "case"
        self.assert_recovers("distance to (it = last) after x >= 5m", *data, among="x = first")

    def test_the_digits_of_a_time_are_no_cause(self):
        lines = [f"{each['time']} {each['op']}\n" for each in events(3000)]
        for data in self.write("a.log", "".join(lines)), self.json_lines():
            rule, _ = self.learn("x is /T(03|17):/", data)
            self.assertNotRegex(rule, r"T03|T17|\.time")

    def test_ignored_fields(self):
        lines = [f"op={each['op']} size={each['size']} done\n" for each in events(1000)]
        logfmt = self.write("a.log", "".join(lines)), "--data-format", "logfmt"
        for data in (self.json_lines(),), logfmt:
            self.assert_recovers("x.op is 'put'", *data)
            rule, _ = self.learn("x.op is 'put'", *data, options=("--ignore", "size, op"))
            self.assertNotRegex(rule, "op|put|get|size")
        wrong = "rule", "learn", self.json_lines(), "labels", "--ignore", "sise"
        self.assertIn("size", self.educe_error(*wrong))

    def test_at_least_two_of_these(self):
        rng = random.Random(3)
        rows = [",".join(rng.choices(["yes", "no"], [1, 3], k=8)) + "\n" for _ in range(2000)]
        data = self.write("a.csv", "a,b,c,d,e,f,g,h\n" + "".join(rows))
        signs = ", ".join(f"x.{column} is 'yes'" for column in "bcegh")
        rule = self.assert_recovers(f"at least 2 of ({signs})", data, count=150)
        self.assertIn("at least 2 of (", rule)

    def test_a_pattern_that_skips_letters(self):
        rng = random.Random(4)
        words = [rng.choices("abcdefgh", k=rng.randint(30, 90)) for _ in range(500)]
        rows = [f"{n},{letter}\n" for n, word in enumerate(words) for letter in word]
        data = self.write("a.csv", "case,step\n" + "".join(rows)), "--group-by", "case"
        holds = ["abba" in "".join(c for c in word if c in "abc") for word in words]
        labels = "case,label\n" + "".join(f"{n},{int(holds[n])}\n" for n in range(400))
        learned = self.educe_json(
            "rule", "learn", *data, self.write("l.csv", labels), "--no-validation"
        )
        firsts, picked = (
            self.picks("rule(x) = x = first", *data),
            self.picks(learned["rule"], *data),
        )
        self.assertEqual([first in picked for first in firsts], holds, learned["rule"])


if __name__ == "__main__":
    unittest.main()
