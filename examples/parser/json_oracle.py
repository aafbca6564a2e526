"""An oracle server for JSON: it reads one query a line, and answers 1 or 0."""

import json
import sys

for line in sys.stdin.buffer:
    try:
        json.loads(json.loads(line))
        print(1, flush=True)
    except ValueError:
        print(0, flush=True)
