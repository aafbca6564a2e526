"""An oracle server: polib reads a gettext catalogue."""

import importlib
import json
import sys

polib = importlib.import_module("polib")

for line in sys.stdin:
    try:
        # polib takes a text that names a file for that file's path.
        polib.pofile("\n" + json.loads(line), encoding="utf-8")
        print(1, flush=True)
    except Exception:
        print(0, flush=True)
