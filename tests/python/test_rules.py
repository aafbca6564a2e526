import os
import pickle
import signal
import tempfile
import threading
import time
import unittest
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import educe
import numpy

SINCE = educe.Rule("rule(x; y) = x is /error/ and x >= y")
LOG = b"ok\nerror\nok\nok\nerror\nok\nerror\nerror\n"


class InFolder(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def check_shards(self, executor):
        """The executor's indexes give the fit of a single process, with no further scan."""
        shards = [self.write(f"{i}.log", LOG * 5000) for i in range(3)]
        labels = {f"{shards[0]}:2": False, f"{shards[1]}:7": False, f"{shards[1]}:802": True}
        index = educe.index_shards(SINCE, shards, executor)
        self.assertEqual((index.positions, index.scanned), (120_000, 0))
        spread, single = index.fit(labels), educe.fit(SINCE, shards, labels)
        self.assertEqual(spread.ranges, {"y": (f"{shards[1]}:8", f"{shards[1]}:802")})
        self.assertEqual((spread.parameters, spread.ranges), (single.parameters, single.ranges))


class Matching(InFolder):
    def test_unusual_tokens(self):
        rule = educe.Rule("rule(x) = x is 'é'")
        self.assertEqual(list(rule.match(["日本", "", "é", "\udcff", "é"])), [3, 5])
        self.assertEqual(list(rule.match([b"a", "é"])), [2])
        with self.assertRaisesRegex(educe.InputError, "zero byte"):
            rule.count(["a", "b\0c"])

    def test_paths_bytes_and_tokens(self):
        rule = educe.Rule("rule(x) = x is 'error' and previous x is 'ok'")
        path = self.write("a.log", LOG)
        for data in [path, str(path), LOG, bytearray(LOG), LOG.decode().split()]:
            self.assertEqual(list(rule.match(data)), [2, 5, 7])
            self.assertEqual(rule.count(data), 3)

    def test_numpy_takes_the_positions_without_a_copy(self):
        matches = educe.Rule("rule(x) = x is 'b'").match(educe.Data(b"ab" * 100_000, unit="byte"))
        array = numpy.asarray(matches)
        self.assertTrue(numpy.shares_memory(array, numpy.asarray(matches.numbers)))
        del matches
        self.assertEqual(array.dtype, numpy.uint64)
        self.assertTrue(numpy.array_equal(array, numpy.arange(2, 200_001, 2)))

    def test_no_match(self):
        matches = educe.Rule("rule(x) = false").match(LOG)
        self.assertEqual((list(matches), numpy.asarray(matches).size), ([], 0))

    def test_records_and_tuples(self):
        data = educe.Data(b">one\nACA\n>two\nGAC\n", unit="base")
        pairs = educe.Rule("rule(x, z) = x is 'A' and z is 'C' and x < z").match(data)
        self.assertEqual(pairs[:], [("one:1", "one:2"), ("two:2", "two:3")])
        self.assertEqual(numpy.asarray(pairs).tolist(), [[1, 2], [2, 3]])
        self.assertEqual((len(data), data.text_at("two:1")), (6, "G"))

    def test_threads_may_share_data(self):
        data = educe.Data(LOG * 2000)
        with ThreadPoolExecutor(4) as pool:
            fits = pool.map(lambda n: educe.fit(SINCE, data, {8 * n + 2: True}), range(16))
            self.assertEqual([fit.ranges["y"][1] for fit in fits], list(range(2, 128, 8)))


class Fitting(InFolder):
    def test_fit_and_apply(self):
        fit = educe.fit(SINCE, LOG, {2: False, 3: True, 5: True}, ties="end")
        self.assertEqual((fit.parameters, fit.ranges, fit.errors), ({"y": 5}, {"y": (3, 5)}, 1))
        self.assertEqual(fit.overruled, [educe.Overruled(3, True, "ok")])
        self.assertEqual(list(fit.rule.match(LOG)), [5, 7, 8])
        self.assertEqual((SINCE.parameters, fit.rule.parameters), ({"y": None}, {"y": 5}))
        fit.save_report(self.folder / "fit.html")
        self.assertIn("Overruled labels", (self.folder / "fit.html").read_text())

    def test_index_files(self):
        log, index = self.write("a.log", LOG), self.folder / "a.index"
        educe.write_index(SINCE, log, index)
        labels = self.write("labels.tsv", b"5\t0\n7\t1\n")
        self.assertEqual(educe.Index(SINCE, log, index).fit(labels).ranges, {"y": (6, 7)})
        log.write_bytes(LOG.upper())
        with self.assertRaises(educe.StaleError):
            educe.Index(SINCE, log, index)

    def test_shards_in_other_processes(self):
        with ProcessPoolExecutor(2) as pool:
            self.check_shards(pool)

    def test_learning(self):
        words = [("GET", "PUT", "GET", "POST")[i * i % 7 % 4] for i in range(200)]
        learned = educe.learn_rule(words, {i + 1: words[i] == "PUT" for i in range(60)})
        self.assertEqual(learned.rule.count(words), words.count("PUT"))
        self.assertEqual((learned.classes["yes"].errors, learned.classes["yes"].f1), (0, 1))


class Rules(InFolder):
    def test_errors_are_exceptions(self):
        with self.assertRaises(educe.InputError) as caught:
            educe.Rule("rule(x) =\n  z is 'a'")
        copy = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((copy.line, copy.column), (2, 3))
        self.assertRaises(OSError, SINCE.count, self.folder / "missing")
        self.assertRaises(ValueError, educe.Data, LOG, unit="parsec")
        with self.assertRaises(educe.LimitError):
            educe.Rule("rule(x) = x - 12 is 'a'").compile(max_states=100)

    def test_saving_and_pickling(self):
        SINCE.save(self.folder / "a.rule")
        loaded = educe.Rule.load(self.folder / "a.rule")
        self.assertEqual(
            str(pickle.loads(pickle.dumps(loaded))), f"{SINCE}\n# educe rule format 1\n"
        )

    def test_pictures_for_notebooks(self):
        rule = educe.Rule("rule(x) = x is '<b>'")
        picture = ElementTree.fromstring(rule.compile()._repr_svg_())
        self.assertIn("'<b>'", "".join(picture.itertext()))
        self.assertIn("<svg", rule._repr_html_())
        self.assertNotIn("<b>", rule._repr_html_())
        self.assertIn("digraph", rule.compile().dot())
        self.assertNotIn("<svg", educe.Rule("rule(x) = x - 30 is 'a'")._repr_html_())

    def test_the_gil_is_released(self):
        """The call reads a pipe that only another Python thread can fill."""
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        writer = threading.Thread(target=lambda: (time.sleep(0.05), pipe.write_bytes(LOG)))
        writer.start()
        self.assertEqual(educe.Rule("rule(x) = x is 'ok'").count(pipe), 4)
        writer.join()

    def test_ctrl_c_stops_an_endless_call(self):
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        with self.assertRaises(KeyboardInterrupt):
            educe.Rule("rule(x) = x is 'a'").count(educe.Data("/dev/zero", unit="byte"))


if __name__ == "__main__":
    # A job in the background starts with Ctrl-C ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    unittest.main()
