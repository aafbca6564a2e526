/* educe_grammar_compare in its stages, for a teacher, which wants short differences first. */
#ifndef GRAMMAR_GENERATE_COMPARE_H
#define GRAMMAR_GENERATE_COMPARE_H

#include "grammar/form/grammar.h"

/* As bits. They run in this order, until one finds a difference or proves that there is none. */
typedef enum {
    COMPARE_SHORTEST = 1,
    COMPARE_RANDOM = 2,
    COMPARE_EACH_RULE = 4
} compare_stage;

MUST_USE educe_status grammar_compare(educe_job *job, const educe_grammar *first,
                                      const educe_grammar *second, educe_compare_options bounds,
                                      unsigned stages, educe_comparison *out);

#endif
