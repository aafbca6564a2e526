"""Fields of lines, XES, colour codes, where times stand, and input that is still being written."""

import gzip
import os
import select
import signal
import subprocess
import time
import unittest

from harness import EDUCE
from test_data import DataTest

LINES = r"""starting up
{"level":"error","user":{"name":"al"},"tags":["a","b"],"ms":700,"ok":true}
{"user.name":"al","msg":"\"level\":\"error\"","level":"info","ms":"12","ok":null}
{ "ms" : 7e2, "level" : "\u0065rror", "items" : [{"id":1},{"id":2}], "user":{"name":"bo"} }
{"level":"error","ms":
["level","error"]
"""

XES = """<?xml version="1.0" encoding="UTF-8"?>
<log xmlns="http://www.xes-standard.org/">
  <global scope="event"><string key="concept:name" value="default"/></global>
  <string key="concept:name" value="the log"/>
  <trace>
    <string key="concept:name" value="one"/>
    <event>
      <string key="concept:name" value="Check &amp; &quot;sign&quot;">
        <int key="cost" value="9"/></string>
      <date key="due" value="2030-01-01T00:00:00Z"/>
      <date key="time:timestamp" value="2024-01-01T10:00:00.000+01:00"/>
    </event>
    <event>
      <string key="concept:name" value="Pay"/><float key="cost" value="1.250"/>
      <date key="time:timestamp" value="2024-01-01T09:30:00Z"/>
      <list key="by"><values>
        <string key="p" value="al"/><string key="p" value="bo"/></values></list>
    </event>
  </trace>
  <trace/>
  <trace><event><string key="concept:name" value="Pay"/></event><event/>
    <string key="concept:name" value="two"/></trace>
</log>
"""


