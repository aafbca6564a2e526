/* Rules whose parameters are plain thresholds: each is compared only with the instance variable,
 * outside all quantifiers, and always cuts the data on the same side of its own position. All else
 * in such a rule is a bounded window around the instance variable. */
#ifndef LOGIC_THRESHOLDS_H
#define LOGIC_THRESHOLDS_H

#include "rule/logic/formula.h"

typedef enum {
    GATE_WINDOW, /* `input` is its number among the windows */
    GATE_PASSED, /* `input` is a parameter */
    GATE_NOT,
    GATE_AND,
    GATE_OR,
    GATE_IFF
} gate_kind;

typedef struct {
    gate_kind kind;
    uint32_t input, other; /* earlier gates, unless the kind says otherwise */
} threshold_gate;

/* A circuit whose last gate is the rule. {0} may be released. */
typedef struct {
    bool found; /* otherwise the rule is not of this kind */
    VEC(threshold_gate) gates;
    formula_list windows;
    uint32_t passed_at, passed_after; /* the parameters y for which x >= y, or x > y, is "passed" */
} threshold_circuit;

/* `prepared` belongs to the store, and has the one instance variable 0. */
MUST_USE educe_status thresholds_find(formula_store *store, const formula *prepared,
                                      threshold_circuit *circuit);
void threshold_circuit_release(threshold_circuit *circuit);

#endif
