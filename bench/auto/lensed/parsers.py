"""Real parsers of binary formats, for Debian's Python with its packages.

`parsers.py FORMAT` is an oracle server. `parsers.py FORMAT FILE...` writes the values of JSON files
in that format instead, each as a line of JSON in which U+00bb stands for the byte bb.
"""

import importlib
import io
import json
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

module = importlib.import_module


def read_msgpack(data: bytes) -> None:
    module("msgpack").unpackb(data, strict_map_key=False, object_pairs_hook=list)


def read_cbor(data: bytes) -> None:
    file = io.BytesIO(data)
    module("cbor2.decoder").load(file)
    if file.read(1):
        raise ValueError("bytes after the value")


def read_wav(data: bytes) -> None:
    with module("wave").open(io.BytesIO(data)) as sound:
        size = sound.getnframes() * sound.getnchannels() * sound.getsampwidth()
        if len(sound.readframes(sound.getnframes())) < size:
            raise ValueError("frames are missing")


def read_gif(data: bytes) -> None:
    """Pillow walks over the blocks of all frames, and decompresses none."""
    images: Any = module("PIL.Image")
    images.MAX_IMAGE_PIXELS = None
    if not images.open(io.BytesIO(data), formats=["GIF"]).n_frames:
        raise ValueError("no frame")


def read_ar(data: bytes) -> None:
    archive = module("arpy").Archive(fileobj=io.BytesIO(data))
    archive.read_all_headers()
    if not len(data) <= archive.next_header_offset <= len(data) + 1:
        raise ValueError("the last member is cut short")


READERS = {
    "msgpack": read_msgpack,
    "cbor": read_cbor,
    "bson": lambda data: module("bson").decode(data),
    "wav": read_wav,
    "gif": read_gif,
    "ar": read_ar,
}


WRITERS: dict[str, Callable[[Any], Any]] = {
    "msgpack": lambda value: module("msgpack").packb(value),
    "cbor": lambda value: module("cbor2").dumps(value),
    "bson": lambda value: module("bson").encode({"value": value}),
}


def accepts(name: str, text: str) -> bool:
    try:
        READERS[name](text.encode("latin-1"))
    except ImportError:
        raise
    except Exception:
        return False
    return True


def convert(name: str, path: str) -> str | None:
    try:
        data: bytes = WRITERS[name](json.loads(Path(path).read_bytes()))
    except ImportError:
        raise
    except Exception:  # A number may be too large for the format.
        return None
    return data.decode("latin-1")


def main(name: str, *paths: str) -> None:
    warnings.simplefilter("ignore")
    for path in paths:
        print(json.dumps(convert(name, path)))
    for line in () if paths else sys.stdin:
        print(int(accepts(name, json.loads(line))), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
