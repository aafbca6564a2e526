"""Runs the `console` blocks of the tutorials, and compares what they print.

A command begins with "$ " and may go on in lines that begin with "> ". In the expected output,
"..." stands for any text.
"""

import os
import re
import subprocess
import unittest
from pathlib import Path

from harness import EDUCE, ROOT, CommandTest


def steps(page):
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(), re.M | re.S):
        for command, output in re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", block, re.M):
            yield command.replace("\n> ", "\n"), output


class Tutorials(CommandTest):
    def follow(self, name):
        (self.folder / "examples").symlink_to(ROOT / "examples")
        found = list(steps(ROOT / "docs" / f"tutorial-{name}.md"))
        self.assertGreater(len(found), 3)
        for command, expected in found:
            done = subprocess.run(
                ["bash", "-c", command],
                cwd=self.folder,
                env={**os.environ, "PATH": f"{Path(EDUCE).parent}:{os.environ['PATH']}"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=300,
            )
            pattern = ".*".join(map(re.escape, re.split(r"^\.\.\.\n|\.\.\.", expected, flags=re.M)))
            if done.returncode > 1 or not re.fullmatch(pattern, done.stdout, re.S):
                self.fail(f"$ {command}printed:\n{done.stdout}and not:\n{expected}")

    def test_log(self):
        self.follow("log")

    def test_genome(self):
        self.follow("genome")

    def test_parser(self):
        self.follow("parser")


if __name__ == "__main__":
    unittest.main()
