# Prints a made-up service log, the same on every machine. Errors during maintenance are expected.
function below(n) {
    seed = seed * 16807 % 2147483647
    return seed % n
}

BEGIN {
    seed = 1
    split("orders users search cart", pages)
    for (line = 1; line <= 80000; line++) {
        page = pages[1 + below(4)]
        if (below(maintenance ? 60 : 150) == 0)
            text = (maintenance = !maintenance) ? "INFO maintenance begins" : "INFO maintenance ends"
        else if (below(maintenance ? 8 : 20) == 0)
            text = "ERROR GET /" page " failed"
        else
            text = "INFO GET /" page " ok"
        printf "%02d:%02d:%02d %s\n", line / 3600, line / 60 % 60, line % 60, text
    }
}