class Members(DataTest):
    def test_json_lines(self):
        log = self.write("a.jsonl", LINES)
        for formula, expected in [
            ("x.level is 'error'", "2 4"),
            ("x.level is ''", "1 5 6"),
            ("x.ms = 700", "2 4"),
            ("x.ms < 100", "3"),
            ("x.user.name is 'al'", "2"),
            ("x.\"user.name\" is 'al'", "3"),
            ("x.tags is 'b' and x.tags is 'a'", "2"),
            ("x.items.id > 1", "4"),
            ("x.ok is /./", "2"),
        ]:
            self.assertEqual(self.positions(formula, log), expected.split(), formula)
        self.assertEqual(self.positions("x - 1 is /700/", log, "-g", "user.name"), ["3"])
        self.assertEqual(self.positions("x.ms = 12", "-", stdin=LINES), ["3"])
        self.assertEqual(self.positions("x.ms = 12", self.write("a.log", LINES)), ["3"])

    def test_a_field_that_only_a_late_line_has_or_none(self):
        text = '{"level":"info"}\n' * 200_000 + '{"code":"E42"}\n'
        files = self.write("a.jsonl", text), self.write("a.ndjson.gz", gzip.compress(text.encode()))
        for data in *files, "-":
            self.assertEqual(self.positions("x.code is 'E42'", data, stdin=text), ["200001"])
            self.assertEqual(self.positions("x.code is 'E43'", data, stdin=text), [])
            self.assertIn("did you mean 'level'", self.error("x.levle is 'a'", data, stdin=text))
        self.assertIn("did you mean 'code'", self.error("true", files[0], "-g", "cod"))

    def test_a_line_without_the_sort_key_stays_with_the_one_before(self):
        log = self.write("a.jsonl", 'banner\n{"t":2}\n  at f\n{"t":1}\n')
        self.assertEqual(self.positions("x - 1 is /banner|2/", log, "--sort-by=t"), ["3", "4"])

    def test_limits_of_json(self):
        deep = self.write("a.jsonl", '{"a":1}\n{"a":' + "[" * 1001)
        self.assertIn("a.jsonl:2: this line's JSON is nested", self.error("x.a = 1", deep))
        wide = "{" + ",".join(f'"{n}":1' for n in range(1_000_001)) + "}"
        self.assertIn("limit of a million", self.error("x.a = 1", self.write("b.jsonl", wide)))

    def test_logfmt(self):
        text = 'Jan 1 app[1]: msg="a \\"b\\" user=al" user=bo url=/x?user=al\n[user=al e= ms=5\n'
        log = self.write("a.log", text), "--data-format=logfmt"
        self.assertEqual(self.positions("x.user is 'al' and x.ms = 5", *log), ["2"])
        self.assertEqual(self.positions("x.msg is 'a \"b\" user=al'", *log), ["1"])
        unclosed = self.write("b.logfmt", 'a="b\\\nc="longer than eight\\\\" a=\n')
        self.assertEqual(self.positions("x.a is /^b.$/ or x.c is /t.$/", unclosed), ["1", "2"])
        self.assertIn("--data-format", self.error("x.user is 'al'", "a.log"))

    def test_captures(self):
        log = self.write("a.log", b"caf\xe9 from a port 2\nrhost=b from a\nrhost=b\nnothing\n")
        fields = (
            "--fields",
            r"/from (?<ip>\S+)( port (?<port>\d+))?/",
            "--fields",
            r"rhost=(?<ip>\w)",
        )
        self.assertEqual(self.positions("x.ip is 'a'", log, *fields), ["1", "2"])
        self.assertEqual(self.positions("x.port = 2 or x.ip is 'b'", log, *fields), ["1", "3"])
        self.assertEqual(self.positions("x > first", log, *fields, "-g", "ip"), ["2"])
        self.assertIn("(?<name>", self.error("true", log, "--fields=/(a)/"))
        self.assertIn(
            "no line has the field 'u'", self.error("x.u is ''", log, "--fields=(?<u>zz)")
        )

    def test_xes(self):
        for log in self.write("a.xes", XES), self.write("a.xes.gz", gzip.compress(XES.encode())):
            for formula, expected in [
                ("x = first", "1 3"),
                ('x."concept:name" is \'Check & "sign"\'', "1"),
                ("x.\"case:concept:name\" is 'two'", "3 4"),
                ("x.cost > 1 and x.by is 'bo'", "2"),
                ("x.cost > 2", ""),
                ("some /Check/ within 30m before x", "2"),
                ("some /Check/ within 29m before x", ""),
            ]:
                self.assertEqual(self.positions(formula, log), expected.split(), formula)
        piped = self.positions("x = last", "-", "--data-format=xes", stdin=XES.encode("utf-8"))
        self.assertEqual(piped, ["2", "4"])
        fit = "rule", "fit", "-e", "rule(x; y) = x.\"concept:name\" is 'Pay' and x > y", "a.xes"
        labels = self.write("labels.tsv", "2\t0\n3\t1\n")
        self.educe("rule", "index", *fit[2:], "-o", "a.index")
        self.assertEqual(self.educe(*fit, labels, "--index", "a.index"), self.educe(*fit, labels))
        self.assertIn("cut short", self.error("true", self.write("b.xes", XES[:-9])))
        self.assertIn("not XES", self.error("true", self.write("c.xes", "<html/>")))

    def test_colour_codes_hide_nothing(self):
        text = (
            "\033[1;31mERROR\033(B\033[m \033[36muser\033[0m=\033]8;;http://a\aal\033]8;;\a\n\033[K"
        )
        log = self.write("a.log", "INFO user=al\n" + text)
        self.assertEqual(self.positions(r"x is /^ERROR user\b/", log), ["2"])
        self.assertEqual(self.positions("x is 'ERROR'", log, "--unit=word"), ["3"])
        self.assertEqual(self.positions("x.user is 'al'", log, "--data-format=logfmt"), ["1", "2"])
        self.assertEqual(self.positions("x > first", log, "-g", r"/user=(\w+)/"), ["2"])
        self.assertEqual(self.positions("true", log, "--event-start=^[A-Z]"), ["1", "2"])
        self.assertEqual(self.positions(r"x is /\e\[1;31m/ and x is /^ERROR/", log), ["2"])
        self.assertIn("\033[1;31mERROR", self.educe("rule", "match", "-e", "rule(x) = true", log))
        table = self.write("a.csv", 'a,b\n\033[1mx\033[m,"\033[1m""\033[m"\n')
        self.assertEqual(self.positions("x.a is 'x' and x.b is '\"'", table), ["2"])
        wrapped = self.write("a.jsonl", '{"log":"\\u001b[31mERROR\\u001b[0m a"}\n')
        self.assertEqual(self.positions("x.log is 'ERROR a'", wrapped), ["1"])


