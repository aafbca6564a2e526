"""Past a limit of docs/limits.md the refusal names it, within 1 GB and a minute of CPU time."""

import gzip
import resource
import subprocess
import unittest

from harness import EDUCE, CommandTest


def confine():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


def runs_confined():
    done = subprocess.run([EDUCE, "--version"], preexec_fn=confine, capture_output=True)
    return done.returncode == 0


@unittest.skipUnless(runs_confined(), "a sanitizer needs far more address space")
class Limits(CommandTest):
    def refused(self, named, *words):
        message = self.educe_error(*words, "--threads", 2, preexec_fn=confine)
        self.assertIn(named, message)
        self.assertNotIn("out of memory", message)

    def refused_rule(self, named, rule, command="compile", *words):
        self.refused(named, "rule", command, self.write("a.rule", rule), *words)

    def refused_grammar(self, named, grammar, *words):
        self.refused(named, "grammar", "generate", self.write("a.grammar", grammar), *words)

    def test_data(self):
        endless_line = self.write("a.gz", gzip.compress(b"a" * (1 << 24), 1) * 20)
        self.refused_rule("256 MiB", "rule(x) = x is /b/", "match", endless_line)
        line = self.write("a.log", "a" * 60 + "b!\n")
        self.refused_rule("backtracks", "rule(x) = x is /^(a|aa)+b$/", "match", line)

    def test_labels(self):
        data = self.write("a.gz", gzip.compress(b"a" * (1 << 24), 1) * 4)
        labels = self.write("labels", "1-60000000\t1\n")
        words = [data, labels, "--unit", "byte"]
        self.refused("8000000", "rule", "exact", *words, "--logic", "quantifier-free")
        self.refused_rule("512 MiB", "rule(x; y) = x < y + 5000", "fit", *words)

    def test_rule_text(self):
        self.refused_rule("deep", "rule(x) = " + "(" * 100_000 + "true" + ")" * 100_000)
        self.refused_rule("1000000", "rule(x) = x + 2000000 is 'a'")
        parameters = ", ".join(f"y{i}" for i in range(40))
        self.refused_rule("32 parameters", f"rule(x; {parameters}) = true")
        lets = ["let f0(x) = x is 'a' or x is 'b' or x is 'c'"]
        lets += [f"let f{i + 1}(x) = f{i}(x) <-> f{i}(x + {2**i})" for i in range(19)]
        self.refused_rule("subformulas", "\n".join([*lets, "rule(x) = f19(x)"]))

    def test_rules_that_would_fill_the_memory(self):
        data = self.write("a.log", "a\n")
        lets = [f"let f{i + 1}(x) = f{i}(x) or x is '{i}'" for i in range(20_000)]
        self.refused_rule("384 MiB", "\n".join(["let f0(x) = false", *lets, "rule(x) = true"]))
        steps = (f"at least 1000000000 'a' after x in steps of {10**6 - i}" for i in range(500))
        self.refused_rule("256 MiB", f"rule(x) = {' and '.join(steps)}", "match", data)

    def test_states(self):
        self.refused_rule("budget of 1000000 states", "rule(x) = x - 30 is 'a'")

    def test_monoid(self):
        counts = " and ".join(f"count of '{c}' before x mod 31 = 0" for c in "abc")
        data = self.write("a.txt", "".join("abcd"[i * i // 7 % 1009 % 4] for i in range(10**6)))
        rule = f"rule(x; y) = x > y and {counts}"
        self.refused_rule("budget", rule, "index", data, "--unit", "byte", "-o", "a.index")

    def test_grammars(self):
        self.refused_grammar("200", "S = " + "(" * 10_000 + '"a"' + ")" * 10_000, "-n", 1)
        self.refused_grammar("1000", 'S = "a"{5000}', "-n", 1)
        doubling = "".join(f"A{i} = A{i + 1} A{i + 1}\n" for i in range(40))
        self.refused_grammar("letters", doubling + 'A40 = "a"', "-n", 1)


if __name__ == "__main__":
    unittest.main()
