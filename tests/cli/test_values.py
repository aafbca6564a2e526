"""Rules over real logs and genomes: durations, keys, compared cells, live input and motifs."""

import json
import os
import random
import re
import select
import signal
import subprocess
import unittest

from harness import EDUCE, CommandTest

PATIENCE = (
    60  # seconds; no test measures how soon an answer comes, only that it needs no more input
)
FAILED = "(it.event is 'failed')"
BURST = f"x.event is 'failed' and at least 2 {FAILED} with same source.ip within 60s before x"


def login(second, event, ip, **more):
    time = f"2024-03-01T10:{second // 60:02}:{second % 60:02}Z"
    return json.dumps({"time": time, "event": event, "source": {"ip": ip}, **more}) + "\n"


LOGINS = [
    login(0, "failed", "a", port=1),
    login(10, "failed", "b", port=1),
    login(30, "failed", "a", port=1),
    login(60, "failed", "a", port=2),
    login(91, "failed", "a", port=3),
    login(95, "ok", "a", port=3),
    login(20, "failed", "a", port=4),
]


class ValuesTest(CommandTest):
    def match(self, formula, *words, head="x", **options):
        return self.educe("rule", "match", "-e", f"rule({head}) = {formula}", *words, **options)

    def lines(self, formula, *words, **options):
        found = self.match(formula, *words, "--positions", status=(0, 1), **options)
        return [int(line) for line in found.split()]

    def refusal(self, formula, *words, head="x"):
        return self.educe_error("rule", "match", "-e", f"rule({head}) = {formula}", *words)


