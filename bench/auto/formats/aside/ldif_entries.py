"""An oracle server: python-ldap reads directory entries. It follows no URL in them."""

import importlib
import io
import json
import sys

ldif = importlib.import_module("ldif")

for line in sys.stdin:
    try:
        ldif.LDIFRecordList(io.StringIO(json.loads(line))).parse()
        print(1, flush=True)
    except Exception:
        print(0, flush=True)
