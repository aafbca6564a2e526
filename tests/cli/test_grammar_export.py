"""Each export, in a real consumer, against `check` on members and on near misses."""

import json
import random
import re
import unittest
from xml.etree import ElementTree

from consumers import drivers
from consumers.grammar_mutator import antlr_grammar, complaints
from harness import ROOT, CommandTest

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
    "Queries": (ROOT / "tests" / "fuzz" / "afl" / "query.grammar").read_text(),
    "Operators": r"""
        %skip [ \n]+ | "#" [^\n]* "\n"
        %apart [a-z0-9] [a-z0-9]
        %apart [<.] [<=.0-9]
        reset    = wait (";" wait)*
        wait     = "let"i NAME "=" operator | "if" operator "then" wait ("else" wait)? | operator
        operator = operator ("<" | "<=" | ".." | "or") operator | "-" operator | operator "!"
                 | NAME | EOF | "null" | "(" operator ")"
        %token NAME = [a-z]+ - ("if" | "then" | "else" | "or" | "let" | "goto")
        %token EOF  = [0-9]{1,30} ("." [0-9]+)?
    """,
    "Comments": r"""
        %skip [ \r\n] | LINE "\n" | "--[" [^\]]* "]"
        %apart [-] [-]
        %glue end
        file = item* LINE?
        item = (item | "-")* ";" | "[" item* "]"
        %token LINE = "--" ([^\[\r\n] [^\r\n]*)?
    """,
    "Overruns": r"""
        %skip [ \n] | "--" [^\n]* "\n" | "--[" [^\]]* "]"
        file = (NUMBER ("." | "-" | "e") | TEXT)* LINE?
        %token NUMBER = [0-9]+ ("." [0-9]*)? ("e" ("-" [0-9])+)?
        %token TEXT   = "'" ([^'] | "''")* "'"
        %token LINE   = "--" [^\n]*
    """,
    "Settings": r"""
        file  = (BLANKS? ("[" KEY "]" | KEY BLANKS? "=" TEXT? | ";" TEXT?)? BLANKS? "\n")*
        %token KEY    = [a-z0-9]+
        %token TEXT   = [^\n]+
        %token BLANKS = [ \t]+
    """,
    "Options": 'S = "a"? "b"? "c"? "d"? "e"? "f"? "g"? "h"? "i"? "j"? "k"? "l"? ("m" S)? "n"? "o"?',
    "Words": '%unit word\nS = NP ("sleeps" | "sees" NP)\nNP = "the" "old"* ("cat" | "cats") | "I"',
    "Bytes": r'%unit byte; S = "\x89P" [\x00-\x1f\xf0-\xff]* [^\x00-\x7f]',
}


