/* Random fitting tasks, and the best fit of one by trying every tuple of parameters. */
#ifndef TESTS_RULE_FIT_CASES_H
#define TESTS_RULE_FIT_CASES_H

#include "support/naive_logic.h"
#include "support/random_rule.h"

#include <educe/fit.h>

enum {
    CASE_LENGTH = 200,
    CASE_LABELS = 12,
    CASE_ARITY = 3,
    CASE_PARAMETERS = 8,
    CASE_FILES = 3
};

typedef enum {
    CASE_BYTES,
    CASE_LINES, /* in several files */
    CASE_FASTA,
    CASE_GROUPED
} case_kind;

typedef struct {
    size_t positions[CASE_ARITY];
    bool yes;
    unsigned weight;
} case_label;

typedef struct {
    case_kind kind;
    char letters[CASE_LENGTH];
    uint32_t records[CASE_LENGTH];
    char names[CASE_LENGTH][24]; /* each position as people write it */
    naive_word word;
    char *text;
    educe_rule *rule;
    educe_data *data;
    case_label examples[CASE_LABELS];
    size_t example_count;
    educe_labels *labels;
} fit_case;

const char *fit_case_alphabet(case_kind kind);

/* Writes files into the working folder, and takes over the rule's text. The labels follow random
 * parameters, but for one in `noise`, which is 0 for none. */
void fit_case_draw(educe_job *job, rng *random, case_kind kind, size_t length, char *text,
                   unsigned noise, fit_case *made);
void fit_case_release(fit_case *c);

size_t fit_case_position(const fit_case *c, const char *name);
unsigned fit_case_cost(const fit_case *c, const size_t *parameters);

typedef struct {
    unsigned cost;
    size_t first[CASE_PARAMETERS], last[CASE_PARAMETERS], chosen[CASE_PARAMETERS];
} naive_fit;

naive_fit fit_case_solve(const fit_case *c, educe_tie_break ties);

#endif
