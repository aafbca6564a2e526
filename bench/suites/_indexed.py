"""Rules and data that the suites on indexing and fitting share."""

from __future__ import annotations

import random

MEGABYTE = 1 << 20

# Formula (1) of the MSO paper.
BLOCKS = """
let block(z, x) = z < x and forall w: z < w < x -> w is 'a'
rule(x; y) = x is 'a' and exists z: block(z, x) and (z is 'b' and z < y or z is 'c' and z >= y)
"""


def letters(alphabet: bytes, size: int, seed: int = 1) -> bytes:
    table = bytes(alphabet[byte % len(alphabet)] for byte in range(256))
    return random.Random(seed).randbytes(size).translate(table)
