"""Pins the quality of `auto`. Its runs are deterministic, so the figures vary only with the code.

A change fails if F1 falls below its pin, or if it needs half as many queries again as are pinned.
"""

import shutil
import sys
import unittest
from pathlib import Path

from harness import EDUCE, ROOT, CommandTest

sys.path.append(str(ROOT / "bench"))
from auto.scoring import LANGUAGES, Scorer  # noqa: E402

FORMATS = ROOT / "bench/auto/formats"
JSON_SERVER = """
import json, sys
for line in sys.stdin:
    try:
        json.loads(json.loads(line), parse_constant=int)
        print(1, flush=True)
    except ValueError:
        print(0, flush=True)
"""

# All are learned with an F1 of 0.98 or more, in so many queries.
QUERIES = {
    "arithmetic": 2400,
    "bibtex": 2300,
    "csv": 2100,
    "dot": 1900,
    "ini": 2100,
    "latex": 2000,
    "markup": 2700,
    "nginx": 2100,
    "prolog": 2700,
    "scheme": 2100,
    "smiles": 3300,
    "squeezed": 2100,
}


class Pins(CommandTest):
    def setUp(self):
        super().setUp()
        self.scorer = Scorer(Path(EDUCE), self.folder, trials=200)

    def assert_pinned(self, score, f1, queries):
        self.assertGreaterEqual(score.f1, f1, score)
        self.assertGreaterEqual(score.strictness, 0.95, score)
        self.assertLess(score.queries, 1.5 * queries, score)

    def score_folder(self, folders, pattern, server):
        paths = [path for root in Path("/usr/share").glob(folders) for path in root.rglob(pattern)]
        if not paths or not shutil.which(server.split()[0]):
            self.skipTest(f"/usr/share/{folders} and {server.split()[0]} are needed")
        return self.scorer.score_files(paths, server, f"--oracle-server={server}")

    def test_small_languages(self):
        for name, queries in QUERIES.items():
            with self.subTest(name):
                score = self.scorer.score_teacher(LANGUAGES / f"{name}.grammar")
                self.assert_pinned(score, 0.98, queries)

    def test_json_files_of_cmake(self):
        server = f"{sys.executable} {self.folder / self.write('server.py', JSON_SERVER)}"
        self.assert_pinned(self.score_folder("cmake-*", "*.json", server), 0.94, 2500)

    def test_lua_files_of_penlight(self):
        score = self.score_folder("lua/5.1/pl", "*.lua", f"lua5.4 {FORMATS / 'lua.lua'}")
        self.assert_pinned(score, 0.96, 69_000)
        self.assertLess(score.size, 15_000)

    def test_scheme_files_of_guile(self):
        server = f"guile --no-auto-compile {FORMATS / 'tuning/scheme.scm'}"
        self.assert_pinned(self.score_folder("guile/*/srfi", "*.scm", server), 0.88, 23_500)


if __name__ == "__main__":
    unittest.main()
