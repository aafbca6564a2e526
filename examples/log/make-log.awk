# Prints a day of a made-up service's log as JSON Lines, the same on every machine. People mistype
# their passwords, a stale script fails all day, and now and then someone guesses until it works.
function below(n) {
    seed = seed * 16807 % 2147483647
    return seed % n
}

function say(event, user, ip) {
    printf "{\"time\":\"2025-03-03T%02d:%02d:%02dZ\",\"event\":\"%s\",\"user\":\"%s\",\"ip\":\"%s\"}\n",
        now / 3600, now / 60 % 60, now % 60, event, user, ip
}

# Someone starts to log in, and will fail so many times first, `pause` seconds apart.
function arrive(failures, pause) {
    visitors++
    user[visitors] = names[1 + below(12)]
    ip[visitors] = "10.0." below(4) "." (2 + below(30))
    left[visitors] = failures
    pace[visitors] = pause
    due[visitors] = now
}

BEGIN {
    seed = oldest = 1
    split("ada ben chi dev eva fay gus hal ida jon kim lea", names)
    for (now = 0; now < 86400; now++) {
        if (below(40) == 0)
            arrive(below(3) ? 0 : 1 + below(3), 6)
        if (below(900) == 0)
            arrive(5 + below(6), 120)
        if (below(1200) == 0)
            arrive(5 + below(12), 5)
        if (below(12) == 0)
            say("failure", "backup", "10.0.9.1")
        while (oldest <= visitors && left[oldest] < 0)
            oldest++
        for (v = oldest; v <= visitors; v++)
            if (left[v] >= 0 && due[v] == now) {
                say(left[v]-- ? "failure" : "login", user[v], ip[v])
                due[v] += pace[v] + below(pace[v])
            }
    }
}
