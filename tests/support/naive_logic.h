/* The meaning of a formula, straight from its definition: the twin of everything that applies a
 * rule. It tries every position for a quantifier and every subset for a set quantifier. */
#ifndef TESTS_SUPPORT_NAIVE_LOGIC_H
#define TESTS_SUPPORT_NAIVE_LOGIC_H

#include "rule/logic/rule.h"

enum {
    NAIVE_MAX_SET_RECORD = 20, /* the longest record for a formula with sets */
    NAIVE_MAX_DISTINCT = 32
};

/* Positions are file ranks, from 0. */
typedef struct {
    size_t length;
    const char *letters;     /* one byte for each position, for texts, classes and `starts` */
    const uint32_t *records; /* a key for each position, in any order; NULL for one record */
    /* If set, it decides texts, classes, regexes and numbers instead of `letters`. */
    bool (*passes)(const void *context, size_t position, const letter_test *test);
    const void *context;
    /* For rules that read values. A missing cell is "", and a missing time INT64_MIN. */
    const char *(*cell)(const void *context, size_t position, const char *field);
    const int64_t *times;
} naive_word;

/* The formula may be prepared or not, and bound or not. Quantifiers range over the record of
 * instances[0], or over the whole word if there are no instances. */
bool naive_holds(const formula *checked, const naive_word *word, const size_t *instances,
                 size_t instance_count, const size_t *parameters);

bool naive_rule_holds(const educe_rule *rule, const naive_word *word, const size_t *instances,
                      const size_t *parameters);

#endif
