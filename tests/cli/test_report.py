"""--report, as headless Chromium shows it."""

import json
import os
import re
import shutil
import subprocess
import unittest
from html import unescape

from harness import CommandTest

HOSTILE = "</pre></svg><script>alert(1)</script><img src=x>&amp;"

# Opens the reports in frames, and tells what the browser made of each.
VIEWER = """<body><pre id="seen"></pre><script>
const boxes = (page, selector) => [...page.querySelectorAll(selector)].map(shape => {
    const box = shape.getBoundingClientRect();
    const track = page.querySelector(".track rect")?.getBoundingClientRect() ?? box;
    return [box.left, box.right].map(x => (x - track.left) / track.width);
});
onload = () => seen.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(
    ({contentDocument: page}) => ({
        text: page.body.textContent,
        foreign: page.querySelectorAll("script, img, link, [href], [src]").length,
        headings: [...page.querySelectorAll("h1, h2")].map(heading => heading.textContent),
        shapes: Object.fromEntries(SELECTORS.map(each => [each, boxes(page, each)])),
    })));
</script>"""
SELECTORS = [".matches rect", ".yes rect", ".no rect", ".overruled rect", ".range rect"]
SELECTORS += [".automaton circle", "svg.railroad", ".quality circle", ".parse span"]


class Report(CommandTest):
    def view(self, *names):
        frames = "".join(f'<iframe width="1100" src="{name}"></iframe>' for name in names)
        self.write("viewer.html", VIEWER.replace("SELECTORS", json.dumps(SELECTORS)) + frames)
        options = "--headless --disable-gpu --no-first-run --disable-background-networking"
        options += " --disable-component-update --disable-sync --disable-quic"
        options += " --allow-file-access-from-files" + " --no-sandbox" * (os.geteuid() == 0)
        shown = subprocess.run(
            [shutil.which("chromium") or "chromium", *options.split(), "--dump-dom"]
            + [
                f"--user-data-dir={self.folder / 'profile'}",
                (self.folder / "viewer.html").as_uri(),
            ],
            capture_output=True,
            text=True,
            timeout=120,
        )
        if "No usable sandbox" in shown.stderr:
            self.skipTest("Chromium has no sandbox on this machine")
        pages = json.loads(unescape(re.search('<pre id="seen">(.*?)</pre>', shown.stdout, re.S)[1]))
        for page in pages:
            self.assertEqual(page["foreign"], 0)
        return pages

    def assert_spans(self, boxes, start, end):
        self.assertAlmostEqual(boxes[0][0], start, delta=0.015)
        self.assertAlmostEqual(boxes[-1][1], end, delta=0.015)

    def test_fit(self):
        log = self.write("<b>.log", f"ok {HOSTILE}\x1b\nerror\n" * 500)
        self.write("labels", "101\t1\n400\t0\n600\t1\n900\t1\n")
        rule = f"rule(x; y) = x is /error/ and x >= y and x is not '{HOSTILE}'"
        self.educe(
            "rule", "fit", "-e", rule, log, "labels", "--ties", "middle", "--report", "a.html"
        )
        self.write("pairs", "1\t2\t1\n901\t902\t0\n3\t5\t1\n")
        pairs = "rule(x, z; y) = z = x + 1 and x < y"
        self.educe("rule", "fit", "-e", pairs, log, "pairs", "--report", "b.html")
        far_back = "rule(x; y) = x - 40 is 'error' and x > y"
        self.educe("rule", "fit", "-e", far_back, log, "labels", "--report", "c.html")
        page, of_pairs, with_window = self.view("a.html", "b.html", "c.html")

        self.assertEqual(page["headings"][0], "A rule fitted to <b>.log")
        self.assertIn(f"x is not '{HOSTILE}'", page["text"])
        self.assertIn(f"ok {HOSTILE}\\x1b", page["text"])
        self.assert_spans(page["shapes"][".matches rect"], 0.5, 1)
        self.assert_spans(page["shapes"][".yes rect"], 0.1, 0.9)
        self.assert_spans(page["shapes"][".no rect"], 0.4, 0.4)
        self.assert_spans(page["shapes"][".overruled rect"], 0.1, 0.1)
        self.assert_spans(page["shapes"][".range rect"][:1], 0.4, 0.6)
        self.assertGreater(len(page["shapes"][".automaton circle"]), 3)
        self.assert_spans(of_pairs["shapes"][".overruled rect"], 0, 0.005)
        self.assertIn("W1: it - 40 is 'error'", with_window["text"])

    def test_learned_rules_and_grammar(self):
        rows = "".join(
            f"{i % 3},{['a', HOSTILE][i % 2]},{['<i>', 'b'][i % 2]}\n" for i in range(40)
        )
        table = self.write("a.csv", "case,text,class\n" + rows)
        options = "--group-by", "case", "--label-column", "class", "--report", "a.html"
        self.educe("rule", "learn", table, *options)
        samples = self.write("samples", "<b>\n")
        oracle = "--oracle", "grep -qxE '(<b>)+'", "--learner", "primal", "--formalism", "regular"
        self.educe("grammar", "learn", "--lines", samples, *oracle, "--report", "b.html")
        rules, grammar = self.view("a.html", "b.html")

        self.assertLessEqual({"<i>", "b"}, set(rules["headings"]))
        self.assertEqual(len(rules["shapes"][".matches rect"]), 40)
        self.assertEqual(rules["shapes"][".overruled rect"], [])
        self.assertIn("<b>", grammar["text"])
        for selector in "svg.railroad", ".quality circle", ".parse span":
            self.assertTrue(grammar["shapes"][selector], selector)

    def test_a_report_replaces_no_other_file(self):
        log, page = self.write("a.log", "a\n"), self.write("page.html", "a\n")
        fit = "rule", "fit", "-e", "rule(x) = true", page, self.write("labels", "1\t1\n")
        self.assertIn("no .html file", self.educe_error(*fit, "--report", log))
        self.assertIn("is an input", self.educe_error(*fit, "--report", page))
        self.assertIn("same file", self.educe_error(*fit, "--report", "x", "-o", "x"))


if __name__ == "__main__":
    unittest.main()
