/* Numbers texts 0, 1, 2... like an interner, for one look-up per row. A short text is held in its
 * slot, so that it costs two loads and no call. {0} is empty. */
#ifndef SEQUENCE_PLANES_DICTIONARY_H
#define SEQUENCE_PLANES_DICTIONARY_H

#include "base/arena.h"
#include "base/hash.h"
#include "sequence/planes/needle.h"

#define SEQ_NOT_FOUND UINT32_MAX

enum {
    SEQ_SHORT_TEXT = 16
};

typedef struct {
    uint64_t head; /* the first bytes of a short text, or the hash of a long one */
    union {
        uint64_t tail;
        const char *bytes;
    };
    uint32_t size;
    uint32_t stored; /* the number plus one, or 0 in a free slot */
} seq_entry;

typedef struct {
    seq_entry *slots;
    size_t count;
    int slot_bits;
    arena long_texts;
} seq_dictionary;

/* SEQ_SHORT_TEXT bytes from the start of the text must be readable. */
static inline seq_entry seq_entry_of(sequence_text text) {
    if (text.size > SEQ_SHORT_TEXT)
        return (seq_entry){hash_bytes(text.bytes, text.size), .bytes = text.bytes,
                           (uint32_t)text.size, 0};
    uint64_t tail_mask = seq_first_bytes(text.size - MIN(text.size, 8));
    return (seq_entry){seq_load_eight(text.bytes) & seq_first_bytes(text.size),
                       .tail = seq_load_eight(text.bytes + 8) & tail_mask, (uint32_t)text.size, 0};
}

static inline seq_entry *seq_dictionary_slot(const seq_dictionary *table, const seq_entry *entry) {
    bool is_short = entry->size <= SEQ_SHORT_TEXT;
    uint64_t hash = hash_u64(entry->head + (is_short ? entry->tail * 0x9e3779b97f4a7c15U : 0));
    for (;; hash++) {
        seq_entry *slot = &table->slots[hash & (((size_t)1 << table->slot_bits) - 1)];
        if (!slot->stored || (slot->head == entry->head && slot->size == entry->size &&
                              (is_short ? slot->tail == entry->tail
                                        : !memcmp(slot->bytes, entry->bytes, entry->size))))
            return slot;
    }
}

/* The text's number, or SEQ_NOT_FOUND. */
static inline uint32_t seq_dictionary_find(const seq_dictionary *table, const seq_entry *entry) {
    return table->slots ? seq_dictionary_slot(table, entry)->stored - 1 : SEQ_NOT_FOUND;
}

/* The text's number, which is the count before the call if it is new. */
MUST_USE educe_status seq_dictionary_add(educe_job *job, seq_dictionary *table, seq_entry entry,
                                         uint32_t *number);

/* Copies a text so that seq_entry_of may read it. */
MUST_USE educe_status seq_pad_text(educe_job *job, arena *pool, sequence_text *text);
void seq_dictionary_release(seq_dictionary *table);

#endif
