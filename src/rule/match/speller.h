/* Writes many numbers in decimal. Neighbouring positions differ only in their last digits, so the
 * others are spelled once and copied. */
#ifndef RULE_MATCH_SPELLER_H
#define RULE_MATCH_SPELLER_H

#include "base/memory.h"

enum {
    SPELLER_TAIL_DIGITS = 4,
    SPELLER_TAILS = 10000,
    SPELLER_ROOM = 24 /* how many bytes a number may overwrite */
};

typedef struct {
    uint64_t digits[2]; /* as bytes */
    size_t size;
} speller_head;

/* Ready once `tails` is set. A copy in a local variable stays in registers. */
typedef struct {
    const uint32_t *tails;
    uint64_t least; /* the number with this head and a tail of zeros */
    speller_head head;
} speller;

/* The four digits of each tail, the first in the lowest byte. The caller frees them. */
MUST_USE educe_status speller_make_tails(educe_job *job, uint32_t **tails);
speller_head speller_head_of(uint64_t number);

/* Writes the number and one more byte, and returns the end of both. */
static inline char *speller_write(speller *known, char *to, uint64_t number, char after) {
    if (__builtin_expect(number - known->least >= SPELLER_TAILS, 0)) {
        known->least = number - number % SPELLER_TAILS;
        known->head = speller_head_of(number);
    }
    uint64_t tail = known->tails[number - known->least] | (uint64_t)(uint8_t)after << 32;
    if (__builtin_expect(!known->least, 0)) {
        int zeros = __builtin_ctzll((tail & 0x0f0f0f) | 1 << 24) / 8;
        tail >>= 8 * zeros;
        memcpy(to, &tail, sizeof tail);
        return to + SPELLER_TAIL_DIGITS + 1 - zeros;
    }
    memcpy(to, &known->head.digits[0], sizeof(uint64_t));
    if (__builtin_expect(known->head.size > sizeof(uint64_t), 0))
        memcpy(to + sizeof(uint64_t), &known->head.digits[1], sizeof(uint64_t));
    memcpy(to + known->head.size, &tail, sizeof tail);
    return to + (known->head.size + SPELLER_TAIL_DIGITS + 1);
}

#endif
