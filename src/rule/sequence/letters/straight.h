/* Runs a straight regex, one without choices such as `pid=(\d+)` or `^\S+ (\w+)`, without calling
 * PCRE2, whose fixed cost outweighs so little work.
 *
 * PCRE2 first tries the leftmost start, with every repetition taking all it can. So if that attempt
 * succeeds it is PCRE2's answer. If it fails, or meets a character outside ASCII, PCRE2 is asked.
 */
#ifndef SEQUENCE_LETTERS_STRAIGHT_H
#define SEQUENCE_LETTERS_STRAIGHT_H

#include "rule/sequence/letters/regex.h"

enum {
    SEQ_STRAIGHT_STEPS = 32
};

typedef struct {
    uint8_t fewest;
    uint32_t most;
    bool takes[256]; /* only ASCII */
} seq_step;

typedef struct {
    bool usable, anchored;
    char prefix[SEQ_STRAIGHT_STEPS]; /* the literal that it starts with, which precedes the steps */
    size_t prefix_size;
    size_t count, opens, closes; /* the steps, and those before each end of the capture */
    seq_step steps[SEQ_STRAIGHT_STEPS];
} seq_straight;

/* Leaves it unusable unless the regex is straight, has one capture, and starts with ^ or a literal.
 */
MUST_USE educe_status seq_straight_compile(educe_job *job, const seq_regex *regex,
                                           seq_straight *out);

/* Eight bytes at a time, so that the length of a short run is not a branch. Reads past the limit.
 */
static inline const uint8_t *seq_step_run(const seq_step *step, const uint8_t *at,
                                          const uint8_t *limit) {
    for (int run = 8; run == 8 && at < limit; at += run) {
        unsigned taken = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            taken |= (unsigned)step->takes[at[i]] << i;
        run = __builtin_ctz(~taken);
    }
    return MIN(at, limit);
}

/* `at` follows the first occurrence of the prefix, which starts the subject if the regex is
 * anchored. Eight bytes past the end must be readable. Returns false if PCRE2 must decide. */
static inline bool seq_straight_capture(const seq_straight *regex, const uint8_t *at,
                                        const uint8_t *end, sequence_text *capture) {
    const uint8_t *bounds[SEQ_STRAIGHT_STEPS + 1];
    bounds[0] = at;
    for (size_t i = 0; i < regex->count; i++) {
        const seq_step *step = &regex->steps[i];
        const uint8_t *limit = at + MIN(step->most, (size_t)(end - at));
        at = seq_step_run(step, at, limit);
        if (at - bounds[i] < step->fewest || (at < limit && *at >= 0x80))
            return false;
        bounds[i + 1] = at;
    }
    const uint8_t *begin = bounds[regex->opens];
    *capture = (sequence_text){(const char *)begin, (size_t)(bounds[regex->closes] - begin)};
    return true;
}

#endif