def random_grammar(rng):
    """Few letters, so that tokens overlap and run into each other."""

    def expression(atoms, depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(atoms) + rng.choice(["", "", "", "?", "*", "+"])
        parts = [expression(atoms, depth - 1) for _ in range(rng.randint(2, 3))]
        return f"({rng.choice([' ', ' ', ' | ']).join(parts)}){rng.choice(['', '', '?', '*'])}"

    letters = ['"a"', '"b"', "[ab]", '"1"', '"ab"', '"-"']
    words = ['")"', '"a"', '"ba"', '"-"', '"--"', "T", "U"]
    lines = rng.sample(
        ['%skip " "', "%apart [ab1] [ab1]", "%apart [-] [-]", "%apart [1] [(]"], rng.randint(0, 4)
    )
    lines = [line + rng.choice(["", ' | "--" [ab]* ")"']) * ("skip" in line) for line in lines]
    for name, calls in ("S", ["A", "B"]), ("A", ["B", '("(" S ")")']), ("B", []):
        word = rng.choice(words)
        recursion = rng.choice([word, f"{name} {word}", f"{word} {name}", f"{name} {word} {name}"])
        lines.append(f"{name} = {expression(words + 2 * calls, 2)} | {recursion}")
    lines.append(f'%token T = "b" {expression(letters, 2)}')
    lines.append(rng.choice(['%token U = [ab]+ - ("a" | "ba")', '%token U = "1"+']))
    return "\n".join(lines)


RANDOM_GRAMMARS = {f"Random{seed}": random_grammar(random.Random(seed)) for seed in range(10, 18)}
ALL_GRAMMARS = GRAMMARS | RANDOM_GRAMMARS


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
        return self.educe("grammar", "export", self.write(name, ALL_GRAMMARS[name]), "--to", to)

    def generate(self, grammar, *options):
        lines = self.educe("grammar", "generate", grammar, "--format", "jsonl", *options)
        return [json.loads(line) for line in lines.split("\n")[:-1]]

    def verdicts(self, grammar, inputs):
        self.write("inputs", "".join(json.dumps(text) + "\n" for text in inputs))
        result = self.educe_json("grammar", "check", grammar, "--jsonl", "inputs", status=(0, 1))
        return [each["accepted"] for each in result["inputs"]]

    def cases(self, name):
        """From input to verdict: strings that cover the grammar, and each of them after an edit."""
        self.write(name, ALL_GRAMMARS[name])
        count, longest = (20, 8) if name in RANDOM_GRAMMARS else (60, 24)
        members = self.generate(name, "--cover", "-n", count, "--max-length", longest)
        rng, inputs = random.Random(0), list(members)
        for member in members * 2:
            at, donor = rng.randint(0, len(member)), rng.choice(members)
            inputs.append(member[:at] + donor[: rng.randint(0, 1)] + member[at + 1 :])
        inputs += self.generate(name, "--near-misses", "-n", count // 2, "--max-length", longest)
        cases = dict(zip(inputs, self.verdicts(name, inputs), strict=True))
        self.assertEqual(set(cases.values()), {True, False})
        return cases

    def assert_agrees(self, cases, verdicts):
        pairs = zip(cases.items(), verdicts, strict=True)
        self.assertEqual([case for case, verdict in pairs if case[1] != verdict], [])

    @unittest.skipUnless(drivers.lark, "needs Lark")
    def test_lark(self):
        promised = set()
        for name in ALL_GRAMMARS:
            with self.subTest(name):
                text, cases = self.export(name, "lark"), self.cases(name)
                self.assert_agrees(cases, drivers.lark_verdicts(drivers.lark.Lark(text), cases))
                if 'parser="lalr"' in text:
                    promised.add(name)
                    parser = drivers.lark.Lark(text, parser="lalr")
                    self.assert_agrees(cases, drivers.lark_verdicts(parser, cases))
        self.assertLessEqual({"Json", "Settings", "Queries", "Tags", "Words"}, promised)

    @unittest.skipUnless(drivers.lark, "needs Lark")
    def test_lark_gets_whole_tokens_and_the_grammars_names(self):
        tree = drivers.lark.Lark(self.export("Json", "lark")).parse('{"a b": -1.5 }')
        self.assertEqual(next(tree.find_data("member")).children[0], '"a b"')
        for name in "Json", "Queries", "Operators", "Comments":
            self.assertIn("%ignore", self.export(name, "lark"))

    @unittest.skipUnless(drivers.LLGUIDANCE_PYTHON, "needs EDUCE_LLGUIDANCE_PYTHON")
    def test_llguidance(self):
        for name in sorted(ALL_GRAMMARS.keys() - {"Bytes"}):
            with self.subTest(name):
                cases = self.cases(name)
                gbnf = self.export(name, "gbnf")
                self.assert_agrees(cases, drivers.llguidance_verdicts(gbnf, cases))

    @unittest.skipUnless(drivers.LIBLLAMA, "needs EDUCE_LIBLLAMA")
    def test_llama(self):
        for name in sorted(ALL_GRAMMARS.keys() - {"Bytes"}):
            with self.subTest(name):
                cases = self.cases(name)
                verdicts, _ = drivers.llama_verdicts(self.export(name, "gbnf"), cases)
                self.assert_agrees(cases, verdicts)

    @unittest.skipUnless(drivers.LIBLLAMA, "needs EDUCE_LIBLLAMA")
    def test_llama_needs_no_more_stacks_for_deeper_nesting(self):
        for name, text in (
            ("Operators", "- a or (" * 30 + "1" + ") < b" * 30),
            ("Comments", "[- ; -; ;" * 30 + "]" * 30),
            ("Queries", "select a + (" * 30 + "1" + ") from b" * 30 + ";"),
        ):
            verdicts, stacks = drivers.llama_verdicts(self.export(name, "gbnf"), [text])
            self.assertEqual(verdicts, [True])
            self.assertLess(stacks, 60)

    @unittest.skipUnless(drivers.HAS_ANTLR, "needs ANTLR and a JDK")
    def test_antlr(self):
        names = list(ALL_GRAMMARS)
        cases = {(name, text): ok for name in names for text, ok in self.cases(name).items()}
        for name in names:
            self.educe("grammar", "export", name, "--to", "antlr", "-o", f"{name}.g4")
        drivers.antlr_build(self.folder)
        self.assert_agrees(cases, drivers.antlr_verdicts(self.folder, cases)[0])

    def test_antlr_with_whole_tokens_says_what_it_loses(self):
        self.write("g", '%skip " "\nS = ("&" | "&&" "x")*')
        exact, whole = (
            self.run_educe("grammar", "export", "g", "--to", to) for to in ("antlr", "antlr-tokens")
        )
        self.assertNotIn("'&&'", exact.stdout)
        self.assertIn("'&&' 'x'", whole.stdout)
        self.assertIn('may reject a string of the grammar that has "&&"', whole.stderr)

    def test_antlr_gets_a_lexer_and_safe_names(self):
        text = self.export("Operators", "antlr")
        for part in "reset_ :", "wait_ :", "operator_ :", "EOF_2 :", "NULL_2 : 'null'", "-> skip":
            self.assertIn(part, text)

    def test_ebnf(self):
        for name in GRAMMARS:
            with self.subTest(name):
                cases = self.cases(name)
                self.write("again", ebnf_as_own_text(self.export(name, "ebnf")))
                self.assert_agrees(cases, self.verdicts("again", cases))

    def test_fuzzer_json_has_the_same_short_strings(self):
        for name, longest in (("Recursive", 4), ("Options", 3)):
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

    def test_fuzzer_json_keeps_to_the_grammar_mutators_rules(self):
        for name in sorted(ALL_GRAMMARS.keys() - {"Bytes"}):
            with self.subTest(name):
                self.assertEqual(complaints(json.loads(self.export(name, "fuzzer-json"))), [])
        done = self.run_educe("grammar", "export", "Json", "--to", "fuzzer-json")
        self.assertIn("only ASCII", done.stderr)

    @unittest.skipUnless(drivers.HAS_ANTLR, "needs ANTLR and a JDK")
    def test_the_grammar_mutators_parser_builds_and_agrees(self):
        cases = {}
        for name in "Json", "Keywords", "Recursive":
            rules = json.loads(self.export(name, "fuzzer-json"))
            self.write(f"{name}.g4", antlr_grammar(name, rules))
            cases |= {(name, text): ok for text, ok in self.cases(name).items() if text.isascii()}
        drivers.antlr_build(self.folder)
        self.assert_agrees(cases, drivers.antlr_verdicts(self.folder, cases)[0])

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
            (GRAMMARS["Bytes"], "fuzzer-json", "only ASCII"),
            ('%apart [a] [a]\nS = "a" "a"', "gbnf", "language is empty"),
            ('S = "a" S', "lark", "language is empty"),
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
