/* A parsed rule: its text, its variables and its formula. */
#ifndef LOGIC_RULE_H
#define LOGIC_RULE_H

#include "logic/formula.h"

#include <educe/rule.h>

typedef struct {
    char *name;
    char *value;          /* of a parameter, as a position is written; NULL if unset */
    size_t name_end, end; /* the bytes between hold " = value" in the text that was parsed */
} rule_variable;

struct educe_rule {
    char *source; /* the file's name, for messages */
    char *text;
    size_t size;
    /* The tokens alone, without comments, layout or parameter values. It parses to the same
     * formula, and is the identity of an index. */
    char *canonical;
    size_t instance_count, parameter_count;
    VEC(rule_variable) variables; /* the instance variables, then the parameters */
    formula_store store;
    const formula *body; /* not yet prepared for a unit */
};

/* For AUTO. */
void rule_release(educe_rule **rule);

/* The rule's formula for data of one unit, in the caller's store. */
MUST_USE educe_status rule_prepare(const educe_rule *rule, educe_unit unit, formula_store *store,
                                   const formula **out);

/* Appends "rule(x; y1) = ...", a whole rule for a formula with the default names. */
MUST_USE educe_status rule_print(educe_job *job, text_buffer *text, const formula *body,
                                 size_t instance_count, size_t parameter_count);

#endif
