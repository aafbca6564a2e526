"""What all commands share: help, manual pages, completion, progress and colour."""

import os
import pty
import re
import shlex
import signal
import subprocess
import unittest

from harness import EDUCE, ROOT, CommandTest

ENDLESS = ["rule", "match", "-e", "rule(x) = x is 'a'", "/dev/zero", "--unit", "byte", "--count"]


class Help(CommandTest):
    def commands(self):
        found = re.findall(r"^  (rule|grammar) (\w+) ", self.educe("--help"), re.M)
        self.assertEqual(len(found), len(list((ROOT / "cli" / "commands").glob("*.c"))))
        return found

    def test_version(self):
        self.assertRegex(self.educe("--version"), r"^educe \d+\.\d+\.\d+\n$")

    def test_every_command_has_an_example_with_real_options(self):
        for group, name in self.commands():
            example = self.educe(group, name, "--help").partition("\nExample:\n")[2]
            self.assertIn(f"educe {group} {name} ", example)
            for line in re.findall(r"educe (?:rule|grammar) .*", example):
                words = shlex.split(line.split(" | ")[0], comments=True)
                options = {word for word in words if re.fullmatch("--[a-z-]+", word)}
                self.assertLessEqual(options, set(self.educe("--complete", *words[1:3]).split()))

    def test_manual_pages_have_every_command_and_option(self):
        overview = self.educe("--manual")
        for group, name in self.commands():
            self.assertIn(f"educe {group} {name}", overview)
            page = self.educe("--manual", group, name).replace("\\-", "-")
            for option in re.findall(
                r"^ +(?:-\w, )?(--[a-z-]+)", self.educe(group, name, "-h"), re.M
            ):
                self.assertIn(f"\\fB{option}\\fR", page)

    def complete(self, *words):
        script = (
            '. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _educe "$1"; echo ${COMPREPLY[@]}'
        )
        completion = ROOT / "cli" / "completion" / "educe.bash"
        return subprocess.check_output(["bash", "-c", script, completion, EDUCE, *words]).split()

    def test_completion(self):
        self.assertEqual(self.complete(""), [b"rule", b"grammar"])
        self.assertEqual(self.complete("rule", "ma"), [b"match"])
        self.assertEqual(self.complete("rule", "fit", "a.rule", "--thr"), [b"--threads"])
        self.assertEqual(self.complete("rule", "fit", "a.ru"), [])

    def test_mistakes_get_suggestions(self):
        table = self.write("a.csv", "level,text\nINFO,hello\n")
        for words, suggestion in [
            (["gramar"], "'grammar'"),
            (["fit"], "'rule fit'"),
            (["rule", "mach"], "'match'"),
            (["rule", "match", "--positons"], "'--positions'"),
            (["rule", "match", "-e", "rule(x) = x.levl is 'a'", table], "'level'"),
        ]:
            self.assertIn(f"did you mean {suggestion}", self.educe_error(*words))
        self.assertIn("unknown command 'frobnicate'", self.educe_error("frobnicate"))

    def test_output_that_cannot_be_written_is_an_error(self):
        log = self.folder / self.write("a.log", "a\n" * 100_000)
        for words in ["--help"], ["rule", "match", "-e", "rule(x) = true", log]:
            with open("/dev/full", "w") as full:
                done = subprocess.run([EDUCE, *words], stdout=full, stderr=subprocess.PIPE)
            self.assertEqual(done.returncode, 2)
            self.assertIn(b"No space left", done.stderr)


class Terminal(CommandTest):
    def on_terminal(self, words, interrupt_at=None, **environment):
        """What the command shows. It gets Ctrl-C once `interrupt_at` has appeared."""
        screen, terminal = pty.openpty()
        environment = {**os.environ, "NO_COLOR": "", "TERM": "xterm", **environment}
        with subprocess.Popen(
            [EDUCE, *words], stdout=terminal, stderr=terminal, cwd=self.folder, env=environment
        ) as process:
            os.close(terminal)
            shown = b""
            try:
                while piece := os.read(screen, 4096):
                    shown += piece
                    if interrupt_at and interrupt_at in shown:
                        process.send_signal(signal.SIGINT)
                        interrupt_at = None
            except OSError:  # how a terminal ends
                os.close(screen)
        return shown

    def test_progress_shows_on_a_terminal_and_is_cleared(self):
        shown = self.on_terminal(ENDLESS, interrupt_at=b": ", NO_COLOR="1")
        self.assertRegex(shown, rb"^\r\x1b\[K[a-z ]+: ")
        self.assertTrue(shown.endswith(b"\r\x1b[Keduce: interrupted\r\n"), shown)

    def test_a_pipe_gets_no_progress(self):
        with subprocess.Popen([EDUCE, *ENDLESS], stderr=subprocess.PIPE) as process:
            self.assertRaises(subprocess.TimeoutExpired, process.wait, 1)
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.stderr.read(), b"educe: interrupted\n")
        self.assertEqual(process.returncode, 2)

    def test_colour_respects_no_color(self):
        log = self.write("a.log", "one\ntwo\n")
        for words in ["frobnicate"], ["rule", "match", "-e", "rule(x) = x is /two/", log, "-n"]:
            self.assertRegex(self.on_terminal(words), rb"\x1b\[[0-9;]+m")
            self.assertNotRegex(self.on_terminal(words, NO_COLOR="1"), rb"\x1b\[[0-9;]+m")

    def test_control_characters_do_not_reach_the_terminal(self):
        log = self.write("a.log", "set \x1b]0;title\x07\n")
        labels = self.write("labels", "1\t1\n")
        grammar = self.write("a.grammar", 'S = "\\x1b]0;title\\x07"')
        for words in [
            ["\x1b]0;title\x07"],
            ["rule", "match", "-e", "rule(x) = true", log],
            ["rule", "fit", "-e", "rule(x) = false", log, labels],
            ["grammar", "generate", grammar, "-n", "1"],
            ["grammar", "learn", "--lines", log, "--oracle", "sh -c 'cat >&2; exit 1'"],
        ]:
            shown = self.on_terminal(words)
            self.assertIn(b"title", shown)
            self.assertNotRegex(shown, rb"\x1b\]|\x07")


if __name__ == "__main__":
    unittest.main()
