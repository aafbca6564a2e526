"""Arrays and tables of other libraries as data, known by their methods and never imported."""

from __future__ import annotations

import os
from typing import Any


def is_table(source: Any) -> bool:
    return hasattr(type(source), "write_ndjson") or (
        hasattr(type(source), "to_json") and hasattr(source, "columns")
    )


def json_lines_of(table: Any) -> bytes:
    """Unlike CSV, these have exactly one line for each row."""
    if hasattr(type(table), "write_ndjson"):
        return bytes(table.write_ndjson().encode())
    exact = table.copy(deep=False)
    for name, kind in table.dtypes.items():
        if kind.kind == "f":  # to_json would round them
            exact[name] = table[name].astype(str).where(table[name].notna(), None)
    text = exact.to_json(orient="records", lines=True, date_format="iso", date_unit="ns")
    return bytes(text.encode()) if len(table) else b""


def _token(value: Any) -> str:
    if isinstance(value, (str, bytes)):
        return os.fsdecode(value)
    missing = value is None or type(value).__name__ == "NAType" or value != value
    return "" if missing else str(value)


def tokens_or_bytes(source: Any, unit: str) -> Any:
    """Only an array of single bytes is read as memory, unless the unit `byte` asks for that."""
    try:
        view = memoryview(source)
    except (TypeError, ValueError):
        view = None
    if view is not None:
        letters = view.format in ("c", "1s") and unit not in ("auto", "word")
        is_text = view.format[-1] in "swO"
        if (
            letters
            or (view.itemsize == 1 and view.format[-1] in "Bbc")
            or (unit == "byte" and not is_text)
        ):
            return source if view.c_contiguous else view.tobytes()
    if getattr(source, "ndim", 1) != 1:
        raise ValueError(f"an array of tokens has one dimension, not {source.ndim}")
    if isinstance(source, (set, frozenset, dict)):
        raise TypeError(f"a {type(source).__name__} is no sequence of tokens")
    values = source.tolist() if hasattr(source, "tolist") else list(source)
    if values and isinstance(values[0], os.PathLike):
        return values
    return values if set(map(type, values)) == {str} else [_token(value) for value in values]
