import json
import re
import unittest

import educe

LISTS = educe.Grammar('list = "[" (item ("," item)*)? "]"\nitem = list | [0-9]+')


def is_json(text):
    try:
        return isinstance(json.loads(text), list) and not re.search(r"[^][0-9,]", text)
    except ValueError:
        return False


class Testing(unittest.TestCase):
    def test_generating(self):
        self.assertFalse(any(LISTS.check_all(LISTS.generate(50, near_misses=True))))
        self.assertEqual(set(map(bool, LISTS.check_all(LISTS.generate(50, fuzz=True)))), {0, 1})
        made = LISTS.generate(20, like=["[10,[20,30]]", "[[40],[]]"])
        self.assertTrue(all(LISTS.check_all(made)))
        self.assertEqual(set(re.findall(r"\d+", "".join(made))), {"10", "20", "30", "40"})
        self.assertRaises(educe.InputError, LISTS.generate, 5, fuzz=True, cover=True)
        self.assertRaises(TypeError, LISTS.generate, 5, like="[1]")

    def test_disagreements(self):
        found = LISTS.check_oracle(is_json)
        self.assertTrue(found)
        self.assertRegex(found.only_grammar[0], r"^\[0\d\]$")
        self.assertEqual(found.only_oracle, [])
        self.assertFalse(LISTS.check_oracle(LISTS.__contains__, count=100))

    def test_an_oracle_that_raises(self):
        self.assertRaises(ZeroDivisionError, LISTS.check_oracle, lambda text: 1 / 0)

    def test_mutants_take_parts_of_other_inputs(self):
        mutator = LISTS.mutator(seed=1)
        mutator.add("[777777]")
        mutants = [mutator.mutate("[1,[2]]", 40) for _ in range(500)]
        self.assertTrue(any(b"777777" in each and each in LISTS for each in mutants))
        self.assertLessEqual(max(map(len, mutants)), 40)
        self.assertGreater(len({mutator.mutate(b"\xff[") for _ in range(50)}), 25)

    def test_tidying(self):
        tidy = educe.Grammar('S = "" | "a" S\nU = "b"').tidy()
        self.assertIn('S = "a"*', str(tidy))
        self.assertNotIn('"b"', str(tidy))


if __name__ == "__main__":
    unittest.main()
