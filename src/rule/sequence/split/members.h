/* Finds the members of a line: those of its JSON object, or its pairs of key=value.
 *
 * One thread numbers the paths that it meets. A member that somebody wants has a slot, and reading
 * a line leaves the place of its value in that slot of a row. */
#ifndef SEQUENCE_SPLIT_MEMBERS_H
#define SEQUENCE_SPLIT_MEMBERS_H

#include "base/intern.h"
#include "rule/sequence/letters/characters.h"
#include "rule/sequence/split/columns.h"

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
    SEQ_RECENT_BITS = 10,
    SEQ_TEMPLATES = 6
};

typedef struct {
    sequence_text key;   /* the last step of its path */
    uint64_t head, tail; /* its first eight bytes, and the last eight if it has more */
    uint32_t parent;
    uint32_t slot, also;  /* 0 if it is not wanted */
    bool seen, has_value; /* on some line; and was not an object or null there */
} seq_member;

/* A value of a line of JSON, and the text between it and the value before. */
typedef struct {
    const uint8_t *gap;
    uint32_t gap_size;
    uint32_t type, member, slot;
    uint32_t begin, end; /* in the template's text */
} seq_blank;

/* A line of JSON with its values left blank. The last blank has only a gap. */
typedef struct {
    VEC(seq_blank) blanks;
    vec_u8 text;
} seq_template;

/* {0} is ready. */
typedef struct {
    const seq_columns *columns;
    vec_u32 wanted; /* the column of each slot from 1 on */

    interner paths; /* number 0 is the line itself */
    VEC(seq_member) all;
    uint32_t *recent; /* members by a hash of their parent and key */
    vec_u32 fresh;    /* met on this line, and not known to be `seen` and `has_value` */
    bool discovers;   /* keep those two up to date */
    vec_u8 path;

    seq_template templates[SEQ_TEMPLATES]; /* those that fit often move to the front */
    size_t template_count;
    unsigned misfits; /* lines that none has fitted */
} seq_members;

/* One line. */
typedef struct {
    const uint8_t *base; /* from which offsets count. `end` is at a line end or a zero, and 64 bytes
                            past that can be read */
    uint32_t begin, end;
    seq_span *row; /* all SEQ_MISSING, with a slot 0 that takes what nobody wants */

    /* If not NULL, gets each value of the slot, with arrays taken apart. */
    seq_spans *elements;
    uint32_t elements_slot;
} seq_member_request;

typedef educe_status seq_member_reader(educe_job *job, seq_members *members,
                                       const seq_member_request *line);

/* A line that is no JSON object leaves the row as it was. */
seq_member_reader *seq_json_reader(cpu_kernels kernels);
MUST_USE seq_member_reader seq_read_logfmt;

/* Up to 64 lines, each like the one of a request. */
typedef struct {
    const uint8_t *base;
    const uint32_t *begins, *ends;
    seq_span *rows; /* one after the other */
} seq_line_batch;

/* Reads those of the lines, a bit for each, that fit the first template, which is quicker than one
 * at a time. Returns the others, whose rows it may have spoiled. */
uint64_t seq_json_read_usual(cpu_kernels kernels, const seq_members *members, seq_line_batch batch,
                             uint64_t lines);

/* Undoes the escapes of a string, which never lengthens it. Returns the new size. */
size_t seq_unescape(sequence_text text, uint8_t *to);

/* For the two readers. */

/* Before the first line of a piece, and after `wanted` has changed. */
MUST_USE educe_status seq_members_begin(educe_job *job, seq_members *members, bool wants_more);
/* The member of this parent with this key, which is still escaped. `all` may move. */
MUST_USE educe_status seq_members_look_up(educe_job *job, seq_members *members, uint32_t parent,
                                          sequence_text key, uint32_t *member);

/* The same, and quick for a key that was met lately. Eight bytes of the key can be read. */
static inline educe_status seq_members_find(educe_job *job, seq_members *members, uint32_t parent,
                                            sequence_text key, bool escaped, uint32_t *member) {
    uint64_t head = seq_load_eight(key.bytes) & seq_first_bytes(key.size);
    uint64_t tail = key.size > 8 ? seq_load_eight(key.bytes + key.size - 8) : 0;
    uint32_t *recent =
        &members->recent[((head + parent) * 0x9e3779b97f4a7c15U + tail * 0xbf58476d1ce4e5b9U) >>
                         (64 - SEQ_RECENT_BITS)];
    const seq_member *guess = &members->all.items[ *member = *recent];
    bool alike = (guess->head == head) & (guess->tail == tail) & (guess->key.size == key.size) &
                 (guess->parent == parent);
    if (alike && *member && !escaped && (key.size <= 16 || seq_text_equal(key, guess->key)))
        return EDUCE_OK;
    TRY(seq_members_look_up(job, members, parent, key, member));
    *recent = *member;
    return EDUCE_OK;
}

sequence_text seq_member_path(const seq_members *members, uint32_t member);
void seq_members_release(seq_members *members);

#endif
