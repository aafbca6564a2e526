/* A grammar prepared for the enumerator: short rules without repeats, and the order in which its
 * nonterminals are filled at each length. */
#ifndef GRAMMAR_GENERATE_STAGES_H
#define GRAMMAR_GENERATE_STAGES_H

#include "grammar/form/analysis.h"

typedef struct {
    const grammar_item *parts; /* what has to be chosen: classes, and calls, also for children */
    uint32_t part_count, last_call;
    uint32_t least_length;
    bool copies;
} stage_rule;

typedef struct {
    educe_grammar *grammar;
    grammar_index index;
    stage_rule *rules;
    uint32_t *lengths;      /* by nonterminal: its least */
    uint32_t *surroundings; /* the fewest letters around it in a string, or COST_NEVER */
    size_t most_surroundings, longest_rule;
    digraph_components groups; /* of nonterminals that pass tuples to each other at one length */
    vec_u64 order;             /* the groups, in the low halves */
} enumeration_stages;

MUST_USE educe_status enumeration_stages_make(educe_job *job, const educe_grammar *grammar,
                                              enumeration_stages *stages);
void enumeration_stages_release(enumeration_stages *stages);

#endif
