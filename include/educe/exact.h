/* Learners with a guarantee: each searches every formula within stated bounds. The formulas speak
 * only of order and of letters, a letter being the whole text of a position. See docs/exact.md. */
#ifndef EDUCE_EXACT_H
#define EDUCE_EXACT_H

#include <educe/labels.h>
#include <educe/learn_index.h>
#include <educe/rule.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    EDUCE_EXACT_MAX_RANK = 6,
    EDUCE_EXACT_MAX_ARITY = 8,
    EDUCE_EXACT_MAX_PARAMETERS = 32,
    EDUCE_EXACT_MAX_POSITIONS = 50000000 /* for the logics that read all of the data */
};

typedef enum educe_logic {
    /* These two read all of the data, and find a formula that fits every label or prove that there
     * is none. Their cost is exponential in the parameters, and a tower in the rank. */
    EDUCE_LOGIC_FIRST_ORDER = 0,
    EDUCE_LOGIC_MSO,
    /* These two read only the labelled positions, and find the formula with the least error. */
    EDUCE_LOGIC_QUANTIFIER_FREE,
    /* For one instance variable. An existential formula picks a few intervals of each letter, and
     * the result spells those out with parameters at their ends. So it may need more parameters
     * than that formula has, and its error is the least among rules of its own form. */
    EDUCE_LOGIC_EXISTENTIAL
} educe_logic;

typedef struct educe_exact_options {
    educe_logic logic;
    unsigned rank;       /* the most nested quantifiers, for the first two logics */
    unsigned parameters; /* the most that the rule may have */
    unsigned arity;      /* the positions in each label; 0 stands for 1 */
    const char *column;  /* whose cell is a row's letter; needed if there are several */
    /* Of the data, or NULL. It spares reading all of that up to rank 2, or up to rank 1 with
     * parameters, if there are at most 1,024 different letters. */
    const educe_learn_index *index;
    uint64_t reserved[16];
} educe_exact_options;

typedef struct educe_exact_result {
    /* With values for its parameters. The caller frees it. NULL if it is proved that no formula
     * within the bounds fits the labels. */
    educe_rule *rule;
    unsigned rank; /* what the rule needed */
    uint64_t labels;
    uint64_t errors; /* the labels that the rule contradicts */
    double error_weight;
    uint64_t reserved[8];
} educe_exact_result;

/* Prefers a short formula, but does not promise the shortest. A search that would take more than a
 * few seconds or about 800 MB is EDUCE_LIMIT: it then proves nothing. */
EDUCE_API EDUCE_MUST_USE educe_status educe_rule_exact(educe_job *job, educe_data *data,
                                                       const educe_labels *labels,
                                                       const educe_exact_options *options,
                                                       educe_exact_result *out);

#ifdef __cplusplus
}
#endif

#endif
