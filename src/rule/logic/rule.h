/* A parsed rule: its text, its variables and its formula. */
#ifndef LOGIC_RULE_H
#define LOGIC_RULE_H

#include "rule/logic/formula.h"
#include "rule/sequence/settings.h"

#include <educe/rule.h>

typedef struct {
    char *name;
    char *value;          /* of a parameter, as a position is written; NULL if unset */
    size_t name_end, end; /* the bytes between hold " = value" in the text that was parsed */
} rule_variable;

/* A call of a `let` that is one alternative of the whole rule. */
typedef struct {
    const char *name;
    const formula *body;
} rule_case;

typedef VEC(rule_case) case_list;
typedef VEC(sequence_setting) setting_list;

struct educe_rule {
    char *source; /* the file's name, for messages */
    char *text;
    size_t size;
    /* The tokens alone, without comments, layout, settings or parameter values. It parses to the
     * same formula, and is the identity of an index. */
    char *canonical;
    size_t instance_count, parameter_count;
    VEC(rule_variable) variables; /* the instance variables, then the parameters */
    formula_store store;
    const formula *body; /* not yet prepared for a unit */
    case_list cases;

    setting_list settings;               /* their texts are in the store */
    size_t settings_start, settings_end; /* of the `data` line in the text that was parsed */
    char *origin;  /* the name and the mark of the data that the parameters belong to, or NULL */
    bool restated; /* those two are no longer what the text says */
};

/* Copies a setting into the rule's store, and appends it to a list. */
MUST_USE educe_status rule_add_setting(educe_job *job, educe_rule *rule, setting_list *list,
                                       sequence_setting setting);

/* For AUTO. */
void rule_release(educe_rule **rule);

/* The rule's formula for data of one unit, in the caller's store. */
MUST_USE educe_status rule_prepare(const educe_rule *rule, educe_unit unit, formula_store *store,
                                   const formula **out);

/* Appends "rule(x; y1) = ...", a whole rule for a formula with the default names. */
MUST_USE educe_status rule_print(educe_job *job, text_buffer *text, const formula *body,
                                 size_t instance_count, size_t parameter_count);

#endif
