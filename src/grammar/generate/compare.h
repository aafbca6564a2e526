/* educe_grammar_compare in its stages, for a teacher, which wants short differences first. */
#ifndef GRAMMAR_GENERATE_COMPARE_H
#define GRAMMAR_GENERATE_COMPARE_H

#include "grammar/form/grammar.h"

#include <educe/samples.h>

/* As bits. They run in this order, until one finds a difference or proves that there is none. */
typedef enum {
    COMPARE_SHORTEST = 1,
    COMPARE_RANDOM = 2,
    COMPARE_EACH_RULE = 4
} compare_stage;

MUST_USE educe_status grammar_compare(educe_job *job, const educe_grammar *first,
                                      const educe_grammar *second, educe_compare_options bounds,
                                      unsigned stages, educe_comparison *out);

typedef struct {
    bool backwards; /* is far quicker if the grammars are deterministic from the right */
    size_t most;
    educe_status (*visit)(educe_job *job, void *user, educe_string text, bool in_first);
    void *user;
    size_t max_states; /* 0 for as many as an automaton may have */
} difference_search;

/* The shortest differences between plainly regular grammars, one for each state of their joint
 * automaton. `decided` is false if they are not regular, or if that automaton is too large. */
MUST_USE educe_status grammar_find_differences(educe_job *job, const educe_grammar *first,
                                               const educe_grammar *second,
                                               const difference_search *search, bool *decided);

#endif
