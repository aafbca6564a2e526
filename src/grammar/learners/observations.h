/* The table of the learners that ask membership queries: for each sort some values, some contexts,
 * and which context accepts which value. Any other value of the sort can be looked up as well.
 * Cells are filled in batches: ask for the ones that are wanted, fetch, and look again. */
#ifndef GRAMMAR_LEARNERS_OBSERVATIONS_H
#define GRAMMAR_LEARNERS_OBSERVATIONS_H

#include "grammar/learners/neighbours.h"

/* The values or the contexts of a sort. All are tests, and some also name nonterminals. */
typedef struct {
    vec_u32 items;
    vec_u32 naming; /* places in `items` */
} table_side;

typedef struct {
    table_side values, contexts;
} sort_table;

typedef struct {
    uint32_t value, column;
} table_cell;

typedef struct {
    learning *run;
    VEC(sort_table) sorts;
    map64 places; /* of each value and context in its side, doubled, plus 1 if it is naming */
    size_t test_count, naming_count;
    VEC(uint8_t *) rows; /* by value: its length, and a verdict for each context of its sort */
    arena row_pool;
    VEC(table_cell) wanted;
    oracle_batch batch;
    neighbours known;
    bool presuming; /* what `known` does not allow is rejected without asking */
} observations;

void observations_release(observations *table);
size_t observations_bytes(const observations *table);

/* Both do nothing if the item has that role already. */
MUST_USE educe_status observations_add_value(educe_job *job, observations *table, uint32_t value,
                                             bool naming);
MUST_USE educe_status observations_add_context(educe_job *job, observations *table,
                                               uint32_t context, bool naming);

bool observations_has(const observations *table, learner_side side, uint32_t item, bool naming);

/* Starts presuming if the table is large or the caller says so, unless the run is exhaustive. After
 * that, brings the presumption up to date with the members that are known now. */
MUST_USE educe_status observations_presume(educe_job *job, observations *table, bool large);

/* Whether every context is presumed to reject the value. */
static inline bool observations_rule_out(const observations *table, uint32_t value) {
    return table->presuming && !neighbours_allow_value(&table->known, table->run->sig, value);
}

/* `column` is a place among the contexts of the value's sort. If the verdict is ORACLE_UNKNOWN,
 * the next fetch brings it. */
MUST_USE educe_status observations_ask(educe_job *job, observations *table, uint32_t value,
                                       uint32_t column, oracle_verdict *verdict);
MUST_USE educe_status observations_fetch(educe_job *job, observations *table);

/* Whether the context accepts the value, at once. Neither needs to be in the table. */
MUST_USE educe_status observations_accepts(educe_job *job, observations *table, uint32_t context,
                                           uint32_t value, bool *accepted);

#endif