class TimesAndKeys(ValuesTest):
    def setUp(self):
        super().setUp()
        self.log = self.write("auth.jsonl", "".join(LOGINS))
        self.steps = self.write(
            "steps.csv",
            "case,step,user,sent,received\n1,Check,ann,5,5.0\n2,Check,bob,10,9\n"
            "1,Pay,ann,,1\n2,Pay,ann,a,b\n2,Pay,,1,2\n",
        )

    def test_a_window_includes_its_edge_and_times_that_step_back(self):
        self.assertEqual(self.lines(BURST, self.log), [4, 7])
        self.assertEqual(
            self.lines("never (it.event is 'ok') within 35s after x", self.log), [1, 2, 3, 6, 7]
        )

    def test_durations(self):
        for spelling in "1m", "60s", "60000ms", "0.5m30s":
            self.assertEqual(
                self.lines(f"distance to (it.source.ip is 'b') before x > {spelling}", self.log),
                [5, 6],
            )
        self.assertIn("60s", self.refusal("some /a/ within 60 seconds before x", self.log))
        self.assertIn("36500 days", self.refusal("some /a/ within 99999d before x", self.log))
        self.assertIn("only a distance", self.refusal("count of /a/ before x > 5m", self.log))

    def test_a_date_stays_with_its_time_of_day(self):
        for times in [
            ["2024-01-29\t10:00:00", "2024-01-29\t10:00:05", "2024-01-30\t10:00:06"],
            ["10:00:00 29/01/2024", "10:00:05 29/01/2024", "10:00:06 30/01/2024"],
            ["1.7066952e+09", "1.7066952099999e+09", "1.70669522e+09"],
        ]:
            log = self.write("a.log", "".join(f"{time} GET /\n" for time in times))
            self.assertEqual(self.lines("some /GET/ within 10s before x", log), [2])

    def test_a_file_recalls_the_keys_that_it_had_forgotten(self):
        keys = 300_000
        rows = [f"{1700000000 + i // 50},k{i}\n" for i in range(keys)]
        table = self.write("a.csv", "time,key\n" + "".join(rows + rows[::100]))
        for scope, count in ("before", 1), ("after", 1), ("around", 2):
            rule = f"exactly {1 + (scope == 'around')} (true) with same key within 5s {scope} x"
            self.assertEqual(self.match(rule, table, "-c"), f"{count * keys // 100}\n")

    def test_distinct(self):
        rule = f"at least 3 distinct port of {FAILED} with same source.ip at or before x"
        self.assertEqual(self.lines(rule, self.log), [5, 6, 7])

    def test_cells_compare_as_numbers_or_as_text(self):
        self.assertEqual(self.lines("x.sent > x.received", self.steps), [3])
        self.assertEqual(self.lines("x.sent = x.received", self.steps), [2])
        self.assertEqual(self.lines("x.sent != x.received", self.steps), [3, 5, 6])
        self.assertEqual(self.lines("x.user != (x - 1).user", self.steps), [3, 4])
        self.assertIn("user", self.refusal("x.user < x.sent", self.steps))

    def test_four_eyes(self):
        checked = "ever (it.step is 'Check' and it.user != x.user)"
        self.assertEqual(
            self.lines(f"x.step is 'Pay' and {checked} with same case before x", self.steps), [5]
        )
        self.assertEqual(
            self.lines(f"x.step is 'Pay' and {checked} before x", self.steps, "-g", "case"), [5]
        )

    def test_what_a_key_cannot_say_is_refused(self):
        for formula in "exists z: z < x and z.user = x.user", "ever (it.sent > x.sent) before x":
            self.assertIn("one variable", self.refusal(formula, self.steps))
        self.assertIn(
            "parameters",
            self.refusal("ever (it > y) with same user before x", self.steps, head="x; y = 2"),
        )
        self.assertIn("'user'", self.refusal("ever (true) with same usr before x", self.steps))

    def test_print(self):
        self.assertEqual(self.match(BURST, self.log, "--print", "source.ip,port"), "a\t2\na\t4\n")
        first = self.match(BURST, self.log, "--print", "port", "--jsonl").splitlines()[0]
        self.assertEqual(json.loads(first)["cells"], {"port": "2"})

    def witnesses(self, formula, *words):
        found = map(json.loads, self.match(formula, *words, "--explain", "--jsonl").splitlines())
        return {each["position"]: [one["position"] for one in each["because"]] for each in found}

    def test_explanations(self):
        self.assertEqual(self.witnesses(BURST, self.log), {4: [1, 3], 7: [4, 5]})
        self.assertEqual(
            self.witnesses("distance to (it.event is 'ok') after x <= 4s", self.log), {5: [6]}
        )
        self.assertEqual(self.witnesses("x.user != (x - 1).user", self.steps), {3: [2], 4: [3]})

    def test_the_case_that_holds_is_named(self):
        rule = self.write(
            "a.rule",
            "let alone(x) = x.user is ''\nlet more(x) = x.sent > x.received\n"
            "rule(x) = alone(x) or more(x)",
        )
        self.assertEqual(
            self.educe("rule", "match", rule, self.steps, "--explain"),
            "3:2,Check,bob,10,9\n  because of more\n6:2,Pay,,1,2\n  because of alone\n",
        )

    def test_a_parameter_is_fitted_beside_a_window(self):
        labels = self.write("labels.tsv", "4\t0\n5\t0\n7\t1\n")
        rule = f"rule(x; y) = x > y and {BURST}"
        for index in [], ["--index", "a.index"]:
            self.educe("rule", "index", "-e", rule, self.log, "-o", "a.index")
            self.educe("rule", "fit", "-e", rule, self.log, labels, "-o", "a.rule", *index)
            self.assertEqual(self.educe("rule", "match", "a.rule", self.log, "--positions"), "7\n")

    def test_an_automaton_reads_a_keyed_count_as_a_letter(self):
        self.assertEqual(
            self.educe_json("rule", "compile", "-e", f"rule(x) = {BURST}")["letter_tests"], 2
        )