class Times(DataTest):
    SOON = "some /./ within 90s before x"

    def test_where_the_time_stands(self):
        for name, layout, options in [
            ("a.csv", "id,when\n{0}", []),
            ("a.csv", "born,id,Date,Time\n{1}", []),
            ("a.csv", "id,when\n{0}", ["--time=when"]),
            ("a.csv", "born,id,Date,Time\n{1}", ["--time=Date,Time"]),
            ("a.log", "noise\n{0}", [r"--time=/,(.*)/"]),
        ]:
            times = "2024-01-31 23:59:00", "2024-02-01 00:00:30", "2024-02-01 00:02:01"
            plain = "".join(f"1500000000,{time}\n" for time in times)
            split = "".join(f"1990-01-01,7,{time.replace(' ', ',')}\n" for time in times)
            data = self.write(name, layout.format(plain, split))
            self.assertEqual(self.positions(self.SOON, data, *options), ["3"], layout)

    def test_a_time_in_several_columns(self):
        rows = "1,Jun,14,23:59:00\n2,Jun,15,00:00:10\n3,Jun,16,00:00:20\n"
        table = self.write("a.csv", "n,Month,Date,Time\n" + rows)
        self.assertEqual(self.positions(self.SOON, table), ["3"])
        apart = self.write("b.csv", "day,n,took\n2024-01-01,a,00:01:00\n")
        self.assertIn("--time", self.error(self.SOON, apart))

    def test_faults_are_named(self):
        self.assertIn("--time", self.error(self.SOON, self.write("a.log", "a\nb\n")))
        self.assertIn("--time", self.error(self.SOON, "-", stdin="a\n" * 1_000_000))
        self.assertIn("finds no time", self.error(self.SOON, "a.log", "--time=/at (.*)/"))
        table = self.write("a.csv", "n,when\n1,2024-01-01\n2,2024-02-30\n")
        self.assertIn("a.csv:3: '2024-02-30'", self.error(self.SOON, table, "--time=when"))


class Live(DataTest):
    def start(self, formula, *words):
        command = [EDUCE, "rule", "match", "--positions", "-e", f"rule(x) = {formula}", *words]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen(command, cwd=self.folder, bufsize=0, **pipes)
        self.addCleanup(self.process.communicate)
        self.addCleanup(self.process.kill)

    def expect(self, position):
        self.assertTrue(select.select([self.process.stdout], [], [], 60)[0], "no answer")
        self.assertEqual(self.process.stdout.readline(), b"%d\n" % position)

    def append(self, name, text):
        with open(self.folder / name, "a") as file:
            file.write(text)

    def test_a_pipe_is_answered_line_by_line(self):
        for threads in "--threads=1", "--threads=3":
            for form, start, line in [
                ("jsonl", "", '{"n":%d,"pad":"%s"}\n'),
                ("csv", "n,pad\n", "%d,%s\n"),
                ("logfmt", "", "n=%d pad=%s\n"),
            ]:
                self.start("x.n > 0", "-", "--data-format", form, threads)
                self.process.stdin.write(start.encode())
                for n, size in enumerate([1, 9000, 1, 5000], 1):
                    self.process.stdin.write((line % (n, "x" * size)).encode())
                    self.expect(n + bool(start))
                self.process.send_signal(signal.SIGINT)
                self.assertNotEqual(self.process.wait(60), 0)

    def test_the_clock_is_found_after_a_banner(self):
        self.start("some /a/ within 1s before x", "-")
        self.process.stdin.write(b"starting\n")
        time.sleep(0.2)  # so that the banner comes alone
        self.process.stdin.write(b"1700000000 a\n1700000005 a\n1700000006 b\n")
        self.expect(4)

    def test_following_survives_rotation_and_truncation(self):
        self.start("x.step is 'hit'", "--follow", self.write("a.csv", "n,step\n1,hit\n2,h"))
        self.expect(2)
        self.append("a.csv", "it\n")
        self.expect(3)
        os.rename(self.folder / "a.csv", self.folder / "a.csv.1")
        self.write("a.csv", "")
        self.append("a.csv.1", "3,hit\n4,hit")
        self.expect(4)
        self.append("a.csv", "n,step\n5,hit\n")
        self.expect(5)
        self.expect(6)
        self.write("a.csv", "n,step\n6,miss\n7,longer than before\n8,hit\n")
        self.expect(9)


if __name__ == "__main__":
    unittest.main()
