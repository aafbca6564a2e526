"""Reads {"gbnf": text, "inputs": [text]} and prints a JSON list of what llguidance accepts."""

import json
import sys

import llguidance


class Bytes:
    """A tokenizer with a token for each byte."""

    tokens = (*(bytes([byte]) for byte in range(256)), b"<end>")
    eos_token_id = 256
    bos_token_id = None
    special_token_ids = (256,)

    def __call__(self, text):
        return list(text)


task = json.load(sys.stdin)
tokenizer = llguidance.LLTokenizer(llguidance.TokenizerWrapper(Bytes()))
fresh = llguidance.LLMatcher(tokenizer, llguidance.grammar_from("gbnf", task["gbnf"]), log_level=0)
if fresh.is_error():
    sys.exit(fresh.get_error())


def accepts(text):
    matcher = fresh.deep_copy()
    if matcher.try_consume_tokens(list(text.encode())) == len(text.encode()):
        return matcher.is_accepting()
    if matcher.is_error():
        sys.exit(matcher.get_error())
    return False


print(json.dumps([accepts(text) for text in task["inputs"]]))
