/* The numbers in fields. A number has just one spelling in each numeral, the shortest. */
#ifndef GRAMMAR_LENS_NUMERAL_H
#define GRAMMAR_LENS_NUMERAL_H

#include "grammar/form/marks.h"

enum {
    NUMERAL_ROOM = 24 /* bytes that any number fits in */
};

/* Returns the size, which is 0 if the number is too large. */
size_t numeral_write(numeral written, uint64_t number, uint8_t bytes[NUMERAL_ROOM]);

/* Returns the size of the longest number with which the bytes begin, or 0. */
size_t numeral_read(numeral written, const uint8_t *bytes, size_t size, uint64_t *number);

/* The field of a length or count, or 0 if it cannot hold `amount`. */
size_t field_write_amount(const span_mark *field, uint64_t amount, uint8_t bytes[NUMERAL_ROOM]);
/* The length or count for which a number in the field stands, if there is one below 2^32. */
bool field_amount(const span_mark *field, uint64_t number, uint32_t *amount);

/* The field of a checksum, which keeps as many of the lowest digits as it has room for. */
size_t field_write_checksum(const span_mark *field, const uint8_t *span, size_t size,
                            uint8_t bytes[NUMERAL_ROOM]);

static inline size_t field_padding(const span_mark *field, size_t span_size) {
    return (field->unit - span_size % field->unit) % field->unit;
}

#endif
