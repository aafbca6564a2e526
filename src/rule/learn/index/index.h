/* The index that belongs to no rule: where each term occurs, where records start, and the time of
 * each position. A term is a word of a column, or a whole value of it; a position that is no row or
 * JSON object is a column too. From that, a learner finds the nearest occurrence of a term and
 * counts its occurrences at any distance, without reading what lies between. */
#ifndef RULE_LEARN_INDEX_INDEX_H
#define RULE_LEARN_INDEX_INDEX_H

#include "rule/index/index_file.h"
#include "rule/learn/index/postings.h"
#include "rule/sequence/sequence.h"

#include <educe/learn_index.h>

/* The stored sections. The map of each part of the data follows. */
enum {
    LEARN_INDEX_SHAPE,
    LEARN_INDEX_TERMS,     /* the rarest first, but those that occur once last */
    LEARN_INDEX_BY_KEY,    /* their numbers, in 32 bits */
    LEARN_INDEX_ALPHABETS, /* the values of each column that has few */
    LEARN_INDEX_ENTRIES,
    LEARN_INDEX_OFFSETS,
    LEARN_INDEX_RECORDS, /* the ordinal at which each starts */
    LEARN_INDEX_TIMES,   /* by place; empty without a clock */
    LEARN_INDEX_CLOCK,   /* the path of the column of times, or nothing */
    LEARN_INDEX_SECTIONS
};

typedef struct {
    char magic[8];
    uint64_t positions;
} learn_index_shape;

typedef struct {
    uint64_t key;
    posting_list list;
} index_term;

typedef struct {
    uint64_t column, term; /* keys */
} alphabet_entry;

typedef struct learn_index_builder learn_index_builder;

struct educe_learn_index {
    educe_data *data;
    region sections[LEARN_INDEX_SECTIONS];
    index_file file;              /* that they lie in, */
    learn_index_builder *builder; /* or else what holds them */
};

/* `path` is as in a letter test, and NULL for the whole position. */
uint64_t term_column_key(const char *path);
uint64_t term_key(uint64_t column, bool is_word, sequence_text text);

/* build.c. One pass over prepared data. */
MUST_USE educe_status learn_index_build(educe_job *job, educe_learn_index *index);
void learn_index_builder_free(learn_index_builder *builder);

/* Fails unless the index was opened for this data. */
MUST_USE educe_status learn_index_check(educe_job *job, const educe_learn_index *index,
                                        const educe_data *data);

static inline postings learn_index_postings(const educe_learn_index *index) {
    return (postings){index->sections[LEARN_INDEX_ENTRIES], index->sections[LEARN_INDEX_OFFSETS]};
}

static inline uint64_t learn_index_term_count(const educe_learn_index *index) {
    return index->sections[LEARN_INDEX_TERMS].size / sizeof(index_term);
}

MUST_USE educe_status learn_index_term(educe_job *job, const educe_learn_index *index,
                                       uint64_t number, const index_term **term);
/* NULL if the index does not hold it, which says nothing about the data. */
MUST_USE educe_status learn_index_find(educe_job *job, const educe_learn_index *index, uint64_t key,
                                       const index_term **term);

typedef VEC(const index_term *) term_list;

/* Appends every value of a column, or nothing if it has too many. */
MUST_USE educe_status learn_index_alphabet(educe_job *job, const educe_learn_index *index,
                                           const char *path, term_list *values);

/* The ordinals of the record that holds one. */
MUST_USE educe_status learn_index_record(educe_job *job, const educe_learn_index *index,
                                         uint64_t ordinal, uint64_t *first, uint64_t *end);

/* As sequence_times, for one place at a time. */
MUST_USE educe_status learn_index_clock(educe_job *job, const educe_learn_index *index,
                                        bool *exists, size_t *column);
MUST_USE educe_status learn_index_time(educe_job *job, const educe_learn_index *index,
                                       uint64_t place, int64_t *time);

#endif
