"""An oracle server: Pybtex reads the syntax of a bibliography, without looking up its macros."""

import collections
import importlib
import json
import sys

bibtex = importlib.import_module("pybtex.database.input.bibtex")

for line in sys.stdin:
    try:
        list(bibtex.LowLevelParser(json.loads(line), macros=collections.defaultdict(str)))
        print(1, flush=True)
    except Exception:
        print(0, flush=True)
