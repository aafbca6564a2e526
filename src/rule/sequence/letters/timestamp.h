/* Dates and times as people and programs write them. */
#ifndef SEQUENCE_LETTERS_TIMESTAMP_H
#define SEQUENCE_LETTERS_TIMESTAMP_H

#include "rule/sequence/sequence.h"

enum {
    SEQ_DAY = 86400,
    SEQ_LEAP_YEAR = 1972 /* in which dates without a year lie, so that all of them exist */
};

/* Each is a bit. */
typedef enum {
    SEQ_NO_TIMESTAMP = 0,
    SEQ_DATE_AND_TIME = 1,
    SEQ_DATE_ONLY = 2,
    SEQ_TIME_ONLY = 4,
    SEQ_EPOCH = 8, /* a count of seconds, or of their thousandths, millionths or billionths */
    SEQ_ANY_TIMESTAMP = 15
} seq_timestamp_form;

/* The readings of a date such as 01/02/03. */
typedef enum {
    SEQ_MONTH_FIRST,
    SEQ_DAY_FIRST,
    SEQ_YEAR_FIRST,
    SEQ_DATE_ORDERS
} seq_date_order;

typedef struct {
    int64_t seconds; /* since 1970 in UTC; if there are `orders`, only since the date began */
    uint32_t nanoseconds;
    uint8_t form;
    bool yearless;
    bool dotted;        /* as 01.02.2024, which by custom has the day first */
    uint8_t orders;     /* a bit for each in which `numbers` are a date; 0 if its spelling tells */
    int16_t numbers[3]; /* of such a date, as they stand */
} seq_timestamp;

/* All of a text, less the blanks around it. Any digits are SEQ_EPOCH, unless they are a date such
 * as 20240131 and `counts` is false. */
bool seq_timestamp_parse(sequence_text text, bool counts, seq_timestamp *stamp);

/* The first in a line that has one of these forms, and its text. */
bool seq_timestamp_find(sequence_text line, unsigned forms, seq_timestamp *stamp,
                        sequence_text *found);

/* The days from 1970 to its date, in one of its `orders`. */
int64_t seq_timestamp_day(const seq_timestamp *stamp, seq_date_order order);

/* The days from 1970 to a date. */
int64_t seq_days_to(int year, int month, int day);

#endif
