"""Each export, in a real consumer, against `check` on members and on near misses."""

import base64
import json
import os
import random
import re
import shutil
import subprocess
import unittest
from pathlib import Path
from xml.etree import ElementTree

from harness import CommandTest

try:
    import lark
except ImportError:
    lark = None

CONSUMERS = Path(__file__).parent / "consumers"
ANTLR_RUNTIME = Path("/usr/share/java/antlr4-runtime.jar")
LLGUIDANCE_PYTHON = os.environ.get("EDUCE_LLGUIDANCE_PYTHON")

GRAMMARS = {
    "Json": r"""
        %skip [ \t\r\n]
        value = STRING | NUMBER | "true" | "null" | "[" (value ("," value)*)? "]"
              | "{" (member ("," member)*)? "}"
        member = STRING ":" value
        %token STRING = "\"" ([^"\\\x00-\x1f] | "\\" (["\\/nt] | "u" [0-9a-f]{4}))* "\""
        %token NUMBER = "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)?
    """,
    "Keywords": r"""
        %skip [ \n] | "/*" [^*]* "*/"
        %apart [a-z0-9] [a-z0-9]
        %apart [-] [-]
        start = if | "{" start* "}" | sum ";"
        if    = "if" sum "do" start ("else" start)?
        sum   = sum [-+] term | term
        term  = NAME | NUMBER | "-" term | NAME ~ "(" sum ")"
        %token NAME   = [a-z] [a-z0-9]* - ("if" | "do" | "else")
        %token NUMBER = [0-9]+
    """,
    "Recursive": """
        root = B "a" | C* root? "b" | ""
        B = root C "c" | B B | "d"
        C = ("e" | "")* | "(" B ")"
    """,
    "Signs": r"""
        S = (A | B | C)+
        A = "\\" | "\\\\'" | "\\\"" | "'\"" | "<start>" | "\x00\x1b\x7f" | "#x41" | "*/" | "&"
        B = "1" [\]\[\^\-\\/'"#] | "2" [^\\"a-z] | "3" [^] | "4" [\x00\^] | "5" [\u{100}-\u{17f}]
        C = "é\u{85}\u{301}\u{2028}€😀\u{10ffff}" | "\\n\n\\x41\\u0041"
    """,
    "Tags": """
        tag = "<" [ab] "/>" | "<a" pair* ">" tag* "</a>" | "<b" pair* ">" NAME "</b>"
        pair = " " NAME "=" NAME | " " NAME
        %token NAME = [a-z]+
    """,
    "Options": 'S = "a"? "b"? "c"? "d"? "e"? "f"? "g"? "h"? "i"? "j"? "k"? "l"? ("m" S)? "n"? "o"?',
    "Words": '%unit word\nS = NP ("sleeps" | "sees" NP)\nNP = "the" "old"* ("cat" | "cats") | "I"',
    "Bytes": r'%unit byte; S = "\x89P" [\x00-\x1f\xf0-\xff]* [^\x00-\x7f]',
}


def bounded_language(rules, longest):
    """All strings up to a length of a grammar in the fuzzer's form."""
    found = {name: set() for name in rules}
    while True:
        before = sum(map(len, found.values()))
        for name, alternatives in rules.items():
            for parts in alternatives:
                strings = {""}
                for part in parts:
                    endings = found.get(part, {part})
                    strings = {a + b for a in strings for b in endings if len(a + b) <= longest}
                found[name] |= strings
        if sum(map(len, found.values())) == before:
            return found["<start>"]


def ebnf_as_own_text(ebnf):
    """The W3C's notation differs from educe's only in how it writes letters."""

    def numbered(text):
        return re.sub(r"#x([0-9A-F]+)", r"\\u{\1}", text.replace("\\", "\\\\"))

    def convert(match):
        text = match.group()
        if text[0] in "\"'":
            return text.replace("\\", "\\\\")
        return numbered(text) if text[0] == "[" else f'"{numbered(text)}"'

    return re.sub(r"\"[^\"]*\"|'[^']*'|\[[^]]*\]|#x[0-9A-F]+", convert, ebnf.split("\n", 1)[1])


