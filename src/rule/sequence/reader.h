/* Random access to prepared data. A reader keeps the block that it read last, and reads further
 * ahead while requests ascend: a jump costs a few microseconds, and a walk about what a scan does.
 * Each thread needs its own. What a call returns lasts until the reader's next call. */
#ifndef SEQUENCE_READER_H
#define SEQUENCE_READER_H

#include "rule/sequence/scan.h"

/* `tests` may be NULL if no planes are wanted. With tests, this prepares the data, and on
 * rearranged data costs a pass unless those tests were scanned or given to a reader before. */
MUST_USE educe_status sequence_reader_new(educe_job *job, educe_data *data, sequence_tests *tests,
                                          sequence_reader **out);
/* For AUTO. */
void sequence_reader_release(sequence_reader **reader);

/* The span of any `count` ordinals from `first`, which need not be aligned or exist. */
MUST_USE educe_status sequence_read_planes(educe_job *job, sequence_reader *reader, uint64_t first,
                                           size_t count, size_t before, size_t after,
                                           sequence_span *span);

typedef struct {
    educe_position position;
    uint64_t line;      /* on which it starts, from 1; 0 in the unit `byte` */
    sequence_text text; /* without its line end. A base is in upper case, and on its strand */
    bool starts_record; /* in the file: groups are not considered */
} sequence_item;

MUST_USE educe_status sequence_read(educe_job *job, sequence_reader *reader, uint64_t place,
                                    sequence_item *item);

/* A cell or field, unquoted, of the position that sequence_read gave last. That text stays valid,
 * and so does the cell until the next one is read. */
MUST_USE educe_status sequence_read_cell(educe_job *job, sequence_reader *reader, size_t column,
                                         sequence_text *cell);

/* The text of that position as tests see it, which is without colour codes. */
MUST_USE educe_status sequence_read_plain(educe_job *job, sequence_reader *reader,
                                          sequence_text *text);

/* Appends the key of `group_by` at that position, with tabs between its parts and captures. */
MUST_USE educe_status sequence_read_group_key(educe_job *job, sequence_reader *reader,
                                              text_buffer *key);

/* Where the first capture of a `group_by` regex lies in the text that sequence_read_plain
 * gives. Both are 0 if there is none. */
MUST_USE educe_status sequence_read_key(educe_job *job, sequence_reader *reader, size_t *begin,
                                        size_t *end);

/* Appends the text of `count` places from `place`, in file order and with nothing between them.
 * For bytes, characters and bases this is much faster than reading them one by one. */
MUST_USE educe_status sequence_read_letters(educe_job *job, sequence_reader *reader, uint64_t place,
                                            uint64_t count, text_buffer *text);

/* Appends the text of the first `*added` of these ascending places, each with a line feed after it:
 * at least one, and otherwise about a block's worth. For lines and rows. */
MUST_USE educe_status sequence_read_lines(educe_job *job, sequence_reader *reader,
                                          const uint64_t *places, size_t count, text_buffer *text,
                                          size_t *added);

/* Promises, during a scan, that places before this one will not be read. Until then the text of a
 * pipe or an archive is kept: a few megabytes in memory, and the rest in a temporary file. */
MUST_USE educe_status sequence_reader_forget(educe_job *job, sequence_reader *reader,
                                             uint64_t place);

/* Positions as people write them. Failures are EDUCE_BAD_INPUT and have no file or line: the
 * caller knows where the position was written. These calls prepare the data if need be, and must
 * not overlap with others on it. */

/* The ordinal of "17", "name:17", "file:17" or "file:name:17". */
MUST_USE educe_status sequence_parse_position(educe_job *job, sequence_reader *reader,
                                              sequence_text written, uint64_t *ordinal);

/* The same for what precedes the last colon (perhaps empty) and the number. Repeating the last
 * prefix is free, and ascending numbers are cheapest. */
MUST_USE educe_status sequence_resolve(educe_job *job, sequence_reader *reader,
                                       sequence_text prefix, uint64_t number, uint64_t *ordinal);

/* The places [*begin, *end) of the positions numbered `low` to `high`. Lines in between that are
 * no rows are passed over; numbers past the end are an error. */
MUST_USE educe_status sequence_resolve_range(educe_job *job, sequence_reader *reader,
                                             sequence_text prefix, uint64_t low, uint64_t high,
                                             uint64_t *begin, uint64_t *end);

/* Appends an ordinal's position as sequence_parse_position reads it. */
MUST_USE educe_status sequence_format_position(educe_job *job, sequence_reader *reader,
                                               uint64_t ordinal, text_buffer *text);

#endif
