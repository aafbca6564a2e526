/* Equivalence queries. A teacher compares the hypothesis with its own grammar. With a plain oracle,
 * the hypothesis's own strings are put to it, shortest first. */
#ifndef GRAMMAR_LEARNERS_EQUIVALENCE_H
#define GRAMMAR_LEARNERS_EQUIVALENCE_H

#include "grammar/learners/learning.h"

typedef struct {
    interner objects;
    vec_u8 members;   /* for each: whether it is in the language, and the hypothesis lacks it */
    bool from_chosen; /* negative ones come from the chosen rules alone */
} counterexamples;

static inline void counterexamples_release(counterexamples *found) {
    interner_release(&found->objects);
    free(found->members.items);
    *found = (counterexamples){0};
}

/* `found` starts as {0}, and stays empty if the hypothesis passes. The report then says how far it
 * was checked. The hypothesis is the pruned draft, but with `whole_draft` the shortest strings of
 * all the rules are checked first, which saves pruning drafts that are plainly wrong. */
MUST_USE educe_status equivalence_check(educe_job *job, learning *run, bool whole_draft,
                                        counterexamples *found);

/* The same for a hypothesis that needs all its rules. If it and the teacher are regular, there are
 * up to `most` counterexamples, of either kind; `backwards` says from which end it is
 * deterministic.
 */
MUST_USE educe_status equivalence_check_automaton(educe_job *job, learning *run, bool backwards,
                                                  size_t most, counterexamples *found);

/* Whether the teacher finds no difference from the chosen rules. */
MUST_USE educe_status equivalence_confirm(educe_job *job, learning *run, bool *equal);

/* Puts random strings of the grammar to the oracle, and reports how many it accepts. */
MUST_USE educe_status equivalence_measure_precision(educe_job *job, learning *run,
                                                    const educe_grammar *grammar);

#endif
