"""`auto` finds lenses, and only where a language has them. The teachers are grammar files."""

import subprocess
import unittest

from harness import EDUCE, CommandTest

TEACHERS = {
    "chunks": (
        r"""%unit byte
        file = "\x89FMT" chunk* u32be(length d) <b> "DONE" <d> </d> </b> u32be(crc32 b)
        chunk = u32be(length d) <b> [a-z]{4} <d> [^]* </d> </b> u32be(crc32 b)""",
        ["u32be(length", "u32be(crc32"],
    ),
    "nested": (
        r"""%unit byte
        value = "\x04" der(length v) <v> [^]* </v> | "\x30" der(length v) <v> value* </v>""",
        ["der(length"],
    ),
    "lists": (
        r"""%unit byte
        v = "\x01" | "\x02" u8(length s) <s> [^]* </s> | "\x03" u8(count i) (<i> v </i>)*""",
        ["u8(length", "u8(count"],
    ),
    "tags": (
        r"""element = "<" <t> [a-z]+ </t> ">" ([a-zA-Z ,.]* element)* [a-zA-Z ,.]* "</" same(t) ">"
        """,
        ["same("],
    ),
    "outline": (
        r"""%indent
        items = (WORD ":" (" " WORD NEWLINE | NEWLINE INDENT items DEDENT))+
        %token WORD = [a-zA-Z]+""",
        ["%indent"],
    ),
    "sentences": (
        r"""line = "$" <s> [A-Z]+ ("," [0-9]+)+ </s> "*" HEX2(xor s)""",
        ["HEX2(xor"],
    ),
}
PLAIN = r"""%skip [ \n]
block = (NAME "=" NUMBER ";" | NAME "{" block "}")*
%token NAME = [a-z]+
%token NUMBER = [0-9]+"""


class Lenses(CommandTest):
    def generate(self, grammar, count, seed):
        options = ["-n", str(count), f"--seed={seed}", "--max-length=300", "--format=jsonl"]
        return self.educe("grammar", "generate", grammar, *options)

    def accepted(self, grammar, strings):
        self.write("strings.jsonl", strings)
        command = [EDUCE, "grammar", "check", grammar, "--jsonl", "strings.jsonl"]
        lines = subprocess.run(command, cwd=self.folder, capture_output=True).stdout.split(b"\n")
        return sum(line.startswith(b"accept") for line in lines) / (len(lines) - 1)

    def learn(self, text):
        self.write("teacher", text)
        self.write("samples.jsonl", self.generate("teacher", 25, 1))
        options = ["--teacher=teacher", "-o", "learned"]
        unit = ["--unit=byte"] if "%unit byte" in text else []
        outcome = self.educe_json("grammar", "learn", "--jsonl", "samples.jsonl", *unit, *options)
        return (self.folder / "learned").read_text(), outcome

    def test_each_lens_is_found(self):
        for name, (text, signs) in TEACHERS.items():
            with self.subTest(name):
                learned, _ = self.learn(text)
                for sign in signs:
                    self.assertIn(sign, learned)
                self.assertGreater(self.accepted("learned", self.generate("teacher", 100, 2)), 0.9)
                self.assertGreater(self.accepted("teacher", self.generate("learned", 100, 3)), 0.9)

    def test_a_plain_language_gets_none(self):
        learned, outcome = self.learn(PLAIN)
        self.assertIn("%educe grammar 1", learned)
        self.assertLess(outcome["queries"], 3000)


if __name__ == "__main__":
    unittest.main()
