/* A hash table from values to a few words. A key costs its 16 bytes, its words, and 8 to 16 bytes
 * of slots. Start with {.payload = the number of words}. */
#ifndef STREAM_VALUES_KEYS_H
#define STREAM_VALUES_KEYS_H

#include "rule/stream/values/value.h"

typedef struct {
    size_t payload;
    size_t count;
    vec_u64 records; /* each key and then its words, without gaps */
    uint32_t *slots; /* the number of a record plus one, or 0 */
    size_t slot_count;
} key_table;

void key_table_release(key_table *table);

/* The words of a key, by its number. They last until a key is added. */
static inline uint64_t *key_table_at(const key_table *table, size_t number) {
    return table->records.items + number * (VALUE_WORDS + table->payload) + VALUE_WORDS;
}

/* Where the search for a key starts. There must be slots. */
static inline size_t key_table_home(const key_table *table, stream_value key) {
    return (size_t)((key.low ^ key.high) * 0x9e3779b97f4a7c15U >> 32) & (table->slot_count - 1);
}

/* The key's slot, or the free one where it would go. There must be slots. */
static inline uint32_t *key_table_probe(const key_table *table, stream_value key) {
    for (size_t i = key_table_home(table, key);; i++) {
        uint32_t *slot = &table->slots[i & (table->slot_count - 1)];
        if (!*slot || value_equal(value_read(key_table_at(table, *slot - 1) - VALUE_WORDS), key))
            return slot;
    }
}

/* NULL if the key is not there. */
static inline uint64_t *key_table_find(const key_table *table, stream_value key) {
    uint32_t stored = table->count ? *key_table_probe(table, key) : 0;
    return stored ? key_table_at(table, stored - 1) : NULL;
}

/* For a key that is not there. Its words start as zeros. */
MUST_USE educe_status key_table_insert(educe_job *job, key_table *table, stream_value key,
                                       uint64_t **words);

static inline MUST_USE educe_status key_table_get(educe_job *job, key_table *table,
                                                  stream_value key, uint64_t **words) {
    *words = key_table_find(table, key);
    return *words ? EDUCE_OK : key_table_insert(job, table, key, words);
}

/* Takes time in proportion to the keys that it had. */
void key_table_clear(key_table *table);

/* Removes the keys whose words are all zero. */
void key_table_sweep(key_table *table);

#endif
