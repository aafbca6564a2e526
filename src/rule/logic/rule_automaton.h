/* The automaton that educe_rule_compile returns. */
#ifndef LOGIC_RULE_AUTOMATON_H
#define LOGIC_RULE_AUTOMATON_H

#include "rule/logic/compile.h"
#include "rule/logic/rule.h"

struct educe_automaton {
    formula_store store;
    compiled_formula compiled;
    const char **variable_names;
};

/* educe_rule_compile, with a choice of letters. */
MUST_USE educe_status rule_automaton_new(educe_job *job, const educe_rule *rule,
                                         const educe_compile_options *options,
                                         letter_policy letters, educe_automaton **out);
/* For AUTO. */
void rule_automaton_release(educe_automaton **handle);

/* The test, if the letter is one at its own position. NULL for a wider window. */
const letter_test *automaton_plain_test(const formula *letter);

/* A label has a line for each case: the variables that are marked, as in "@x", and then the tests
 * that hold or fail. Letter n, from 1, is "Wn" if it is more than a test. Its text is not escaped
 * for any format. */
typedef struct {
    uint32_t from, to;
    const char *label;
} automaton_edge;

/* {0} is empty. */
typedef struct {
    VEC(automaton_edge) edges; /* in ascending order, without those to the rejecting sink */
    arena labels;
} automaton_edges;

/* Too many to draw is EDUCE_LIMIT. */
MUST_USE educe_status automaton_edges_list(educe_job *job, const educe_automaton *drawn,
                                           automaton_edges *list);
void automaton_edges_release(automaton_edges *list);

#endif
