"""The rules that the learning benchmark hides in labels, by the file that they are about."""

# The search was tuned on these.
BASIC = {
    "log": [
        "x is /ERROR/ and x is /\\[db\\]/",
        "x is /ERROR/ and no /rollback/ before x since /deploy/",
        "some /restart/ within 20 before x",
        "x is /timeout/ or x is /status=5/",
        "x is /took ([5-9]\\d\\d|\\d{4})/",
        "at least 3 /retry/ within 10 before x",
        "x is /WARN/ and x - 1 is /ERROR/",
        "x is /ERROR/ and x >= y",
    ],
    "sessions": [
        "x is /delete/ and never /login/ before x",
        "no /sudo dropped/ before x since /sudo granted/",
        "at least 3 /rejected/ before x",
        "x is /lock taken/ and never /lock released/ after x",
    ],
    "orders": [
        "x.activity is 'Ship' and never (it.activity is 'Pay') before x",
        "x.activity is 'Pay' and x.amount > 500",
        "x.activity is 'Remind' and (x + 1).activity is 'Pay'",
        "x = first and ever (it.activity is 'Refund' and ever (it.activity is 'Ship') after it)"
        " at or after x",
    ],
    "sensors": [
        "x.temperature > 75 and x.mode is 'run'",
        "no (it.valve is 'close') at or before x since (it.valve is 'open')",
        "some (it.temperature > 85) within 5 before x",
        "x.pressure < 2 or x.load >= 90",
    ],
    "settings": [
        "count of '\"' before x mod 2 = 1",
        "no '\\n' at or before x since '#'",
        "x is [0-9] and run of [0-9] around x >= 5",
        "exactly 2 ',' before x since '\\n'",
    ],
    "prose": [
        "x - 1 is 'Mr' or x - 1 is 'Dr'",
        "no ')' before x since '('",
        "x is /ed$/ and x - 1 is 'not'",
        "x is /^[A-Z]/ and not x - 1 is [.?!]",
    ],
    "genome": [
        'some starts "TATAAT" within 30 before x',
        "at least 16 [CG] within 10 around x",
        'x starts "CG"',
        "(x - first) mod 3 = 0 and x is 'G'",
    ],
    "letters": [
        "x is 'a' and no not 'a' before x since 'b'",
        "x - 7 is 'c' and x + 2 is 'a'",
        "count of 'e' before x mod 3 = 0",
        "no 'd' after x until 'e'",
    ],
}

# These were in view too. They are also run with flipped and clustered labels, and timed.
FURTHER = {
    "log": [
        "x is /POST/ and x is /status=404/",
        "x is /timeout/ and no /backup finished/ before x since /backup started/",
        "some /rollback/ within 15 after x",
        "x is /ERROR/ and not x is /\\[mail\\]/",
        "no /heartbeat/ within 30 before x",
        "x is /WARN/ and x < y",
    ],
    "sessions": [
        "x is /write/ and no /lock released/ before x since /lock taken/",
        "x is /upload/ and ever /sudo granted/ before x",
        "x - 1 is /rejected/ and x is /read/",
        "x = first and at least 3 /delete/ at or after x",
    ],
    "orders": [
        "x.activity is 'Pay' and ever (it.activity is 'Cancel') before x",
        "x.channel is 'phone' and x.amount < 100",
        "x = last and not x.activity is 'Ship'",
        "at least 2 (it.activity is 'Remind') at or before x",
    ],
    "sensors": [
        "x.load > 70 and x.pressure > 3.5",
        "x.mode is 'purge' and some (it.alarm is '1') within 10 before x",
        "run of (it.mode is 'idle') around x >= 15",
        "x.temperature < 40 or x.temperature > 80",
    ],
    "settings": [
        "no '>' before x since '<'",
        "no '\\n' after x until '='",
        "x is [a-z] and x - 1 is ' '",
        "only [a-z] at or before x since '@' and x is [a-z]",
    ],
    "prose": [
        "x is /ly$/",
        "no [.?!] before x since 'but'",
        "x - 1 is 'the' and x + 1 is 'of'",
        "no [.!] at or after x until '?'",
    ],
    "genome": [
        'some starts "GAATTC" within 5 at or before x',
        "run of 'A' around x >= 5",
        'x is [AG] and x + 3 starts "ATG"',
        "run without 'T' around x >= 20",
    ],
    "letters": [
        "x is 'b' and x - 1 is 'b' and x - 2 is 'c'",
        "distance to 'e' before x mod 2 = 0",
        "at least 5 'a' before x since 'd'",
        "x is 'c' and some 'e' within 6 after x",
    ],
}
