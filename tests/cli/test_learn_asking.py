"""`rule learn` asks, in JSON and at a terminal."""

import os
import pty
import random
import re
import select
import signal
import subprocess
import termios
import unittest

from harness import EDUCE, CommandTest

KINDS = {
    "request {} served from the cache": 40,
    "worker {} is idle": 30,
    "rotating journal {}": 6,
    "disk {} is failing": 5,
    "lost the connection to peer {}": 3,
    "out of memory in job {}": 1,
}


def is_trouble(line):
    return bool(re.search("failing|lost|memory", line))


class Asking(CommandTest):
    def setUp(self):
        super().setUp()
        rng = random.Random(1)
        kinds = rng.choices(list(KINDS), list(KINDS.values()), k=1500)
        self.lines = [kind.format(rng.randrange(9999)) for kind in kinds]
        self.log = self.write("app.log", "\n".join(self.lines) + "\n")

    def assert_right(self, *rule):
        picked = self.educe("rule", "match", *rule, self.log).splitlines()
        self.assertEqual(picked, list(filter(is_trouble, self.lines)))

    def saved(self, name="labels.tsv"):
        return (self.folder / name).read_text().splitlines()

    def start(self, *words):
        self.terminal, self.side = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.addCleanup(os.close, self.side)
        command = [EDUCE, "rule", "learn", self.log, *words, "--interactive"]
        ends = {"stdin": self.side, "stderr": self.side, "stdout": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, cwd=self.folder, **ends)
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)
        return self.press("")

    def press(self, keys, until="[q]uit: "):
        """Returns the number of the line that is asked next."""
        os.write(self.terminal, keys.encode())
        self.screen = ""
        while until not in self.screen:
            self.assertTrue(select.select([self.terminal], [], [], 200)[0], self.screen)
            self.screen += os.read(self.terminal, 4096).decode()
        asked = re.search(r"^> (\d+): ", self.screen.replace("\r\033[K", "\n"), re.M)
        return asked and int(asked[1])

    def test_questions_find_every_kind(self):
        labelled = {
            next(n for n, line in enumerate(self.lines, 1) if word in line)
            for word in ("failing", "idle")
        }
        for _ in range(5):
            marks = "".join(f"{n}\t{int(is_trouble(self.lines[n - 1]))}\n" for n in labelled)
            learned = self.educe_json(
                "rule", "learn", self.log, self.write("l", marks), "--no-validation"
            )
            self.assertEqual(len(set(learned["ask"][:4]) - labelled), 4)
            labelled |= set(learned["ask"][:4])
        self.assert_right("-e", learned["rule"])

    def test_from_nothing_with_one_key_each(self):
        asked = self.start("labels.tsv", "-o", "a.rule")
        self.assertIn(f"  {asked + 1}: {self.lines[asked]}", self.screen)
        for count in range(1, 21):
            asked = self.press("y" if is_trouble(self.lines[asked - 1]) else "n")
            self.assertEqual(len(self.saved()), count)
        self.assertRegex(self.screen, r"rule\(x\) = .*\s+picks \d+ positions")
        os.write(self.terminal, b"q")
        self.assertEqual(self.process.wait(), 0)
        self.assert_right("a.rule")

    def test_search_undo_and_skip(self):
        asked = self.start("--search", "MEMORY")
        self.assertIn("memory", self.lines[asked - 1])
        self.assertNotEqual(self.press("n"), asked)
        self.assertEqual(self.saved("app.log.labels.tsv"), [f"{asked}\t0"])
        self.assertEqual(self.press("u"), asked)
        self.assertNotEqual(self.press("s"), asked)
        self.assertEqual(self.saved("app.log.labels.tsv"), [])
        self.press("/", until="Search for: ")
        self.assertIn("peer", self.lines[self.press("peer\n") - 1])
        self.press("/nonsense\n")
        self.assertIn("no unlabelled position holds 'nonsense'", self.screen)

    def test_an_interrupt_keeps_the_answers_and_the_terminal(self):
        self.write("labels.tsv", "label,line\nno,1\n")
        asked = self.start("labels.tsv")
        self.press("y")
        self.process.send_signal(signal.SIGINT)
        self.process.wait(100)
        self.assertEqual(self.saved(), ["label,line", "no,1", f"yes,{asked}"])
        self.assertTrue(termios.tcgetattr(self.side)[3] & termios.ECHO)

    def test_answers_from_a_pipe(self):
        self.educe("rule", "learn", self.log, "labels.tsv", "-i", stdin="yes\nno\nn\n")
        self.assertEqual([row[-1] for row in self.saved()], ["1", "0", "0"])

    def test_a_keyed_file_asks_about_cases(self):
        rows = [f"c{n // 3},{'abc'[n % 3 * (n % 2)]}\n" for n in range(60)]
        data = self.write("a.csv", "case,step\n" + "".join(rows)), "--group-by", "case"
        labels = self.write("labels.csv", "case,label\n")
        learned = self.educe_json("rule", "learn", *data, labels, "-i", stdin="y\nn\ny\n")
        self.assertTrue(learned["whole_records"])
        self.assertRegex(" ".join(self.saved(labels)), r"^case,label( c\d+,\w+){3}$")

    def test_errors(self):
        for words, message in (
            ([self.log, self.log, "-i"], "app.log"),
            ([self.log, "-i", "--normal"], "choose one"),
            ([self.log, "labels", "--search", "a"], "--interactive"),
            (["-", "labels", "-i"], "standard input"),
            ([self.log, "--normal", "--rest-no"], "takes no labels"),
        ):
            self.assertIn(message, self.educe_error("rule", "learn", *words))
        self.assertEqual(self.saved("app.log"), self.lines)


if __name__ == "__main__":
    unittest.main()
