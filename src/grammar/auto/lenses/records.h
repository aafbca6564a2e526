/* Formats with lengths, counts and checksums. A sample becomes a core in four steps:
 *
 *   lengths.c    finds its records, each a length field with its span, from left to right
 *   payloads.c   replaces the stretches that may hold anything
 *   counts.c     finds its lists, from right to left
 *   boxes.c      gives a stand-in to each stretch that is left, with the values that its bytes may
 * have
 *
 * checksums.c finds checksums by arithmetic alone. Each step is guided by what earlier samples have
 * shown, and each change to the draft is one that leaves it valid. */
#ifndef GRAMMAR_AUTO_LENSES_RECORDS_H
#define GRAMMAR_AUTO_LENSES_RECORDS_H

#include "grammar/auto/lenses/view.h"
#include "grammar/lens/numeral.h"

typedef struct {
    span_mark field; /* of kind MARK_CHECKSUM, or else there is none */
    int from;        /* where the bytes that it covers begin, from the start of the span */
} checksum_place;

/* A kind of record: `lead` bytes, a length field, its span, `trail` bytes, and padding. */
typedef struct {
    span_mark length;
    checksum_place checksum; /* the trail, if the oracle checks that */
    uint8_t trail;
    /* Such records fill a stretch one after the other. Only then are these known: */
    bool tiles;
    uint8_t lead, padding;
} record_kind;

/* A stretch of any size: a multiple of `unit` bytes, or of text. */
typedef struct {
    uint32_t stand_in;
    uint8_t unit;
    bool is_text, may_be_empty;
} payload_kind;

/* Stretches that differ only in their bytes, each of which is in a set of its own. */
typedef struct {
    token_run shape;
    const byteset *sets; /* for the raw places of the shape */
    uint32_t stand_in;
} box;

enum {
    MOST_RECORD_KINDS = 12,
    JUNK_SIZE = 320 /* more than one byte can count */
};

typedef struct {
    view *v;
    prober *p;
    bool is_binary;
    checksum_place file_checksum; /* `from` counts from the start of the input */
    size_t file_gap, file_tail; /* bytes just before and after that checksum, which it leaves out */
    record_kind kinds[MOST_RECORD_KINDS];
    size_t kind_count;
    VEC(payload_kind) payloads;
    bool has_character;
    grammar_item character; /* of UTF-8, as a pattern of bytes */
    VEC(box) boxes;
    map64 failures;     /* of searches, by the bytes around their place */
    map64 successes;    /* of searches for lists */
    map64 count_fields; /* the greatest number, by the offset */
    /* Of the sample at hand: */
    word sample;
    vec_u32 draft, junk;
    size_t fields, most_boxes;
} record_reader;

void records_begin(record_reader *r, view *v);
void records_release(record_reader *r);
/* Marks the sample's fields in `draft`. False if it has none, or if the search gave up. */
bool records_mark(record_reader *r, educe_string sample);

/* So many bytes, which are no record of any format. They last until the next call. */
token_run records_junk(record_reader *r, size_t size, bool is_text);

/* Whether a search may be tried at a place that looks so. Two failures rule that out. */
static inline bool records_may_search(record_reader *r, uint64_t place_key) {
    return tally_of(&r->failures, place_key) < 2;
}

/* The steps. */
bool lengths_mark(record_reader *r, size_t from, size_t to, size_t tokens_after);
void payloads_mark(record_reader *r);
void counts_mark(record_reader *r);
/* Makes the draft a core. */
bool boxes_assign(record_reader *r);

/* Whether [from, to) of the draft may be overwritten. */
bool payload_is_free(record_reader *r, size_t from, size_t to);

/* Whether the bytes at `end` are that checksum of those from `start`. */
bool checksum_holds(const span_mark *field, word text, size_t start, size_t end);
/* Steps through the kinds of checksum, the widest first. `number` starts as 0. */
bool checksum_next(size_t *number, bool is_binary, span_mark *field);
/* Looks for one that nearly all samples have at their ends, and that the oracle checks. */
void checksum_find_in_files(record_reader *r);

#endif
