#include "rule/stream/values/keys.h"

enum {
    FEWEST_SLOTS = 32,
    MOST_KEYS = 2000000000 /* the hash gives 32 bits, and half of the slots stay free */
};

void key_table_release(key_table *table) {
    free(table->records.items);
    free(table->slots);
}

static void fill_slots(key_table *table) {
    for (size_t number = 0; number < table->count; number++)
        *key_table_probe(table, value_read(key_table_at(table, number) - VALUE_WORDS)) =
            (uint32_t)number + 1;
}

static educe_status grow(educe_job *job, key_table *table) {
    size_t slot_count = MAX(2 * table->slot_count, (size_t)FEWEST_SLOTS);
    uint32_t *slots;
    TRY(ALLOCATE(job, slots, slot_count));
    free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    fill_slots(table);
    return EDUCE_OK;
}

educe_status key_table_insert(educe_job *job, key_table *table, stream_value key,
                              uint64_t **words) {
    if (table->count == MOST_KEYS)
        return job_fail(job, EDUCE_LIMIT, "a short form can keep at most %d keys", MOST_KEYS);
    if (2 * table->count >= table->slot_count)
        TRY(grow(job, table));
    TRY(VEC_RESIZE(job, table->records, (table->count + 1) * (VALUE_WORDS + table->payload)));
    *words = key_table_at(table, table->count);
    value_write(*words - VALUE_WORDS, key);
    *key_table_probe(table, key) = (uint32_t)++table->count;
    return EDUCE_OK;
}

void key_table_clear(key_table *table) {
    if (!table->count)
        return;
    while (table->slot_count > FEWEST_SLOTS && table->slot_count > 8 * table->count)
        table->slot_count /= 2;
    memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    table->count = table->records.count = 0;
}

void key_table_sweep(key_table *table) {
    size_t kept = 0, width = VALUE_WORDS + table->payload;
    if (!table->count)
        return;
    for (size_t number = 0; number < table->count; number++) {
        const uint64_t *words = key_table_at(table, number);
        if (bits_count(words, table->payload))
            memmove(table->records.items + width * kept++, words - VALUE_WORDS,
                    width * sizeof *words);
    }
    table->count = kept;
    table->records.count = kept * width;
    memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    fill_slots(table);
}
