/* Reduced decision diagrams whose leaves are small numbers: conditions on one letter. */
#ifndef AUTOMATA_DIAGRAM_H
#define AUTOMATA_DIAGRAM_H

#include "rule/automata/tables.h"

#define DIAGRAM_FALSE AUTOMATON_LEAF
#define DIAGRAM_TRUE (AUTOMATON_LEAF + 1)

typedef enum {
    DIAGRAM_AND,
    DIAGRAM_OR,
    DIAGRAM_XOR,
    DIAGRAM_APPEND, /* twice the left number, plus the right bit */
    /* The left where the right holds. Elsewhere, the left at the nearest letter where the right
     * holds (Coudert and Madre's generalised cofactor). That letter is the same for every left, so
     * whatever is built from constrained conditions depends only on the letters that can occur. */
    DIAGRAM_CONSTRAIN
} diagram_operation;

/* Start with only `budget` set. */
typedef struct {
    automaton_budget *budget;
    node_table table;
    node_table questions;
    vec_u32 answers;
} diagram_store;

void diagram_store_release(diagram_store *store);
/* As charged to the budget. */
size_t diagram_store_bytes(const diagram_store *store);

MUST_USE educe_status diagram_node(diagram_store *store, uint32_t track, uint32_t low,
                                   uint32_t high, uint32_t *link);
MUST_USE educe_status diagram_apply(diagram_store *store, diagram_operation operation,
                                    uint32_t left, uint32_t right, uint32_t *link);

#endif
