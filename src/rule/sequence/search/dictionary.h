/* Numbers texts 0, 1, 2... like an interner, for one look-up per row: short texts are held in their
 * slots, and are looked up in batches so that the cache misses overlap. {0} is empty.
 *
 * SEQ_SHORT_TEXT bytes must be readable from the start of every text. */
#ifndef SEQUENCE_SEARCH_DICTIONARY_H
#define SEQUENCE_SEARCH_DICTIONARY_H

#include "base/arena.h"
#include "rule/sequence/sequence.h"

#define SEQ_NOT_FOUND UINT32_MAX

enum {
    SEQ_SHORT_TEXT = 16,
    SEQ_BATCH = 64
};

typedef struct {
    struct seq_entry *slots;
    size_t count;
    int slot_bits;
    arena long_texts;
} seq_dictionary;

/* For at most SEQ_BATCH texts. One whose bytes are NULL is not found. */
void seq_dictionary_find(const seq_dictionary *table, const sequence_text *texts, size_t count,
                         uint32_t *numbers);

/* The text's number, which is the count before the call if it is new. */
MUST_USE educe_status seq_dictionary_add(educe_job *job, seq_dictionary *table, sequence_text text,
                                         uint32_t *number);

/* Copies a text so that a dictionary may read it. */
MUST_USE educe_status seq_pad_text(educe_job *job, arena *pool, sequence_text *text);
void seq_dictionary_release(seq_dictionary *table);

#endif
