#include "grammar/learners/observations.h"

enum {
    CELL_WANTED = ORACLE_ACCEPTED + 1,
    ROW_HEADER = sizeof(uint32_t),
    MAX_BATCH = 1 << 16
};

void observations_release(observations *table) {
    for (size_t i = 0; i < table->sorts.count; i++) {
        sort_table *sort = &table->sorts.items[i];
        free(sort->values.items.items);
        free(sort->values.naming.items);
        free(sort->contexts.items.items);
        free(sort->contexts.naming.items);
    }
    free(table->sorts.items);
    free(table->rows.items);
    free(table->wanted.items);
    map_release(&table->places);
    arena_release(&table->row_pool);
    oracle_batch_release(&table->batch);
}

size_t observations_bytes(const observations *table) {
    return table->row_pool.bytes + table->rows.capacity * sizeof *table->rows.items +
           table->places.capacity * sizeof(map_slot);
}

static educe_status add_item(educe_job *job, observations *table, learner_side side, uint32_t sort,
                             uint32_t item, bool naming) {
    TRY(VEC_RESIZE(job, table->sorts, MAX(table->sorts.count, (size_t)sort + 1)));
    sort_table *own = &table->sorts.items[sort];
    table_side *list = side == BY_KERNELS ? &own->values : &own->contexts;
    uint32_t place = map_get(&table->places, map_pair(side, item));
    if (place == MAP_NONE) {
        place = 2 * (uint32_t)list->items.count;
        TRY(VEC_PUSH(job, list->items, item));
        table->test_count++;
    }
    if (naming && place % 2 == 0) {
        TRY(VEC_PUSH(job, list->naming, place++ / 2));
        table->naming_count++;
    }
    return map_put(job, &table->places, map_pair(side, item), place);
}

educe_status observations_add_value(educe_job *job, observations *table, uint32_t value,
                                    bool naming) {
    uint32_t sort = signature_value_sort(table->run->sig, value);
    return add_item(job, table, BY_KERNELS, sort, value, naming);
}

educe_status observations_add_context(educe_job *job, observations *table, uint32_t context,
                                      bool naming) {
    uint32_t sort = signature_context_sort(table->run->sig, context);
    return add_item(job, table, BY_CONTEXTS, sort, context, naming);
}

bool observations_has(const observations *table, learner_side side, uint32_t item, bool naming) {
    uint32_t place = map_get(&table->places, map_pair(side, item));
    return place != MAP_NONE && (!naming || place % 2);
}

static uint32_t row_length(const uint8_t *row) {
    uint32_t length = 0;
    if (row)
        memcpy(&length, row, ROW_HEADER);
    return length;
}

/* Rows grow only as far as they are looked at, and most values fail among the first contexts. */
static educe_status find_cell(educe_job *job, observations *table, uint32_t value, uint32_t column,
                              uint8_t **cell) {
    TRY(VEC_RESIZE(job, table->rows, MAX(table->rows.count, (size_t)value + 1)));
    uint8_t **row = &table->rows.items[value];
    uint32_t length = row_length(*row);
    if (column >= length) {
        uint32_t grown_length = 2 * column + 28;
        uint8_t *grown;
        TRY(ARENA_ALLOCATE(job, &table->row_pool, grown, ROW_HEADER + grown_length));
        if (length)
            memcpy(grown, *row, ROW_HEADER + length);
        memcpy(grown, &grown_length, ROW_HEADER);
        *row = grown;
    }
    *cell = *row + ROW_HEADER + column;
    return EDUCE_OK;
}

static educe_status write_query(educe_job *job, learning *run, uint32_t context, uint32_t value,
                                educe_string *text) {
    token_string object;
    TRY(signature_plug(job, run->sig, context, value, &object));
    return learning_write(job, run, object, text);
}

educe_status observations_ask(educe_job *job, observations *table, uint32_t value, uint32_t column,
                              oracle_verdict *verdict) {
    learning *run = table->run;
    uint8_t *cell;
    TRY(find_cell(job, table, value, column, &cell));
    if (*cell == ORACLE_UNKNOWN) {
        const sort_table *sort = &table->sorts.items[signature_value_sort(run->sig, value)];
        educe_string text;
        TRY(write_query(job, run, sort->contexts.items.items[column], value, &text));
        *cell = oracle_recall(run->oracle, text.bytes, text.size);
        if (*cell == ORACLE_UNKNOWN) {
            TRY(oracle_batch_add(job, &table->batch, text.bytes, text.size));
            TRY(VEC_PUSH(job, table->wanted, (table_cell){value, column}));
            *cell = CELL_WANTED;
        }
    }
    *verdict = *cell == CELL_WANTED ? ORACLE_UNKNOWN : *cell;
    return table->wanted.count < MAX_BATCH ? EDUCE_OK : observations_fetch(job, table);
}

educe_status observations_fetch(educe_job *job, observations *table) {
    TRY(oracle_batch_ask(job, table->run->oracle, &table->batch));
    for (size_t i = 0; i < table->wanted.count; i++) {
        table_cell cell = table->wanted.items[i];
        table->rows.items[cell.value][ROW_HEADER + cell.column] =
            table->batch.accepted.items[i] ? ORACLE_ACCEPTED : ORACLE_REJECTED;
    }
    table->wanted.count = 0;
    oracle_batch_release(&table->batch);
    return job_progress(job, "queries", learning_queries(table->run), 0);
}

educe_status observations_accepts(educe_job *job, observations *table, uint32_t context,
                                  uint32_t value, bool *accepted) {
    educe_string text;
    TRY(write_query(job, table->run, context, value, &text));
    return oracle_ask_one(job, table->run->oracle, text.bytes, text.size, accepted);
}
