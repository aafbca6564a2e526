#include "rule/sequence/search/dictionary.h"

#include "base/hash.h"
#include "rule/sequence/search/needle.h"

enum {
    FIRST_BITS = 6,
    ROOMY_BITS =
        16 /* up to here a table is kept nearly empty, as each collision is a wrong branch */
};

typedef struct seq_entry {
    uint64_t head; /* the first bytes of a short text, or the hash of a long one */
    union {
        uint64_t tail;
        const char *bytes;
    };
    uint32_t size;
    uint32_t stored; /* the number plus one, or 0 in a free slot */
} seq_entry;

static inline void fill_entry(seq_entry *entry, sequence_text text) {
    entry->size = (uint32_t)text.size;
    if (text.size > SEQ_SHORT_TEXT) {
        entry->head = hash_bytes(text.bytes, text.size);
        entry->bytes = text.bytes;
        return;
    }
    size_t head_size = MIN(text.size, 8);
    entry->head = seq_load_eight(text.bytes) & seq_first_bytes(head_size);
    entry->tail = seq_load_eight(text.bytes + 8) & seq_first_bytes(text.size - head_size);
}

static inline size_t home_of(const seq_dictionary *table, const seq_entry *entry) {
    uint64_t tail = entry->size <= SEQ_SHORT_TEXT ? entry->tail : 0;
    uint64_t mixed = entry->head * 0xbf58476d1ce4e5b9U + tail * 0x94d049bb133111ebU;
    return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15U >> (64 - table->slot_bits);
}

static inline bool same_text(const seq_entry *a, const seq_entry *b) {
    if (b->size > SEQ_SHORT_TEXT)
        return a->head == b->head && a->size == b->size && !memcmp(a->bytes, b->bytes, b->size);
    return !((a->head ^ b->head) | (a->tail ^ b->tail) | (a->size ^ b->size));
}

static inline seq_entry *probe(const seq_dictionary *table, const seq_entry *entry, size_t at) {
    while (!same_text(&table->slots[at], entry) & (table->slots[at].stored != 0))
        at = (at + 1) & (((size_t)1 << table->slot_bits) - 1);
    return &table->slots[at];
}

static seq_entry *slot_of(const seq_dictionary *table, const seq_entry *entry) {
    return probe(table, entry, home_of(table, entry));
}

void seq_dictionary_find(const seq_dictionary *table, const sequence_text *texts, size_t count,
                         uint32_t *restrict numbers) {
    memset(numbers, 0xff, count * sizeof *numbers);
    const seq_dictionary own = *table;
    if (!own.slots)
        return;
    seq_entry entries[SEQ_BATCH];
    size_t homes[SEQ_BATCH];
    for (size_t i = 0; i < count; i++) {
        if (!texts[i].bytes)
            continue;
        fill_entry(&entries[i], texts[i]);
        homes[i] = home_of(&own, &entries[i]);
        __builtin_prefetch(&own.slots[homes[i]]);
    }
    for (size_t i = 0; i < count; i++)
        if (texts[i].bytes)
            numbers[i] = probe(&own, &entries[i], homes[i])->stored - 1;
}

static bool is_crowded(const seq_dictionary *table) {
    size_t slots = (size_t)1 << table->slot_bits;
    return !table->slots ||
           table->count >= (table->slot_bits < ROOMY_BITS ? slots / 6 : slots / 4 * 3);
}

static educe_status grow(educe_job *job, seq_dictionary *table) {
    seq_dictionary grown = *table;
    grown.slot_bits = MAX(FIRST_BITS, table->slot_bits + 1);
    TRY(ALLOCATE(job, grown.slots, (size_t)1 << grown.slot_bits));
    for (size_t i = 0; table->slots && i < (size_t)1 << table->slot_bits; i++)
        if (table->slots[i].stored)
            *slot_of(&grown, &table->slots[i]) = table->slots[i];
    free(table->slots);
    *table = grown;
    return EDUCE_OK;
}

educe_status seq_dictionary_add(educe_job *job, seq_dictionary *table, sequence_text text,
                                uint32_t *number) {
    seq_entry entry;
    fill_entry(&entry, text);
    if (is_crowded(table))
        TRY(grow(job, table));
    seq_entry *slot = slot_of(table, &entry);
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