class ExportTest(CommandTest):
    def export(self, name, to):
        return self.educe("grammar", "export", self.write(name, GRAMMARS[name]), "--to", to)

    def generate(self, grammar, *options):
        lines = self.educe("grammar", "generate", grammar, "--format", "jsonl", *options)
        return [json.loads(line) for line in lines.split("\n")[:-1]]

    def verdicts(self, grammar, inputs):
        self.write("inputs", "".join(json.dumps(text) + "\n" for text in inputs))
        result = self.educe_json("grammar", "check", grammar, "--jsonl", "inputs", status=(0, 1))
        return [each["accepted"] for each in result["inputs"]]

    def cases(self, name):
        """From input to verdict: strings that cover the grammar, and each of them after an edit."""
        self.write(name, GRAMMARS[name])
        members = self.generate(name, "--cover", "-n", 60, "--max-length", 24)
        rng, inputs = random.Random(0), list(members)
        for member in members * 2:
            at, donor = rng.randint(0, len(member)), rng.choice(members)
            inputs.append(member[:at] + donor[: rng.randint(0, 1)] + member[at + 1 :])
        cases = dict(zip(inputs, self.verdicts(name, inputs), strict=True))
        self.assertEqual(set(cases.values()), {True, False})
        return cases

    def assert_agrees(self, cases, verdicts):
        pairs = zip(cases.items(), verdicts, strict=True)
        self.assertEqual([case for case, verdict in pairs if case[1] != verdict], [])

    @unittest.skipUnless(lark, "needs Lark")
    def test_lark(self):
        def accepts(parser, text):
            try:
                parser.parse(text)
            except lark.UnexpectedInput:
                return False
            return True

        for name in GRAMMARS:
            with self.subTest(name):
                parser, cases = lark.Lark(self.export(name, "lark")), self.cases(name)
                self.assert_agrees(cases, [accepts(parser, text) for text in cases])

    @unittest.skipUnless(LLGUIDANCE_PYTHON, "needs EDUCE_LLGUIDANCE_PYTHON, which has llguidance")
    def test_gbnf(self):
        for name in sorted(GRAMMARS.keys() - {"Bytes"}):
            with self.subTest(name):
                cases = self.cases(name)
                done = subprocess.run(
                    [LLGUIDANCE_PYTHON, CONSUMERS / "llguidance_verdicts.py"],
                    input=json.dumps({"gbnf": self.export(name, "gbnf"), "inputs": list(cases)}),
                    capture_output=True,
                    text=True,
                )
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assert_agrees(cases, json.loads(done.stdout))

    @unittest.skipUnless(shutil.which("antlr4") and shutil.which("javac"), "needs ANTLR and a JDK")
    def test_antlr(self):
        def run(*words, given=""):
            done = subprocess.run(
                words, cwd=self.folder, input=given, capture_output=True, text=True
            )
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            return done.stdout

        cases = {
            (name, text): verdict for name in GRAMMARS for text, verdict in self.cases(name).items()
        }
        for name in GRAMMARS:
            self.educe("grammar", "export", name, "--to", "antlr", "-o", f"{name}.g4")
        run("antlr4", "-Werror", "-no-listener", *(f"{name}.g4" for name in GRAMMARS))
        sources = [*self.folder.glob("*.java"), CONSUMERS / "AntlrVerdicts.java"]
        run("javac", "-cp", ANTLR_RUNTIME, "-d", ".", *sources)
        lines = "".join(
            f"{name} {base64.b64encode(text.encode()).decode()}\n" for name, text in cases
        )
        answers = run("java", "-cp", f"{ANTLR_RUNTIME}:.", "AntlrVerdicts", given=lines)
        self.assert_agrees(cases, [answer == "1" for answer in answers.split()])

    def test_ebnf(self):
        for name in GRAMMARS:
            with self.subTest(name):
                cases = self.cases(name)
                self.write("again", ebnf_as_own_text(self.export(name, "ebnf")))
                self.assert_agrees(cases, self.verdicts("again", cases))

    def test_fuzzer_json_has_the_same_short_strings(self):
        for name, longest in (("Recursive", 4), ("Options", 3), ("Bytes", 3)):
            with self.subTest(name):
                rules = json.loads(self.export(name, "fuzzer-json"))
                expected = self.generate(name, "--all", "--max-length", longest)
                self.assertEqual(bounded_language(rules, longest), set(expected))

    def test_fuzzer_json_derives_only_members(self):
        def derive(part, depth):
            if part not in rules:
                return part
            choices = rules[part] if depth < 8 else sorted(rules[part], key=len)[:3]
            return "".join(derive(each, depth + 1) for each in rng.choice(choices))

        rng = random.Random(0)
        for name in ("Json", "Signs", "Words"):
            rules = json.loads(self.export(name, "fuzzer-json"))
            self.assertTrue(all(self.verdicts(name, [derive("<start>", 0) for _ in range(200)])))

    def test_diagrams_are_xml_and_keep_text_as_text(self):
        labels = set()
        for name in GRAMMARS:
            picture = ElementTree.fromstring(self.export(name, "svg"))
            labels |= {text.text for text in picture.iter("{http://www.w3.org/2000/svg}text")}
        self.assertLessEqual({'"<start>"', '"&"', "member", "NAME is none of these"}, labels)

    def test_refusals_name_the_reason_and_write_nothing(self):
        for text, to, reason in (
            ('S(x y) <- A(x, y)\nA("a", "b")', "lark", "has tuples"),
            ('S(x x) <- S(x)\nS = "a"', "gbnf", "has copying"),
            ('S = "a"* & "aa"*', "svg", "has conjunction"),
            ("%unit tree\nS -> f(S) | a", "antlr", "has trees"),
            (GRAMMARS["Bytes"], "gbnf", "bytes above 0x7f"),
            ('S = "a" S', "ebnf", "language is empty"),
            ('S = "a"', "yacc", "unknown format"),
        ):
            self.write("g", text)
            self.assertIn(
                reason, self.educe_error("grammar", "export", "g", "--to", to, "-o", "out")
            )
            self.assertFalse((self.folder / "out").exists())


if __name__ == "__main__":
    unittest.main()
