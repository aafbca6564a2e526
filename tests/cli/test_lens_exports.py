"""Lark gets indentation, and other exports refuse lenses with the reason."""

import importlib.util
import json
import unittest

from harness import CommandTest

BLOCKS = r"""%indent comment "#" join "()" continue "\\"
%skip [ \t]
%apart [a-z] [a-z]
block = statement+
statement = NAME "=" value NEWLINE | "if" value ":" NEWLINE INDENT block DEDENT
value = NAME | "(" value ("," value)* ")"
%token NAME = [a-h]+
"""
INPUTS = {
    "# first\n\nif a: # why\n  b = (c,\nd)\n\n  if e:\n     f = \\\n g\nh = a": True,
    "if a:\nb = c": False,
    "if a:\n    b = c\n  d = e": False,
    "a = b\n  c = d": False,
    "a =\nb": False,
}


class LensExports(CommandTest):
    @unittest.skipUnless(importlib.util.find_spec("lark"), "Lark is needed")
    def test_lark_agrees_on_indentation(self):
        lark, indenter = map(importlib.import_module, ("lark", "lark.indenter"))
        text = self.educe("grammar", "export", self.write("g", BLOCKS), "--to", "lark")
        parser = lark.Lark(text, parser="lalr", postlex=indenter.PythonIndenter())
        made = self.educe("grammar", "generate", "g", "-n", "50", "--format=jsonl").splitlines()
        for source, is_valid in (INPUTS | dict.fromkeys(map(json.loads, made), True)).items():
            self.educe("grammar", "check", "g", self.write("input", source), status=not is_valid)
            if is_valid:
                parser.parse(source + "\n")
            else:
                self.assertRaises(lark.exceptions.LarkError, parser.parse, source + "\n")

    def test_what_cannot_be_carried_is_refused(self):
        for grammar, consumer, reason in (
            (BLOCKS, "gbnf", "indentation"),
            (BLOCKS.replace("%indent", '%indent hang "-"'), "lark", "hanging"),
            ("S = <a> [a-z] </a> same(a)", "lark", "same(a)"),
        ):
            said = self.educe_error("grammar", "export", self.write("g", grammar), "--to", consumer)
            self.assertIn(reason, said)


if __name__ == "__main__":
    unittest.main()
