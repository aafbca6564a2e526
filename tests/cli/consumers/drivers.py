"""Gives inputs to the tools that take exports, and returns their verdicts."""

import base64
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

try:
    import lark
except ImportError:
    lark = None

HERE = Path(__file__).parent
ANTLR_RUNTIME = Path("/usr/share/java/antlr4-runtime.jar")
HAS_ANTLR = bool(shutil.which("antlr4") and shutil.which("javac"))
LLGUIDANCE_PYTHON = os.environ.get("EDUCE_LLGUIDANCE_PYTHON")
LIBLLAMA = os.environ.get("EDUCE_LIBLLAMA")


def run(*words, given="", folder=None, timeout=None):
    done = subprocess.run(
        words, cwd=folder, input=given, capture_output=True, text=True, timeout=timeout
    )
    if done.returncode:
        raise AssertionError(f"{words[0]} failed: {done.stdout}{done.stderr}")
    return done.stdout


def lark_verdicts(parser, inputs):
    def accepts(text):
        try:
            parser.parse(text)
        except lark.UnexpectedInput:
            return False
        return True

    return [accepts(text) for text in inputs]


def llguidance_verdicts(gbnf, inputs):
    task = json.dumps({"gbnf": gbnf, "inputs": list(inputs)})
    return json.loads(run(LLGUIDANCE_PYTHON, HERE / "llguidance_verdicts.py", given=task))


def llama_verdicts(gbnf, inputs):
    """Also returns the most stacks that llama.cpp had at once."""
    task = json.dumps({"gbnf": gbnf, "inputs": list(inputs)})
    result = json.loads(run(sys.executable, HERE / "llama_verdicts.py", LIBLLAMA, given=task))
    return result["verdicts"], result["stacks"]


def antlr_build(folder):
    """Compiles the grammars in the folder, without a warning."""
    grammars = [path.name for path in folder.glob("*.g4")]
    run("antlr4", "-Werror", "-no-listener", *grammars, folder=folder)
    sources = [*folder.glob("*.java"), HERE / "AntlrVerdicts.java"]
    run("javac", "-cp", ANTLR_RUNTIME, "-d", ".", *sources, folder=folder)


def antlr_verdicts(folder, cases, timeout=None):
    """Each case is a grammar's name and an input. Also returns the seconds spent in parsing."""
    lines = "".join(f"{name} {base64.b64encode(text.encode()).decode()}\n" for name, text in cases)
    java = "java", "-cp", f"{ANTLR_RUNTIME}:.", "AntlrVerdicts"
    *answers, seconds = run(*java, given=lines, folder=folder, timeout=timeout).split()
    return [answer == "1" for answer in answers], float(seconds)
