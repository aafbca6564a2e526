"""An oracle server: RDFLib reads a graph in Turtle."""

import importlib
import json
import logging
import sys

rdflib = importlib.import_module("rdflib")
logging.disable()

for line in sys.stdin:
    try:
        rdflib.Graph().parse(data=json.loads(line), format="turtle")
        print(1, flush=True)
    except Exception:
        print(0, flush=True)
