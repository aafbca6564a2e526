/* Rules that classify whole records, in the manner of temporal logic.
 *
 * Their parts may tell nothing until they are nested, which defeats a search by single steps. So
 * formulas of next, eventually, always and until are enumerated by size on a few records
 * (enumerate.c), and joined by a greedy cover (cover.c). Records that the result gets wrong join
 * the few, and it starts again (temporal.c). */
#ifndef RULE_LEARN_TEMPORAL_H
#define RULE_LEARN_TEMPORAL_H

#include "rule/learn/search/search.h"

/* Leaves what it finds in the pool. `separated` says whether one rule fits every label. */
MUST_USE educe_status learn_search_temporal(learn_search *search, uint64_t work, bool *separated);

enum {
    TEMPORAL_CLASS_WORDS = 4,
    TEMPORAL_CLASS_ROOM = 64 * TEMPORAL_CLASS_WORDS
};

typedef enum {
    TEMPORAL_EVENT, /* `left` is a learn_id */
    TEMPORAL_NOT,
    TEMPORAL_NEXT,
    TEMPORAL_EVENTUALLY,
    TEMPORAL_ALWAYS,
    TEMPORAL_AND,
    TEMPORAL_OR,
    TEMPORAL_UNTIL
} temporal_operator;

/* One bit for each of the few records, by class: the noes, then the yeses. */
typedef struct {
    uint64_t words[2][TEMPORAL_CLASS_WORDS];
} temporal_verdicts;

typedef struct {
    uint8_t operation, size;
    uint32_t left, right;
    float information; /* that its verdicts give about the classes */
    temporal_verdicts verdicts;
} temporal_formula;

/* Formulas that differ somewhere on the few records. The records lie end to end and backwards in
 * one bit string, so that the future is below and a carry does the work of "until". */
typedef struct {
    learn_space *space;
    int32_t firsts[2][TEMPORAL_CLASS_ROOM]; /* the first positions of the records, by class */
    size_t counts[2];

    size_t words;
    uint32_t first_bits[2][TEMPORAL_CLASS_ROOM];
    uint64_t *exists, *has_next;
    VEC(temporal_formula) formulas;
    vec_u64 truths; /* `words` for each formula */
    map64 known;
    bool separates; /* one formula, or its negation, gets every record right */
} temporal_library;

/* Given the space and the records, makes about `budget` formulas over the events. */
MUST_USE educe_status temporal_enumerate(temporal_library *library, const vec_u32 *events,
                                         size_t budget);
/* Leaves the space and the records. */
void temporal_library_clear(temporal_library *library);

/* The numbers of the `count` most informative formulas with distinct verdicts, among some or, for
 * NULL, all. */
MUST_USE educe_status temporal_best(const temporal_library *library, const vec_u32 *among,
                                    size_t count, vec_u32 *best);
MUST_USE educe_status temporal_express(temporal_library *library, uint32_t formula, learn_id *out);

/* The shortest list of tests found that settles every record, or LEARN_HOLE. */
MUST_USE educe_status temporal_cover(temporal_library *library, learn_id *out);

#endif
