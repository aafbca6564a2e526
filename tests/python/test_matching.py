import gc
import os
import pickle
import tempfile
import unittest
from pathlib import Path

import educe
import numpy

TABLE = """time,user,step
2024-03-01 10:00:00,ann,open
2024-03-01 10:00:05,bob,pay
2024-03-01 10:00:09,ann,pay
2024-03-01 10:05:00,ann,pay
"""
SOON = educe.Rule(
    "rule(x) = x.step is 'pay' and some (it.step is 'open') with same user within 1m before x"
)


class Matching(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.table = Path(scratch.name) / "a.csv"
        self.table.write_text(TABLE)

    def test_mask_fields_and_explanations(self):
        matches = SOON.match(self.table)
        self.assertEqual(list(matches), [4])
        self.assertEqual(matches.mask.tolist(), [False, False, True, False])
        self.assertEqual(matches.fields("user", "step"), [{"user": "ann", "step": "pay"}])
        (why,) = matches.explain()
        self.assertEqual((why.position, why.because), (4, {2: "2024-03-01 10:00:00,ann,open"}))

    def test_a_rule_reads_data_its_own_way_and_leaves_the_callers_data_alone(self):
        rule = pickle.loads(pickle.dumps(educe.Rule("data --group-by 'user' rule(x) = x = first")))
        data = educe.Data(self.table)
        for source in self.table, data:
            self.assertEqual(list(rule.match(source)), [2, 3])
            self.assertEqual(rule.count(source), 2)
            gc.collect()
        self.assertEqual(list(educe.Rule("rule(x) = x = first").match(data)), [2])
        self.assertEqual(list(rule.match(educe.Data(self.table, group_by="step"))), [2, 3])

    def test_hits(self):
        genome = educe.Data(b">s\nATTGACGTCAAC\n", format="fasta")
        rule = educe.Rule('rule(x) = x starts like "TTGAN"')
        hits = rule.match(genome, both_strands=True, each_hit=True)
        self.assertEqual((list(hits), hits.strands, hits.lengths), (["s:2", "s:7"], "+-", [5, 5]))
        self.assertEqual(numpy.asarray(hits).tolist(), [2, 7])
        self.assertEqual(rule.count(genome, both_strands=True), 2)

    def test_extraction(self):
        rule = educe.Rule("rule(x) = x is [0-9]")
        self.assertEqual(rule.extract(b"a 12\n\n3 b 4"), [(1, "12"), (3, "3"), (3, "4")])

    def test_watching_a_pipe(self):
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        os.write(writing, b"ok\nERROR 1\n")
        seen = []

        def receive(position, text):
            seen.append((position, text))
            if len(seen) == 1:
                os.write(writing, b"ERROR 2\n")
                os.close(writing)

        educe.Rule("rule(x) = x is /ERROR/").watch(f"/dev/fd/{reading}", receive)
        self.assertEqual(seen, [(2, "ERROR 1"), (3, "ERROR 2")])


if __name__ == "__main__":
    unittest.main()
