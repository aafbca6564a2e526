#include "rule/automata/tables.h"

enum {
    SMALLEST_INDEX = 64
};

educe_status table_index_grow(automaton_budget *budget, table_index *index, size_t keys) {
    table_index grown = {.size =
                             MAX(index->size * (index->size < 1 << 16 ? 4 : 2), SMALLEST_INDEX)};
    while (!table_index_holds(grown.size, keys))
        grown.size *= 2;
    TRY(BUDGET_ALLOCATE(budget, grown.slots, grown.size));
    for (const table_slot *old = index->slots; old != index->slots + index->size; old++) {
        if (!old->stored)
            continue;
        size_t at = old->hash;
        while (grown.slots[at & (grown.size - 1)].stored)
            at++;
        grown.slots[at & (grown.size - 1)] = *old;
    }
    budget->bytes -= index->room * sizeof *index->slots;
    free(index->slots);
    grown.room = grown.size;
    *index = grown;
    return EDUCE_OK;
}

void node_table_release(node_table *table) {
    free(table->nodes.items);
    free(table->index.slots);
    *table = (node_table){0};
}

/* The next use is likely to be of about the same size as the last. */
void node_table_clear(node_table *table) {
    table_index *index = &table->index;
    if (!index->slots)
        return;
    index->size = SMALLEST_INDEX;
    while (index->size < index->room && index->size < 4 * table->nodes.count)
        index->size *= 2;
    memset(index->slots, 0, index->size * sizeof *index->slots);
    table->nodes.count = 0;
}

void tuple_table_release(tuple_table *table) {
    free(table->words.items);
    free(table->ends.items);
    free(table->index.slots);
    *table = (tuple_table){0};
}

educe_status tuple_table_intern(automaton_budget *budget, tuple_table *table, const uint32_t *key,
                                uint32_t size, uint32_t *number) {
    budget->steps += size;
    TRY(table_index_prepare(budget, &table->index, table->ends.count));
    uint64_t mixed = (uint64_t)size << 32;
    for (uint32_t i = 0; i < size; i++)
        mixed = table_mix(mixed, key[i]);
    uint32_t hash = (uint32_t)mixed;
    for (size_t at = hash;; at++) {
        table_slot *slot = &table->index.slots[at & (table->index.size - 1)];
        if (!slot->stored) {
            TRY(tuple_table_add(budget, table, slot, hash, key, size));
        } else if (slot->hash != hash) {
            continue;
        } else {
            uint32_t known_size;
            const uint32_t *known = tuple_table_get(table, slot->stored - 1, &known_size);
            if (known_size != size || memcmp(known, key, size * sizeof *key) != 0)
                continue;
        }
        *number = slot->stored - 1;
        return EDUCE_OK;
    }
}
