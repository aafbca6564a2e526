/* Spelling suggestions, by edit distance with transpositions and without regard to case. */
#include "base/job.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_WORD = 63
};

static bool same(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size) {
    uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= a_size; i++)
        for (size_t j = 0; j <= b_size; j++) {
            if (!i || !j) {
                cost[i][j] = (uint8_t)(i + j);
                continue;
            }
            int best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + !same(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)best;
        }
    return cost[a_size][b_size];
}

int educe_suggest(const char *word, const char *const *candidates, size_t count) {
    size_t size = strlen(word);
    size_t best_distance = size / 3 + 2;
    int best = -1;
    for (size_t i = 0; i < count && size <= LONGEST_WORD; i++) {
        size_t other = strlen(candidates[i]);
        if (other > LONGEST_WORD)
            continue;
        size_t distance = edit_distance(word, size, candidates[i], other);
        if (distance < best_distance && distance < MAX(size, other)) {
            best_distance = distance;
            best = (int)i;
        }
    }
    return best;
}
