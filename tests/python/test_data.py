"""Arrays, tables and the options for fields."""

import array
import importlib.util
import unittest

import educe
import numpy


def picked(formula, data):
    return list(educe.Rule(f"rule(x) = {formula}").match(data))


class Arrays(unittest.TestCase):
    def test_strings_are_tokens(self):
        words = ["a", "bé c", "a", ""]
        for source in [
            numpy.array(words),
            numpy.array(words, dtype=object),
            numpy.array([word.encode() for word in words]),
            numpy.array([word for word in words for _ in "12"])[::2],
            iter(words),
        ]:
            data = educe.Data(source)
            self.assertEqual((len(data), picked("x is 'bé c'", data)), (4, [2]))

    def test_numbers_are_tokens_and_bytes_are_memory(self):
        for source in numpy.array([10, numpy.nan, 700]), array.array("i", [10, 0, 700]):
            self.assertEqual(picked("x is /^700/", source), [3])
        self.assertEqual(picked("x is 'b'", numpy.frombuffer(b"a\nb\n", numpy.uint8)), [2])
        letters = educe.Data(numpy.array([b"a", b"b"]), unit="byte")
        self.assertEqual(picked("x is 'b'", letters), [2])
        self.assertRaises(ValueError, educe.Data, numpy.array([["a"], ["b"]]))


class Fields(unittest.TestCase):
    def test_options(self):
        log = b"1 al x\n2 al y\n9 al x\n10 al x\n"
        fields = [r"^(?<t>\d+)", r" (?<user>\w+) (?<host>\w)"]
        data = educe.Data(log, fields=fields, group_by=["user", "host"], time="t")
        self.assertEqual(data.columns, ["t", "user", "host"])
        self.assertEqual(picked("some /al/ within 2s before x", data), [4])

    def test_all_fields_are_listed(self):
        data = educe.Data(b'{"a":{"b":1}}\n' * 9999 + b'{"c":[1]}')
        self.assertEqual(data.columns, ["a.b", "c"])


class Tables(unittest.TestCase):
    COLUMNS = {"note": ["two\nlines", None, "b"], "p": [0.1 + 0.2, None, 1.234567890123e-10]}

    def check(self, table):
        self.assertEqual(len(educe.Data(table)), 3)
        self.assertEqual(picked("x.note is 'b' and x.p = 1.234567890123e-10", table), [3])
        self.assertEqual(picked("x.p > 0.3", table), [1])

    @unittest.skipUnless(importlib.util.find_spec("pandas"), "pandas is not installed")
    def test_pandas(self):
        pandas = importlib.import_module("pandas")
        table = pandas.DataFrame(self.COLUMNS, index=[7, 7, 5])
        table["when"] = pandas.to_datetime(["2024-01-01 10:00", None, "2024-01-01 12:00"])
        self.check(table)
        self.assertEqual(table["p"].dtype, float)
        self.assertEqual(picked("distance to /two/ before x = 2h", table), [3])
        self.assertEqual(picked("x is ''", table["note"]), [2])

    @unittest.skipUnless(importlib.util.find_spec("polars"), "Polars is not installed")
    def test_polars(self):
        table = importlib.import_module("polars").DataFrame(self.COLUMNS)
        self.check(table)
        self.assertEqual(picked("x is ''", table["note"]), [2])


if __name__ == "__main__":
    unittest.main()
