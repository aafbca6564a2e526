"""An oracle server: accepts non-empty strings of balanced round brackets."""

import json
import sys

for line in sys.stdin:
    rest = query = json.loads(line)
    while "()" in rest:
        rest = rest.replace("()", "")
    print(int(bool(query) and not rest), flush=True)
