#include "rule/stream/values/value.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(sizeof(letter_number) == sizeof(stream_value), "a number fills a value");

static stream_value of_hash(XXH128_hash_t hash) {
    return (stream_value){hash.low64 | VALUE_NOT_A_NUMBER, hash.high64 | 1};
}

stream_value value_of_text(sequence_text text, uint64_t seed) {
    return text.size ? of_hash(XXH3_128bits_withSeed(text.bytes, text.size, seed)) : VALUE_EMPTY;
}

stream_value value_of_number(letter_number number) {
    stream_value value;
    memcpy(&value, &number, sizeof value);
    return value;
}

stream_value value_pair(stream_value first, stream_value second) {
    stream_value both[] = {first, second};
    return of_hash(XXH3_128bits(both, sizeof both));
}

static bool is_number(stream_value value, letter_number *number) {
    memcpy(number, &value, sizeof value);
    return !__builtin_isnan(number->value);
}

bool value_compare(stream_value left, formula_relation relation, stream_value right) {
    if (relation == RELATION_EQUAL || relation == RELATION_UNEQUAL)
        return !value_is_empty(left) && !value_is_empty(right) &&
               value_equal(left, right) == (relation == RELATION_EQUAL);
    letter_number numbers[2];
    return is_number(left, &numbers[0]) && is_number(right, &numbers[1]) &&
           relation_holds(relation, letter_number_compare(numbers[0], numbers[1]), 0);
}
