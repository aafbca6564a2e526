"""usage: generate_ffi.py INCLUDE_FOLDER OUTPUT   Turns the public headers into a cffi module."""

from __future__ import annotations

import re
import sys
from pathlib import Path

from cffi import FFI


def declarations(folder: Path, header: str, seen: set[str]) -> str:
    if header in seen:
        return ""
    seen.add(header)
    text = (folder / header).read_text(encoding="utf-8")
    included = re.findall(r"^#include <(educe/.*)>", text, flags=re.M)
    text = re.sub(r"^#ifdef __cplusplus\n.*\n#endif|^#.*", "", text, flags=re.M)
    text = re.sub(r"\bEDUCE_(API|MUST_USE)\b", "", text)
    return "".join(declarations(folder, name, seen) for name in included) + text


if __name__ == "__main__":
    builder = FFI()
    builder.cdef(declarations(Path(sys.argv[1]), "educe/educe.h", set()))
    builder.set_source("educe._ffi", None)
    Path(sys.argv[2]).unlink(missing_ok=True)  # or cffi would leave an equal file's time as it is
    builder.emit_python_code(sys.argv[2])
