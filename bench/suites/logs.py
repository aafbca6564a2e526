"""Fields, time windows and gzip.

Whole commands on one thread, over a million generated log lines in the page cache: as JSON Lines
(about 160 MB), the same as CSV, and the JSON gzipped. DuckDB is given the columns' types and one
thread, and its counts are compared with educe's. The gzip rows compare a field filter with
`igzip -t`, which only unpacks.
"""

import json
import random
import subprocess
from datetime import datetime, timedelta
from pathlib import Path

from harness import Bench

TYPES = {
    "ts": "TIMESTAMP",
    "level": "VARCHAR",
    "user": "VARCHAR",
    "ip": "VARCHAR",
    "event": "VARCHAR",
    "latency": "INTEGER",
    "msg": "VARCHAR",
}
EVENTS = {"request": 70, "login_failed": 12, "login": 8, "logout": 8, "deploy": 2}
MESSAGES = ["request served", "cache miss on read", "session opened", "error budget is fine"]

# Each job is a rule and the same count in SQL. The times never tie.
JOBS = {
    "a field filter": ("x.level is 'error'", "SELECT count(*) FROM log WHERE level = 'error'"),
    "a numeric field filter": ("x.latency > 900", "SELECT count(*) FROM log WHERE latency > 900"),
    "a count in a time window by key": (
        "x.event is 'login_failed' and "
        "at least 4 (it.event is 'login_failed') with same ip within 60s before x",
        "SELECT count(*) FROM (SELECT count(*) OVER (PARTITION BY ip ORDER BY ts "
        "RANGE INTERVAL 60 SECONDS PRECEDING) AS n FROM log WHERE event = 'login_failed') "
        "WHERE n >= 5",
    ),
    '"since" by key': (
        "x.event is 'request' and "
        "no (it.event is 'logout') with same user before x since (it.event is 'login')",
        "SELECT count(*) FROM (SELECT event, "
        "max(ts) FILTER (event = 'login') OVER seen AS opened, "
        "max(ts) FILTER (event = 'logout') OVER seen AS closed FROM log "
        'WINDOW seen AS (PARTITION BY "user" ORDER BY ts ROWS UNBOUNDED PRECEDING)) '
        "WHERE event = 'request' AND opened IS NOT NULL AND (closed IS NULL OR closed < opened)",
    ),
}


def write_logs(bench: Bench) -> tuple[Path, Path]:
    draw = random.Random(1)
    count = bench.size(1_000_000, 20_000)
    users = [f"user{draw.randrange(10**6)}" for _ in range(5000)]
    addresses = [f"10.{draw.randrange(256)}.{draw.randrange(256)}.{n % 256}" for n in range(500)]
    events = draw.choices(list(EVENTS), list(EVENTS.values()), k=count)
    levels = draw.choices(["info", "warning", "error"], [20, 3, 1], k=count)
    now, rows = datetime(2024, 1, 31), []
    for level, event in zip(levels, events):
        now += timedelta(milliseconds=draw.randrange(1, 20))
        stamp = now.isoformat(timespec="milliseconds") + "Z"
        who = draw.choice(users), draw.choice(addresses)
        rows.append((stamp, level, *who, event, draw.randrange(1000), draw.choice(MESSAGES)))
    lines = "".join(json.dumps(dict(zip(TYPES, row))) + "\n" for row in rows)
    table = "".join(",".join(map(str, row)) + "\n" for row in [tuple(TYPES), *rows])
    return bench.write("log.jsonl", lines), bench.write("log.csv", table)


def educe(bench: Bench, formula: str, data: Path, threads: int = 1) -> list[str | Path]:
    rule = f"rule(x) = {formula}"
    return [bench.educe, "rule", "match", f"--threads={threads}", "--count", "-e", rule, data]


def time_scanner(bench: Bench, lines: Path) -> None:
    for name in "a field filter", "a numeric field filter":
        speed = lines.stat().st_size / bench.time(educe(bench, JOBS[name][0], lines)).seconds / 1e9
        bench.figure(f"{name} on JSON Lines", speed, "GB/s", at_least=2)


def time_gzip(bench: Bench, lines: Path) -> None:
    bench.need("gzip", "igzip")
    subprocess.run(["gzip", "--keep", lines], check=True)
    packed = lines.with_name(lines.name + ".gz")
    unpacking = bench.time(["igzip", "-t", packed]).seconds
    for threads, name in (1, "one thread"), (2, "two threads"):
        ours = bench.time(educe(bench, JOBS["a field filter"][0], packed, threads)).seconds
        bench.figure(f"gzip on {name}, against igzip -t", ours / unpacking, "x", at_most=1.4)


def time_duckdb(bench: Bench, name: str, data: Path, reader: str) -> None:
    bench.need("duckdb")
    for job, (formula, query) in JOBS.items():
        script = f"SET threads = 1; CREATE VIEW log AS FROM {reader}; {query}"
        ours = bench.time(educe(bench, formula, data))
        theirs = bench.time(["duckdb", "-csv", "-noheader", "-c", script], runs=3)
        bench.agree(job, ours.output.split(), theirs.output.split())
        bench.speedup(f"{job}, {name}", ours, "DuckDB", theirs, at_least=5)


def run(bench: Bench) -> None:
    lines, table = write_logs(bench)
    time_scanner(bench, lines)
    time_gzip(bench, lines)
    json_reader = f"read_json('{lines.name}', format = 'newline_delimited', columns = {TYPES})"
    csv_reader = f"read_csv('{table.name}', header = true, auto_detect = false, columns = {TYPES})"
    time_duckdb(bench, "JSON Lines", lines, json_reader)
    time_duckdb(bench, "CSV", table, csv_reader)
