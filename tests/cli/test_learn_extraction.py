"""`rule learn --examples` gives a rule that extracts from lines it has not seen."""

import random
import unittest

from harness import CommandTest

NAMES = ["ann", "bo", "zoë", "dev_2", "eve-m", "x'y"]


def sessions(rng):
    name, host = rng.choice(NAMES), f"10.{rng.randrange(256)}.0.{rng.randrange(99)}"
    start = f"Mar {rng.randint(1, 20):2} gate[{rng.randrange(9999)}]: "
    return rng.choice([
        (f"{start}welcome to {name} from {host}", name),
        (f"{start}peer {host} refused, account={name}", name),
        (f"{start}clock set by {host}", ""),
    ])  # fmt: skip


def columns(rng):
    cells = [str(rng.randrange(10 ** rng.randint(1, 5))) for _ in range(6)]
    return ";".join(cells), cells[3]


def quoted(rng):
    title = " ".join(rng.choices(NAMES, k=rng.randint(1, 4)))
    return f'{rng.randrange(999)} opened "{title}" as "{rng.choice(NAMES)}"', title


def units(rng):
    words, time = (
        rng.choices(["get", "7", "took", "retry", "12"], k=rng.randint(1, 5)),
        rng.randrange(900),
    )
    return f"{' '.join(words)} {time} ms {rng.randrange(99)} kB", str(time)


class Extraction(CommandTest):
    def extracted(self, make, end="\n"):
        rng = random.Random(1)
        known, new = ([make(rng) for _ in range(200)] for _ in range(2))
        data = self.write("a.log", "".join(line + end for line, _ in known))
        examples = self.write(
            "e.tsv", "".join(f"{n}\t{known[n - 1][1]}{end}" for n in range(1, 16))
        )
        learned = self.educe_json(
            "rule", "learn", data, "--examples", examples, "-o", "a.rule", "--report", "a.html"
        )
        later = self.write("b.log", end.join(line for line, _ in new))
        self.assertEqual(
            self.educe("rule", "match", "a.rule", later, "--extract").splitlines(),
            [f"{n}\t{wanted}" for n, (_, wanted) in enumerate(new, 1) if wanted],
            learned["rule"],
        )
        self.assertEqual((learned["errors"], learned["works"]), (0, True))

    def test_kinds_of_place(self):
        for make in sessions, columns, quoted, units:
            with self.subTest(make.__name__):
                self.extracted(make)

    def test_windows_line_ends(self):
        self.extracted(sessions, "\r\n")

    def test_a_rare_kind_of_line_is_guessed(self):
        lines = [f"login of {NAMES[n % 3]}nie ok" for n in range(100)]
        lines[50:53] = ["bad key, owner: annnie", "bad key, owner: bonie", "bad key, owner: sam"]
        data = self.write("a.log", "\n".join(lines) + "\n")
        examples = self.write("e.tsv", "line\ttext\n1\tannnie\n2 bonie\n\n")
        self.educe("rule", "learn", data, "--examples", examples, "-o", "a.rule")
        self.assertIn("53\tsam\n", self.educe("rule", "match", "a.rule", data, "--extract"))

    def test_errors(self):
        data = self.write("a.log", "a=1\na=2\n")
        for examples, message in (
            ("1\t1\n2\t3\n", "e.tsv:2: line 2 of the data does not hold '3'"),
            ("7\t1\n", "no line 7"),
            ("1\t1\n1\ta\n", "another example"),
            ("1\t1\nfirst\t1\n", "e.tsv:2: an example is"),
            ("1\t\n", "no example wants"),
        ):
            words = "rule", "learn", data, "--examples", self.write("e.tsv", examples)
            self.assertIn(message, self.educe_error(*words))


if __name__ == "__main__":
    unittest.main()
