"""Runs the built command in a scratch folder."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

EDUCE = str(Path(os.environ["EDUCE"]).resolve())
ROOT = Path(__file__).resolve().parents[2]


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def run_educe(self, *words, status=0, stdin=b"", **options):
        """The finished process, with its output as text. `status` may be a tuple of choices."""
        done = subprocess.run(
            [EDUCE, *map(str, words)],
            cwd=self.folder,
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            timeout=300,
            **options,
        )
        done.stdout = done.stdout.decode(errors="surrogateescape")
        done.stderr = done.stderr.decode(errors="surrogateescape")
        self.assertNotIn("Sanitizer", done.stderr)
        self.assertIn(
            done.returncode, status if isinstance(status, tuple) else (status,), done.stderr
        )
        return done

    def educe(self, *words, **options):
        return self.run_educe(*words, **options).stdout

    def educe_json(self, *words, **options):
        return json.loads(self.educe(*words, "--json", **options))

    def educe_error(self, *words, **options):
        return self.run_educe(*words, status=2, **options).stderr
