"""Generated files for the learning benchmark. Each is the same on every run."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

NAMES = "ada ben cleo dev eli fay gus hana ivo jun kai lena".split()
NOUNS = """house river letter garden window market morning story engine teacher bridge winter
question doctor village picture journey kitchen forest number island machine summer paper""".split()
VERBS = """opened carried watched followed painted needed found made took saw built knows keeps
finds walking reading running holding""".split()
ADJECTIVES = "old quiet bright small heavy green early strange good long".split()
ADVERBS = "slowly quickly gently often never always really".split()


@dataclass(frozen=True)
class World:
    file: str
    make: Callable[[random.Random], str]
    options: tuple[str, ...] = ()


def clock(rng: random.Random) -> Iterator[str]:
    now = datetime(2024, 3, 1)
    while True:
        now += timedelta(milliseconds=rng.randrange(4000))
        yield now.isoformat(timespec="milliseconds")


def service_log(rng: random.Random, lines: int = 8000) -> str:
    def request() -> str:
        method = rng.choices(["GET", "POST", "PUT", "DELETE"], [6, 3, 1, 0.5])[0]
        status = rng.choices([200, 201, 302, 404, 500, 503], [30, 4, 3, 4, 1.5, 1.5])[0]
        took = int(rng.lognormvariate(4.8, 1))
        return f"{method} /api/{rng.choice(NOUNS[:6])} status={status} took {took} ms"

    messages: list[tuple[float, Callable[[], str]]] = [
        (40, request),
        (10, lambda: f"cache {rng.choice(['hit', 'hit', 'miss'])} key={rng.getrandbits(32):x}"),
        (8, lambda: f"user {rng.choice(NAMES)} logged {rng.choice(['in', 'out'])}"),
        (7, lambda: f"retry {rng.randint(1, 5)} for job {rng.randrange(9999)}"),
        (6, lambda: "heartbeat ok"),
        (4, lambda: f"timeout while waiting for {rng.choice(['upstream', 'lock', 'disk'])}"),
        (3, lambda: f"queue depth {rng.randrange(300)}"),
        (
            2.5,
            lambda: f"connection {rng.choice(['opened', 'closed'])} by 10.0.0.{rng.randrange(255)}",
        ),
        (1.5, lambda: "checkpoint written"),
        (1.2, lambda: f"backup {rng.choice(['started', 'finished'])}"),
        (0.5, lambda: f"deploy of version 2.{rng.randrange(40)}"),
        (0.8, lambda: "rollback requested"),
        (0.6, lambda: "restart after crash"),
    ]
    weights = [weight for weight, _ in messages]
    out = []
    for _, time in zip(range(lines), clock(rng)):
        level = rng.choices(["INFO", "DEBUG", "WARN", "ERROR"], [12, 4, 2.5, 2])[0]
        part = rng.choice(["web", "db", "auth", "mail", "billing"])
        out.append(f"{time} {level} [{part}] {rng.choices(messages, weights)[0][1]()}\n")
    return "".join(out)


def interleave(rng: random.Random, records: list[list[str]], open_at_once: int) -> Iterator[str]:
    waiting = records[::-1]
    running: list[list[str]] = []
    while waiting or running:
        while waiting and len(running) < open_at_once:
            running.append(waiting.pop()[::-1])
        record = rng.choice(running)
        yield record.pop()
        running = [record for record in running if record]


def session_log(rng: random.Random) -> str:
    actions: dict[str, float] = {
        "read file": 10,
        "write file": 5,
        "list folder": 5,
        "delete file": 2,
    }
    actions |= {"password rejected": 2, "sudo granted": 1, "sudo dropped": 1, "lock taken": 1.5}
    actions |= {"lock released": 1.5, "upload": 1.5, "login accepted": 1}
    sessions = [
        [
            f"session={1000 + number} {action} ({rng.choice(NOUNS)})\n"
            for action in rng.choices(list(actions), list(actions.values()), k=rng.randint(5, 45))
        ]
        for number in range(400)
    ]
    return "".join(f"{time} {line}" for time, line in zip(clock(rng), interleave(rng, sessions, 8)))


def orders(rng: random.Random) -> str:
    steps: dict[str, float] = {
        "Create order": 2,
        "Check credit": 2,
        "Approve": 2,
        "Send invoice": 2,
        "Pay": 3,
    }
    steps |= {"Remind": 2.5, "Ship": 2, "Cancel": 0.6, "Change price": 1.2, "Refund": 0.7}
    cases = [
        [
            f"C{number},{step},{rng.choice(NAMES)},{rng.choice(['web', 'phone', 'shop'])},"
            f"{rng.lognormvariate(5.5, 1.1):.2f}\n"
            for step in rng.choices(list(steps), list(steps.values()), k=rng.randint(3, 14))
        ]
        for number in range(1200)
    ]
    return "case,activity,clerk,channel,amount\n" + "".join(interleave(rng, cases, 20))


def sensors(rng: random.Random) -> str:
    rows, temperature, mode = [], 60.0, "run"
    for second in range(8000):
        temperature += 0.15 * (60 - temperature) + rng.gauss(0, 7)
        mode = rng.choice(["run", "idle", "purge"]) if rng.random() < 0.15 else mode
        valve = rng.choices(["", "open", "close"], [40, 1, 1])[0]
        rows.append(
            f"{second}\t{temperature:.1f}\t{rng.gauss(3, 0.8):.2f}\t{rng.randrange(100)}\t"
            f"{mode}\t{valve}\t{int(rng.random() < 0.04)}\n"
        )
    return "second\ttemperature\tpressure\tload\tmode\tvalve\talarm\n" + "".join(rows)


def settings(rng: random.Random) -> str:
    def words(most: int) -> str:
        return " ".join(rng.choices(NOUNS + ADJECTIVES, k=rng.randint(1, most)))

    values: list[Callable[[], str]] = [
        lambda: f'"{words(3)}"',
        lambda: str(rng.randrange(10 ** rng.randint(1, 7))),
        lambda: f"{rng.choice(VERBS)}({words(2)})",
        lambda: f"<{words(2)}>",
        lambda: f"{rng.choice(NAMES)}@{rng.choice(NOUNS)}.org",
        lambda: rng.choice(NOUNS).capitalize(),
    ]
    lines = []
    for _ in range(1200):
        items = ", ".join(rng.choice(values)() for _ in range(rng.randint(1, 5)))
        comment = f"  # {words(4)}" if rng.random() < 0.3 else ""
        lines.append(f"{rng.choice(NOUNS)}_{rng.choice(ADJECTIVES)} = {items}{comment}\n")
    return "".join(lines)


def prose(rng: random.Random) -> str:
    def thing() -> list[str]:
        if rng.random() < 0.25:
            title = rng.choice(["", "", "Mr", "Dr"]).split()
            return [*title, rng.choice(NAMES).capitalize()]
        count = [str(rng.randrange(2, 90))] if rng.random() < 0.1 else []
        adjectives = rng.sample(ADJECTIVES, rng.choice([0, 0, 1, 2]))
        return [rng.choice(["the", "the", "a", "her"]), *count, *adjectives, rng.choice(NOUNS)]

    def clause() -> list[str]:
        manner = rng.choices(["", "not", rng.choice(ADVERBS)], [5, 1.5, 2])[0].split()
        place = [rng.choice(["in", "of", "with"]), *thing()] if rng.random() < 0.4 else []
        return [*thing(), *manner, rng.choice(VERBS), *thing(), *place]

    words: list[str] = []
    for _ in range(1500):
        opening = clause()
        endings: list[list[str]] = [
            [],
            [",", "and", *clause()],
            ["(", *clause(), ")"],
            ["but", *clause()],
        ]
        sentence = opening + rng.choices(endings, [4, 2, 1, 1])[0]
        words += [sentence[0].capitalize(), *sentence[1:], rng.choice("....?!")]
    return " ".join(words) + "\n"


def genome(rng: random.Random) -> str:
    def stretch() -> str:
        kind = rng.random()
        if kind < 0.25:
            return rng.choice(["TATAAT", "GAATTC", "AGGAGG"])
        if kind < 0.32:
            return rng.choice("ACGT") * rng.randint(4, 10)
        weights = [1, 4, 4, 1] if kind < 0.42 else [3, 2, 2, 3]
        return "".join(rng.choices("ACGT", weights, k=rng.randint(20, 90)))

    return "".join(f">s{n}\n{''.join(stretch() for _ in range(100))}\n" for n in range(16))


def letters(rng: random.Random) -> str:
    return "".join(rng.choices("abcde", [5, 4, 3, 1, 0.5], k=30000))


WORLDS = {
    "log": World("service.log", service_log),
    "sessions": World("sessions.log", session_log, ("--group-by", r"/session=(\d+)/")),
    "orders": World("orders.csv", orders, ("--group-by", "case")),
    "sensors": World("sensors.tsv", sensors),
    "settings": World("settings.txt", settings, ("--unit", "char")),
    "prose": World("prose.txt", prose, ("--unit", "word")),
    "genome": World("genome.fa", genome),
    "letters": World("letters.txt", letters, ("--unit", "byte")),
}
