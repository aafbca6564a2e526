"""Asking an oracle

Distinct short queries go to a trivial oracle: `true` as a command, and a Python loop as a server.
The peer is the leanest Python loop, with no time-out and no capture of output: `subprocess.run` for
each query, or a write and a read on the server's pipes. With one thread educe runs one oracle at a
time, and the start of `true` itself is then nearly all of the time on both sides. The limit is a
C loop that only starts `true` and waits, with no query, time-out or capture.
"""

from __future__ import annotations

import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from json import dumps
from tempfile import NamedTemporaryFile

from harness import Bench, Command, duration

SERVER = [sys.executable, "-c", "import sys\nfor q in sys.stdin: print(len(q) % 2, flush=True)"]


def ask_on_standard_input(count: int) -> int:
    return sum(not subprocess.run(["true"], input=b"%d" % i).returncode for i in range(count))


def ask_on_files(count: int) -> int:
    accepted = 0
    for query in range(count):
        with NamedTemporaryFile(buffering=0) as file:
            file.write(b"%d" % query)
            accepted += not subprocess.run(["true", file.name]).returncode
    return accepted


def ask_server(count: int) -> int:
    accepted = 0
    with subprocess.Popen(
        SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as server:
        assert server.stdin and server.stdout
        for query in range(count):
            server.stdin.write(dumps(str(query)) + "\n")
            accepted += int(server.stdout.readline())
    return accepted


def compare(
    bench: Bench, name: str, oracle: list[str], count: int, peer: Callable[[int], int]
) -> float:
    """Returns the peer's time."""
    seconds, accepted = bench.best_of(partial(peer, count))
    for threads, suffix, target in [(0, "by default", 2), (1, "on one thread", None)]:
        ours = bench.time([bench.driver("ask_oracle"), *oracle, str(count), str(threads)])
        bench.agree(name, int(ours.output), accepted)
        bench.speedup(f"{count:,} {name}, {suffix}", ours, "Python", seconds, at_least=target)
    return seconds


def run(bench: Bench) -> None:
    runs = bench.size(2000, 20)
    python = compare(
        bench, "runs on standard input", ["command", "true"], runs, ask_on_standard_input
    )
    bare = bench.time([bench.driver("bare_starts"), shutil.which("true") or "true", runs]).seconds
    detail = f"C loop {duration(bare)}, Python {duration(python)}"
    bench.figure("the limit on one thread", python / bare, "x", detail=detail)
    compare(bench, "runs on a file", ["command", "true {}"], runs, ask_on_files)
    compare(bench, "queries to a server", ["server", shlex.join(SERVER)], 50 * runs, ask_server)

    count = bench.size(100_000, 100)
    command: Command = [bench.driver("ask_oracle"), "server", shlex.join(SERVER), count, 0, 40_000]
    name = f"{count:,} queries of 40 KB to a server"
    bench.figure(name, bench.time(command, runs=1).seconds, "s")
    bench.figure(f"{name}: memory", bench.peak_megabytes(command), "MB", at_most=50)