class LiveInput(ValuesTest):
    def start(self, formula, *words, head="x"):
        process = subprocess.Popen(
            [EDUCE, "rule", "match", "-e", f"rule({head}) = {formula}", *words],
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def expect(self, process, fed, answer):
        process.stdin.write(fed.encode())
        got = b""
        while len(got) < len(answer):
            self.assertTrue(select.select([process.stdout], [], [], PATIENCE)[0], got)
            more = os.read(process.stdout.fileno(), 4096)
            self.assertTrue(more, got)
            got += more
        self.assertEqual(got.decode(), answer)

    def test_a_line_is_answered_before_the_next_comes(self):
        process = self.start("x is /ERROR/ and no /stop/ before x since /start/", "-", "-n")
        self.expect(process, "start\nERROR a\n", "2:ERROR a\n")
        self.expect(process, "ok\n" * 200 + "ERROR b\nERROR unfin", "203:ERROR b\n")
        self.expect(process, "ished\n", "204:ERROR unfinished\n")

    def test_a_part_that_looks_ahead_holds_up_only_its_own_lines(self):
        process = self.start("x is /panic/ or x is /open/ and ever /leak/ after x", "-")
        self.expect(process, "ok\npanic\n", "panic\n")
        self.expect(process, "open\nok\nleak\n", "open\n")

    def test_the_clock_closes_a_window(self):
        done = "(it.event is 'done') with same source.ip"
        late = f"x.event is 'start' and never {done} within 1m after x"
        process = self.start(late, "-", "--data-format", "jsonl", "--print", "source.ip")
        begun = login(0, "start", "a") + login(1, "start", "b") + login(2, "done", "a")
        self.expect(process, begun + login(62, "tick", "c"), "b\n")

    def test_a_line_that_comes_too_late_fails_the_run(self):
        late = "x.event is 'start' and never (it.event is 'done') within 1m after x"
        process = self.start(late, "-", "--data-format", "jsonl", "--print", "source.ip")
        self.expect(process, login(0, "start", "a") + login(200, "tick", "c"), "a\n")
        process.communicate(login(30, "done", "a").encode(), PATIENCE)
        self.assertEqual(process.returncode, 2)

    def test_a_pipe_recalls_the_keys_that_it_had_forgotten(self):
        rows = [f"{1700000000 + i // 50},k{i}\n" for i in range(300_000)]
        table = "time,key\n" + "".join(rows + rows[::100])
        rule = "some (true) with same key within 5s before x"
        self.assertEqual(len(self.lines(rule, "-", "-u", "row", stdin=table)), 3000)
        counted = self.match(rule.replace("before", "after"), "-", "-u", "row", "-c", stdin=table)
        self.assertEqual(counted, "3000\n")

    def test_explanations_are_live_too(self):
        process = self.start("x is /open/ and ever /leak/ after x", "-", "--explain")
        self.expect(process, "open\nok\nleak\n", "1:open\n  because of line 3: leak\n")
        self.expect(
            process, "open\n" + "ok\n" * 99 + "leak\n", "4:open\n  because of line 104: leak\n"
        )

    def test_follow(self):
        log = self.write("auth.jsonl", "".join(LOGINS[:4]))
        process = self.start(BURST, log, "--follow", "--print", "port")
        self.expect(process, "", "2\n")
        (self.folder / log).rename(self.folder / "auth.jsonl.1")
        self.write(log, login(61, "failed", "a", port=9))
        self.expect(process, "", "9\n")
        process.send_signal(signal.SIGINT)
        process.wait(PATIENCE)
        self.assertIn("never ends", self.refusal("true", log, "--follow", "--count"))

    def test_a_successor_with_other_columns_is_refused(self):
        table = self.write("a.csv", "a,b\n1,2\n")
        process = self.start("x.a > 0", table, "--follow")
        self.expect(process, "", "1,2\n")
        (self.folder / self.write("new", "b,a\n7,0\n")).rename(self.folder / table)
        self.assertEqual((process.wait(PATIENCE), process.stdout.read()), (2, b""))

    def test_the_clock_allows_for_the_disorder_that_it_has_seen(self):
        done = "(it.event is 'done') with same source.ip"
        rule = f"x.event is 'tick' or x.event is 'start' and never {done} within 10s after x"
        process = self.start(rule, "-", "--data-format", "jsonl", "--print", "source.ip")
        begun = login(20, "tick", "t") + login(0, "start", "a") + login(25, "other", "o")
        self.expect(process, begun, "t\n")
        self.expect(process, login(9, "done", "a") + login(26, "tick", "u"), "u\n")

    def test_groups_are_live_too(self):
        rule = "x is /read/ and x - 1 is /open/ and never /close/ before x", "-g", r"/^(\d+)/"
        lines = "1 open\n2 open\n2 close\n2 open\n2 read\n1 read\n"
        self.expect(self.start(*rule, "-"), lines, "1 read\n")
        self.expect(self.start(*rule, self.write("a.log", lines), "--follow"), "", "1 read\n")

    def test_a_fitted_rule_needs_only_the_lines_up_to_its_parameters(self):
        process = self.start("x is /error/ and x > y and y + 1 is /ok/", "-", "-n", head="x; y = 2")
        self.expect(process, "error\ndeploy\nok\nerror\n", "4:error\n")
        self.expect(process, "error\n", "5:error\n")

    def test_a_fitted_rule_follows_its_file(self):
        log = self.write("a.log", "error\ndeploy\n")
        process = self.start(
            "x is /error/ and x > y and y is /deploy/", log, "-nf", head="x; y = 2"
        )
        with (self.folder / log).open("a") as grown:
            grown.write("error\n")
        self.expect(process, "", "3:error\n")
        self.assertIn("one instance variable", self.refusal("x < z", log, "-f", head="x, z"))

    def test_forgetting_old_keys_changes_no_answer(self):
        draw = random.Random(1)
        rows = "".join(
            f"{1700000000 + i // 50},k{i // 2 + draw.randrange(3)},{draw.choice('ab')}\n"
            for i in range(600_000)
        )
        table = "time,key,step\n" + rows
        name = self.write("a.csv", table)
        for scope in "before", "after", "around":
            rule = f"at least 3 (it.step is 'a') with same key within 5s {scope} x"
            piped = self.run_educe(
                "rule", "match", "-e", f"rule(x) = {rule}", "-", "-u", "row", "-c", stdin=table
            )
            self.assertEqual((piped.stdout, piped.stderr), (self.match(rule, name, "-c"), ""))


class Motifs(ValuesTest):
    CODES = dict(zip("ACGTRYN", ["A", "C", "G", "T", "AG", "CT", "ACGT"]))

    def setUp(self):
        super().setUp()
        draw = random.Random(1)
        self.records = {
            f"r{i}": "".join(draw.choices("ACGT", k=size))
            for i, size in enumerate([3, 700, 6, 9000])
        }
        self.fasta = self.write(
            "a.fa", "".join(f">{name}\n{bases}\n" for name, bases in self.records.items())
        )

    def hits(self, motif, mismatches):
        for name, bases in self.records.items():
            for start in range(len(bases) - len(motif) + 1):
                text = bases[start : start + len(motif)]
                for strand, read in (
                    ("+", text),
                    ("-", text[::-1].translate(str.maketrans("ACGT", "TGCA"))),
                ):
                    if (
                        sum(base not in self.CODES[code] for base, code in zip(read, motif))
                        <= mismatches
                    ):
                        yield name, start, start + len(motif), strand, read

    def test_each_hit_on_both_strands(self):
        for motif, mismatches in ("TTGACN", 0), ("GAATTC", 1), ("RYNNTATAAT", 2), ("ACG", 3):
            rule = (
                f'x starts like "{motif}" with at most {mismatches} mismatches',
                self.fasta,
                "--each-hit",
            )
            hits = list(self.hits(motif, mismatches))
            bed = [
                f"{name}\t{start}\t{end}\t.\t0\t{strand}" for name, start, end, strand, _ in hits
            ]
            text = [
                f"{name}:{start + 1}-{end}\t{read}\t{strand}"
                for name, start, end, strand, read in hits
            ]
            self.assertEqual(self.match(*rule, "--both-strands", "--bed").splitlines(), bed)
            self.assertEqual(self.match(*rule, "--both-strands").splitlines(), text)
            self.assertEqual(
                self.match(*rule, "--both-strands", "--reverse-strand").splitlines(), text
            )
            self.assertEqual(
                self.match(*rule, "--reverse-strand", "--bed").splitlines(),
                [row for row in bed if row[-1] == "-"],
            )

    def test_both_strands_are_the_two_runs_together(self):
        for formula in [
            "x is [AG] and no 'C' before x since 'T'",
            "x - 1 is /[^A]/ and (last - x) mod 3 = 1 and x > first + 2",
            "exists z: x < z < x + 4 and z starts 'GC' and count of 'A' after z mod 2 = 0",
        ]:
            forward = self.match(formula, self.fasta, "--bed").replace("\n", "\t.\t0\t+\n")
            reverse = self.match(formula, self.fasta, "--bed", "--reverse-strand")
            both = self.match(formula, self.fasta, "--bed", "--both-strands")
            self.assertEqual(sorted(both.splitlines()), sorted((forward + reverse).splitlines()))

    def test_a_hit_covers_the_longest_motif_that_it_has(self):
        fasta = self.write("b.fa", ">s\nCATGGCATT\n")
        found = self.match(
            'x starts "CAT" or x starts like "CATGN"', fasta, "--each-hit", "--jsonl"
        )
        self.assertEqual(
            [json.loads(line)["text"] for line in found.splitlines()], ["CATGG", "CAT"]
        )
        self.assertIn("has none", self.refusal("x is 'A'", fasta, "--each-hit"))
        self.assertIn("letter 3", self.refusal('x starts like "ACX"', fasta))

    def test_a_code_outside_a_motif_is_pointed_out(self):
        rule = 'rule(x) = x starts "TTGACN"'
        done = self.run_educe("rule", "match", "-e", rule, self.fasta, status=1)
        self.assertIn("starts like", done.stderr)

    def test_an_unknown_base_fits_only_a_code_that_allows_all_it_may_be(self):
        fasta = self.write("b.fa", ">s\nANARAu\n")
        for motif, expected in ("AN", "135"), ("AR", "3"), ("AG", ""), ("AT", "5"):
            found = self.match(f'x starts like "{motif}"', fasta, "--positions", status=(0, 1))
            self.assertEqual("".join(re.findall(r"\d", found)), expected)


if __name__ == "__main__":
    unittest.main()
