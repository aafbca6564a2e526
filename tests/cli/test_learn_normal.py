"""`rule learn --normal` passes more of the same, and names the habit that anything else breaks."""

import random
import unittest

from harness import CommandTest


def order(rng):
    middle = [rng.choice(["Mail", "Call"]), "Check", *rng.sample("uvwxyz", rng.randint(0, 4))]
    rng.shuffle(middle)
    return ["Open", *middle, "Pay", "Close"]


def service(rng, count):
    lines = []
    for _ in range(count):
        user, job = rng.choice(["ann", "bob", "cy", "di", "ed"]), rng.randrange(9999)
        texts = [f"user {user} logged in from 10.0.0.{job % 99}"] * rng.randint(0, 2)
        texts += [f"lock taken by job {job}", *["cache warm"] * rng.randint(0, 2), "lock released"]
        lines += [f"Mar {job % 20 + 1:2} 10:00:00 app[{job}]: {text}" for text in texts]
    return lines


class Normal(CommandTest):
    def table(self, name, cases):
        rng = random.Random(2)
        rows = [f"{n},clerk{rng.randrange(40)},{step}\n" for n, c in enumerate(cases) for step in c]
        return self.write(name, "case,who,step\n" + "".join(rows))

    def explain(self, data):
        return self.educe("rule", "match", "a.rule", data, "--explain", status=(0, 1))

    def learn(self, *words):
        learned = self.educe_json(
            "rule", "learn", *words, "--normal", "-o", "a.rule", "--report", "a.html"
        )
        self.assertEqual((learned["picks"], learned["works"]), (0, True))

    def test_cases(self):
        rng = random.Random(1)
        self.learn(self.table("a.csv", [order(rng) for _ in range(1500)]), "--group-by", "case")
        self.assertEqual(self.explain(self.table("b.csv", [order(rng) for _ in range(100)])), "")
        for steps, habit in (
            ("Open Mail Pay Check Close", "Pay_is_always_preceded_by_Check"),
            ("Open Mail Check Pay Pay Close", "Pay_occurs_at_most_1x"),
            ("Open Mail Call Check Pay Close", "(Mail|Call)_is_never_with_(Mail|Call)"),
            ("Open Check Pay Close", "Pay_is_always_preceded_by_(Mail|Call)_or_(Mail|Call)"),
            ("Open Mail Check Pay", "Pay_is_always_followed_by_Close"),
            ("Open Mail Check Bribe Pay Close", "step_is_known"),
        ):
            self.assertRegex(self.explain(self.table("b.csv", [steps.split()])), habit)

    def test_few_mixes_of_steps(self):
        cases = [["a", "b", "c"], ["b", "a", "a", "d"], ["c", "b", "a", "a", "d"]] * 100
        self.learn(self.table("a.csv", cases), "--group-by", "case", "--ignore", "who")
        self.assertRegex(
            self.explain(self.table("b.csv", [["a", "a", "b", "c"]])), "never_not_one_a_and"
        )

    def test_a_plain_log(self):
        rng = random.Random(3)
        self.learn(self.write("a.log", "\n".join(service(rng, 400)) + "\n"))
        later = service(rng, 50)[3:] + ["Apr 12 11:00:00 app[1]: user zed logged in from 10.9.9.9"]
        self.assertEqual(self.explain(self.write("b.log", "\n".join(later))), "")
        for texts, habit in (
            (["disk on fire"], "kind_is_known"),
            (["user ann logged out from 10.0.0.1"], "kind_is_known"),
            (["lock taken by job 1", "lock taken by job 2"], "lock_taken_by_job_repeats_only"),
        ):
            lines = "".join(f"Mar  1 10:00:00 app[7]: {text}\n" for text in texts)
            self.assertIn(habit, self.explain(self.write("b.log", lines)))

    def test_every_line_is_of_its_own_kind(self):
        rng = random.Random(4)
        pieces = [
            "a",
            "b=c",
            "b=7",
            "/x",
            "(",
            "\\",
            "*",
            "é",
            "Mon",
            "\t",
            "  ",
            "x[1]:",
            "12",
            "'",
            "z" * 70,
        ]
        lines = [
            " ".join(rng.choices(pieces, k=rng.choice([0, 1, 2, 3, 5, 40]))) for _ in range(400)
        ]
        data = self.write("a.log", "\n".join(lines) + "\n")
        self.assertEqual(self.educe_json("rule", "learn", data, "--normal")["picks"], 0)

    def test_json_lines_have_known_levels_too(self):
        def write(name, pairs):
            return self.write(name, "".join(f'{{"level":"{a}","msg":"{b}"}}\n' for a, b in pairs))

        self.learn(
            write("a.jsonl", [(["info", "debug"][n % 5 < 2], f"job {n} done") for n in range(300)])
        )
        self.assertIn("level_is_known", self.explain(write("b.jsonl", [("error", "job 1 done")])))
        self.assertIn("kind_is_known", self.explain(write("b.jsonl", [("info", "job 1 lost")])))


if __name__ == "__main__":
    unittest.main()
