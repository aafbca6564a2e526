#include "sequence/planes/dictionary.h"

enum {
    FIRST_BITS = 6,
    ROOMY_BITS =
        16 /* up to here a table is kept nearly empty, as each collision is a wrong branch */
};

static bool is_crowded(const seq_dictionary *table) {
    size_t slots = (size_t)1 << table->slot_bits;
    return !table->slots ||
           table->count >= (table->slot_bits < ROOMY_BITS ? slots / 8 : slots / 4 * 3);
}

static educe_status grow(educe_job *job, seq_dictionary *table) {
    seq_dictionary grown = *table;
    grown.slot_bits = MAX(FIRST_BITS, table->slot_bits + 1);
    TRY(ALLOCATE(job, grown.slots, (size_t)1 << grown.slot_bits));
    for (size_t i = 0; table->slots && i < (size_t)1 << table->slot_bits; i++)
        if (table->slots[i].stored)
            *seq_dictionary_slot(&grown, &table->slots[i]) = table->slots[i];
    free(table->slots);
    *table = grown;
    return EDUCE_OK;
}

educe_status seq_dictionary_add(educe_job *job, seq_dictionary *table, seq_entry entry,
                                uint32_t *number) {
    if (is_crowded(table))
        TRY(grow(job, table));
    seq_entry *slot = seq_dictionary_slot(table, &entry);
    if (!slot->stored) {
        if (entry.size > SEQ_SHORT_TEXT)
            TRY(ARENA_DUPLICATE(job, &table->long_texts, entry.bytes, entry.bytes, entry.size));
        entry.stored = (uint32_t)++table->count;
        *slot = entry;
    }
    *number = slot->stored - 1;
    return EDUCE_OK;
}

educe_status seq_pad_text(educe_job *job, arena *pool, sequence_text *text) {
    char *copy;
    TRY(ARENA_ALLOCATE(job, pool, copy, text->size + SEQ_SHORT_TEXT));
    text->bytes = memcpy(copy, text->bytes, text->size);
    return EDUCE_OK;
}

void seq_dictionary_release(seq_dictionary *table) {
    free(table->slots);
    arena_release(&table->long_texts);
    *table = (seq_dictionary){0};
}
