/* Finds the members of a line: those of its JSON object, or its pairs of key=value.
 *
 * One thread numbers the paths that it meets. A member that somebody wants has a slot, and reading
 * a line leaves the place of its value in that slot of a row. Most lines repeat the keys of the one
 * before, so each member remembers how it was spelled and which one came next. */
#ifndef SEQUENCE_SPLIT_MEMBERS_H
#define SEQUENCE_SPLIT_MEMBERS_H

#include "base/intern.h"
#include "sequence/split/columns.h"

typedef enum {
    SEQ_MISSING,
    SEQ_PLAIN,   /* its value is its bytes */
    SEQ_ESCAPED, /* a string with backslashes */
    SEQ_ARRAY,
    SEQ_SEVERAL /* a member of the objects in an array */
} seq_span_kind;

/* A value, by its offsets in a piece and without its quotes. */
typedef struct {
    uint32_t begin, end;
    uint32_t kind;
} seq_span;

typedef VEC(seq_span) seq_spans;

enum {
    SEQ_SPELLING_BYTES = 48,
    SEQ_RECENT_BITS = 10
};

typedef struct {
    /* Its key as it stood last, up to the value. A longer one is not remembered. */
    uint8_t spelling[SEQ_SPELLING_BYTES];
    uint32_t spelling_size;
    uint32_t parent, first_child, next; /* the last two are guesses */
    uint32_t slot, also;                /* 0 if it is not wanted */
    bool seen, has_value;               /* on some line; and was not an object there */
} seq_member;

/* {0} is ready. */
typedef struct {
    const seq_columns *columns;
    vec_u32 wanted; /* the column of each slot from 1 on */

    interner paths; /* number 0 is the line itself */
    VEC(seq_member) all;
    uint32_t *recent; /* members by a hash of their parent and spelling */
    vec_u32 fresh;    /* met on this line, and not known to be `seen` and `has_value` */
    bool discovers;   /* keep those two up to date */
    vec_u8 path;
} seq_members;

/* One line. */
typedef struct {
    const uint8_t *base; /* from which offsets count. SEQ_SLACK bytes past `end` can be read */
    uint32_t begin, end;
    seq_span *row; /* all SEQ_MISSING, with a slot 0 that takes what nobody wants */

    /* If not NULL, gets each value of the slot, with arrays taken apart. */
    seq_spans *elements;
    uint32_t elements_slot;
} seq_member_request;

/* A line that is no JSON object leaves the row as it was. */
MUST_USE educe_status seq_read_json(educe_job *job, seq_members *members,
                                    const seq_member_request *line);
MUST_USE educe_status seq_read_logfmt(educe_job *job, seq_members *members,
                                      const seq_member_request *line);

/* Undoes the escapes of a string, which never lengthens it. Returns the new size. */
size_t seq_unescape(sequence_text text, uint8_t *to);

/* For the two readers. */

/* Before the first line of a piece, and after `wanted` has changed. */
MUST_USE educe_status seq_members_begin(educe_job *job, seq_members *members, bool wants_more);
/* The member of this parent with this key, which is still escaped. `all` may move. */
MUST_USE educe_status seq_members_find(educe_job *job, seq_members *members, uint32_t parent,
                                       sequence_text key, uint32_t *member);
sequence_text seq_member_path(const seq_members *members, uint32_t member);
void seq_members_release(seq_members *members);

#endif
