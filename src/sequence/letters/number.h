/* Numbers and times as tables spell them, whatever the locale. */
#ifndef SEQUENCE_LETTERS_NUMBER_H
#define SEQUENCE_LETTERS_NUMBER_H

#include "sequence/sequence.h"

/* A number; or the seconds of a time of day, or of a date whose day and month are clear, which may
 * have a time and a zone. A long double tells nanoseconds apart. */
bool seq_parse_sort_key(sequence_text text, bool decimal_comma, long double *key);

#endif
