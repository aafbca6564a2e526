import doctest
import unittest
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs" / "python.md"


class Manual(unittest.TestCase):
    def test_the_examples_print_what_they_show(self):
        failed, attempted = doctest.testfile(str(PAGE), module_relative=False)
        self.assertEqual(failed, 0)
        self.assertGreater(attempted, 10)


if __name__ == "__main__":
    unittest.main()
