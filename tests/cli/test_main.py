import unittest

from harness import CommandTest


class Main(CommandTest):
    def test_version(self):
        self.assertRegex(self.educe("--version"), r"^educe \d+\.\d+\.\d+\n$")

    def test_unknown_command(self):
        self.assertIn("unknown command 'frobnicate'", self.educe_error("frobnicate"))


if __name__ == "__main__":
    unittest.main()
