"""usage: llama_verdicts.py LIBLLAMA

Reads {"gbnf": text, "inputs": [text]} and prints {"verdicts": [bool], "stacks": the most at once}.
It drives llama.cpp's grammar engine a character at a time, which needs no model.
"""

import json
import sys
from ctypes import CDLL, POINTER, c_bool, c_char_p, c_size_t, c_uint32, c_void_p, cast

TOO_MANY_STACKS = 20_000
VECTOR_WORDS = 3  # A C++ vector is its start, its end and the end of its room.

library = CDLL(sys.argv[1])


def function(name, result, *arguments):
    found = getattr(library, name)
    found.restype, found.argtypes = result, arguments
    return found


load = function(
    "_Z23llama_grammar_init_implPK11llama_vocabPKcS3_bPS3_mPKim",
    *(c_void_p, c_void_p, c_char_p, c_char_p, c_bool, c_void_p, c_size_t, c_void_p, c_size_t),
)
free = function("_Z23llama_grammar_free_implP13llama_grammar", None, c_void_p)
accept = function("_Z20llama_grammar_acceptP13llama_grammarj", None, c_void_p, c_uint32)
stacks_of = function("_Z24llama_grammar_get_stacksP13llama_grammar", POINTER(c_size_t), c_void_p)


def read(text):
    """The verdict, or None if there were too many stacks to go on, and the most stacks."""
    grammar, most = load(None, gbnf, b"root", False, None, 0, None, 0), 0
    if not grammar:
        sys.exit("llama.cpp refuses the grammar")
    stacks = stacks_of(grammar)

    def count():
        return (stacks[1] - stacks[0]) // (8 * VECTOR_WORDS)

    for letter in text:
        accept(grammar, ord(letter))
        most = max(most, count())
        if not 0 < count() < TOO_MANY_STACKS:
            break
    words = cast(stacks[0], POINTER(c_size_t))
    has_ended = any(words[VECTOR_WORDS * i] == words[VECTOR_WORDS * i + 1] for i in range(count()))
    free(grammar)
    return has_ended if most < TOO_MANY_STACKS else None, most


task = json.load(sys.stdin)
gbnf = task["gbnf"].encode()
verdicts, most = zip(*map(read, task["inputs"]), strict=True)
print(json.dumps({"verdicts": verdicts, "stacks": max(most)}))
