/* Parsing by decomposition, with a back-pointer for each pair of a value and a nonterminal. Of an
 * object's derivations it finds one that leans as far as possible on the draft's chosen rules. */
#ifndef GRAMMAR_LEARNERS_DERIVATION_H
#define GRAMMAR_LEARNERS_DERIVATION_H

#include "grammar/learners/draft.h"

typedef struct deriver deriver;

/* A node of the last derivation found: a nonterminal that yields a value. */
typedef struct {
    uint32_t node, nonterminal;
} derivation_item;

MUST_USE educe_status deriver_new(educe_job *job, deriver **out);
/* For AUTO. */
void deriver_release(deriver **parser);
size_t deriver_bytes(const deriver *parser);

/* Most of the time goes into splitting, so it pays to leave functions out. */
typedef enum {
    ANY_FUNCTION,
    CHOSEN_FUNCTIONS /* those of the chosen rules */
} deriver_scope;

/* Takes time in proportion to signature_split_cost. The draft may change between calls. */
MUST_USE educe_status deriver_find(educe_job *job, deriver *parser, const draft *grammar,
                                   deriver_scope scope, token_string object, derivation_item *root,
                                   bool *found);

uint32_t derivation_rule(const deriver *parser, derivation_item item);
uint32_t derivation_value(const deriver *parser, derivation_item item);
derivation_item derivation_child(const deriver *parser, derivation_item item, size_t index);

#endif
