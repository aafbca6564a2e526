/* The hash tables in the inner loops of the constructions. They number their keys 0, 1, 2... like
 * base/intern.h, but are inline, store keys back to back, and charge a budget. {0} is empty. */
#ifndef AUTOMATA_TABLES_H
#define AUTOMATA_TABLES_H

#include "rule/automata/automaton.h"
#include "rule/automata/budget.h"

enum {
    TABLE_CACHED_SLOTS = 1 << 17 /* a look-up in a larger table waits for memory */
};

/* A slot keeps its key's hash, so that neither a miss nor growing touches the keys. */
typedef struct {
    uint32_t hash;
    uint32_t stored; /* the key's number + 1, or 0 */
} table_slot;

typedef struct {
    table_slot *slots;
    size_t size, room; /* in use, a power of two; and allocated */
} table_index;

MUST_USE educe_status table_index_grow(automaton_budget *budget, table_index *index, size_t keys);

static inline bool table_index_holds(size_t size, size_t keys) {
    return keys * 8 < size * 5;
}

static inline MUST_USE educe_status table_index_reserve(automaton_budget *budget,
                                                        table_index *index, size_t keys) {
    return table_index_holds(index->size, keys) ? EDUCE_OK : table_index_grow(budget, index, keys);
}

/* Before each look-up. */
static inline MUST_USE educe_status table_index_prepare(automaton_budget *budget,
                                                        table_index *index, size_t keys) {
    bool cached = index->size <= TABLE_CACHED_SLOTS;
    TRY(budget_spend(budget, cached ? BUDGET_LOOKUP : 4 * BUDGET_LOOKUP));
    return table_index_reserve(budget, index, keys);
}

static inline uint64_t table_mix(uint64_t hash, uint32_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

/* Keys of three words: decision nodes, or whatever else fits. */
typedef struct {
    VEC(automaton_node) nodes;
    table_index index;
} node_table;

void node_table_release(node_table *table);
/* Forgets the keys, in time proportional to their number. */
void node_table_clear(node_table *table);

static inline MUST_USE educe_status node_table_intern(automaton_budget *budget, node_table *table,
                                                      automaton_node key, uint32_t *number) {
    TRY(table_index_prepare(budget, &table->index, table->nodes.count));
    uint32_t hash = (uint32_t)table_mix(table_mix((uint64_t)key.track << 32, key.low), key.high);
    for (size_t at = hash;; at++) {
        table_slot *slot = &table->index.slots[at & (table->index.size - 1)];
        if (!slot->stored) {
            TRY(BUDGET_PUSH(budget, table->nodes, key));
            *slot = (table_slot){hash, (uint32_t)table->nodes.count};
        } else if (slot->hash != hash ||
                   memcmp(&table->nodes.items[slot->stored - 1], &key, sizeof key) != 0) {
            continue;
        }
        *number = slot->stored - 1;
        return EDUCE_OK;
    }
}

/* The link to a decision, which is no node at all if both outcomes agree. */
static inline MUST_USE educe_status node_table_link(automaton_budget *budget, node_table *table,
                                                    automaton_node node, uint32_t *link) {
    *link = node.low;
    return node.low == node.high ? EDUCE_OK : node_table_intern(budget, table, node, link);
}

/* Keys of any number of words. */
typedef struct {
    vec_u32 words;
    vec_u32 ends; /* of each key in `words` */
    table_index index;
} tuple_table;

void tuple_table_release(tuple_table *table);

/* The words stay where they are only until the next key is added. */
static inline const uint32_t *tuple_table_get(const tuple_table *table, uint32_t number,
                                              uint32_t *size) {
    uint32_t start = number ? table->ends.items[number - 1] : 0;
    *size = table->ends.items[number] - start;
    return table->words.items + start;
}

/* Puts a new key in a free slot. */
static inline MUST_USE educe_status tuple_table_add(automaton_budget *budget, tuple_table *table,
                                                    table_slot *slot, uint32_t hash,
                                                    const uint32_t *key, uint32_t size) {
    TRY(BUDGET_RESERVE(budget, table->words, table->words.count + size + 1));
    memcpy(table->words.items + table->words.count, key, size * sizeof *key);
    table->words.count += size;
    TRY(BUDGET_PUSH(budget, table->ends, (uint32_t)table->words.count));
    *slot = (table_slot){hash, (uint32_t)table->ends.count};
    return EDUCE_OK;
}

MUST_USE educe_status tuple_table_intern(automaton_budget *budget, tuple_table *table,
                                         const uint32_t *key, uint32_t size, uint32_t *number);

#endif
