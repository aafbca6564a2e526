#include "grammar/learners/observations.h"

enum {
    CELL_WANTED = ORACLE_ACCEPTED + 1,
    ROW_HEADER = sizeof(uint32_t),
    MAX_BATCH = 8192,
    /* A table is large when it has asked so much, or is about to look at so many cells. */
    LARGE_QUERIES = 20000,
    LARGE_EFFORT = 300000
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
    neighbours_release(&table->known);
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

static double naming_of_shape(const observations *table, uint32_t shape) {
    size_t count = 0;
    for (uint32_t sort = shape; sort < table->sorts.count; sort++)
        if (signature_shape_of(table->run->sig, sort) == shape)
            count += table->sorts.items[sort].values.naming.count +
                     table->sorts.items[sort].contexts.naming.count;
    return (double)count;
}

static double effort(const observations *table) {
    double cells = (double)table->naming_count * (double)table->test_count;
    for (uint32_t number = 0; number < signature_function_count(table->run->sig); number++) {
        signature_function function = signature_function_of(table->run->sig, number);
        double rules = naming_of_shape(table, function.shape);
        for (size_t i = 0; i < function.arity; i++)
            rules *= naming_of_shape(table, function.argument_shapes[i]);
        cells += rules;
    }
    return cells;
}

/* The rows hold presumptions beside answers, and the oracle remembers the answers. */
educe_status observations_presume(educe_job *job, observations *table, bool large) {
    if (table->run->options.exhaustive ||
        !(large || table->presuming || effort(table) > LARGE_EFFORT))
        return EDUCE_OK;
    size_t allowed = neighbours_allowed_count(&table->known);
    TRY(neighbours_update(job, &table->known, table->run));
    if (table->presuming && neighbours_allowed_count(&table->known) > allowed) {
        table->rows.count = 0;
        arena_release(&table->row_pool);
    }
    table->presuming = true;
    return EDUCE_OK;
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

static uint32_t context_of(const observations *table, table_cell cell) {
    uint32_t sort = signature_value_sort(table->run->sig, cell.value);
    return table->sorts.items[sort].contexts.items.items[cell.column];
}

static educe_status fill_cell(educe_job *job, observations *table, table_cell cell,
                              uint8_t *state) {
    learning *run = table->run;
    token_string object;
    educe_string text;
    TRY(signature_plug(job, run->sig, context_of(table, cell), cell.value, &object));
    if (table->presuming && !neighbours_allow_object(&table->known, run->sig, object)) {
        *state = ORACLE_REJECTED;
        return EDUCE_OK;
    }
    TRY(learning_write(job, run, object, &text));
    *state = oracle_recall(run->oracle, text.bytes, text.size);
    if (*state == ORACLE_ACCEPTED)
        return neighbours_note_member(job, &table->known, run->sig, object);
    if (*state == ORACLE_REJECTED)
        return EDUCE_OK;
    *state = CELL_WANTED;
    TRY(oracle_batch_add(job, &table->batch, text.bytes, text.size));
    return VEC_PUSH(job, table->wanted, cell);
}

educe_status observations_ask(educe_job *job, observations *table, uint32_t value, uint32_t column,
                              oracle_verdict *verdict) {
    uint8_t *state;
    TRY(find_cell(job, table, value, column, &state));
    if (*state == ORACLE_UNKNOWN)
        TRY(fill_cell(job, table, (table_cell){value, column}, state));
    *verdict = *state == CELL_WANTED ? ORACLE_UNKNOWN : *state;
    return table->wanted.count < MAX_BATCH ? EDUCE_OK : observations_fetch(job, table);
}

static educe_status note_member(educe_job *job, observations *table, uint32_t context,
                                uint32_t value) {
    token_string object;
    TRY(signature_plug(job, table->run->sig, context, value, &object));
    return neighbours_note_member(job, &table->known, table->run->sig, object);
}

/* Answers from a cache file count, so that a resumed run takes the same path. */
static uint64_t answers(const learning *run) {
    educe_oracle_stats stats = educe_oracle_get_stats(run->oracle);
    return stats.queries + stats.cached - run->oracle_before.queries - run->oracle_before.cached;
}

educe_status observations_fetch(educe_job *job, observations *table) {
    TRY(oracle_batch_ask(job, table->run->oracle, &table->batch));
    for (size_t i = 0; i < table->wanted.count; i++) {
        table_cell cell = table->wanted.items[i];
        bool accepted = table->batch.accepted.items[i];
        table->rows.items[cell.value][ROW_HEADER + cell.column] =
            accepted ? ORACLE_ACCEPTED : ORACLE_REJECTED;
        if (accepted)
            TRY(note_member(job, table, context_of(table, cell), cell.value));
    }
    table->wanted.count = 0;
    oracle_batch_release(&table->batch);
    if (!table->presuming && table->run->kind->method->asks && answers(table->run) > LARGE_QUERIES)
        TRY(observations_presume(job, table, true));
    return job_progress(job, "queries", learning_queries(table->run), 0);
}

educe_status observations_accepts(educe_job *job, observations *table, uint32_t context,
                                  uint32_t value, bool *accepted) {
    token_string object;
    educe_string text;
    TRY(signature_plug(job, table->run->sig, context, value, &object));
    TRY(learning_write(job, table->run, object, &text));
    TRY(oracle_ask_one(job, table->run->oracle, text.bytes, text.size, accepted));
    return *accepted ? note_member(job, table, context, value) : EDUCE_OK;
}
