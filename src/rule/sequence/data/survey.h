/* Looks through the data for something that must be known before, or in the middle of, a pass:
 * whether any line has a field, or how a column writes its numbers. Such a look usually ends in the
 * first few lines. It runs on the calling thread, and disturbs no pass. */
#ifndef SEQUENCE_DATA_SURVEY_H
#define SEQUENCE_DATA_SURVEY_H

#include "rule/sequence/data/data.h"

/* Gets plain pieces (see seq_piece_plain), none of them empty. */
typedef educe_status (*seq_look)(educe_job *job, void *context, seq_piece *piece, bool *done);

typedef enum {
    SEQ_SURVEY_DONE,
    SEQ_SURVEY_SAW_ALL,
    SEQ_SURVEY_SAW_NOTHING, /* the data has no position */
    SEQ_SURVEY_SAW_PART     /* of a pipe it sees only what has come and is still there */
} seq_survey_end;

MUST_USE educe_status seq_survey(educe_job *job, educe_data *data, seq_look look, void *context,
                                 seq_survey_end *end);

/* Reads a pipe up to the end of a position on or after this line, and keeps all of that. A followed
 * file is read only as far as it goes now. */
MUST_USE educe_status seq_await_line(educe_job *job, seq_file *file, uint64_t line, uint64_t *end);

/* Something that some position must have, unless there are none. */
typedef struct seq_expectation {
    /* Its context is the expectation. */
    seq_look look;
    educe_status (*fail)(educe_job *job, const struct seq_expectation *expectation);
    educe_data *data;
    size_t column;
    atomic_bool met;
} seq_expectation;

/* Fails if it is not met. What a pipe has not shown yet becomes pending. */
MUST_USE educe_status seq_expect(educe_job *job, seq_expectation expectation);

/* For each piece of a scan, in parallel. */
MUST_USE educe_status seq_watch_pending(educe_job *job, educe_data *data, seq_piece *piece);
/* Once all of the data was read, and either `watched` or kept. */
MUST_USE educe_status seq_check_pending(educe_job *job, educe_data *data, bool watched);

#endif
