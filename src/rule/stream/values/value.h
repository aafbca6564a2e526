/* A cell in sixteen bytes, so that a key costs the same whatever its length.
 *
 * A text is 114 bits of its hash, under a seed that each run picks afresh. Among a billion
 * different texts, the chance that any two share those is below 10^-16. A number is its
 * letter_number, whose first word is never a NaN, as that of a text always is. */
#ifndef STREAM_VALUES_VALUE_H
#define STREAM_VALUES_VALUE_H

#include "rule/logic/formula.h"

#define VALUE_NOT_A_NUMBER UINT64_C(0x7ff8000000000000)

typedef struct {
    uint64_t low, high;
} stream_value;

enum {
    VALUE_WORDS = sizeof(stream_value) / sizeof(uint64_t)
};

#define VALUE_EMPTY ((stream_value){VALUE_NOT_A_NUMBER, 0})

static inline bool value_equal(stream_value a, stream_value b) {
    return !((a.low ^ b.low) | (a.high ^ b.high));
}

static inline bool value_is_empty(stream_value value) {
    return value_equal(value, VALUE_EMPTY);
}

static inline stream_value value_read(const uint64_t *words) {
    return (stream_value){words[0], words[1]};
}

static inline void value_write(uint64_t *words, stream_value value) {
    words[0] = value.low;
    words[1] = value.high;
}

stream_value value_of_text(sequence_text text, uint64_t seed);
/* `number` is no NaN. */
stream_value value_of_number(letter_number number);
/* One value that stands for both. */
stream_value value_pair(stream_value first, stream_value second);

/* Texts have no order, and an empty cell fails every comparison. */
bool value_compare(stream_value left, formula_relation relation, stream_value right);

#endif
