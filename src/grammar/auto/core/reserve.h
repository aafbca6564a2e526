/* Samples that are held back, so that recall can be measured on them. */
#ifndef GRAMMAR_AUTO_CORE_RESERVE_H
#define GRAMMAR_AUTO_CORE_RESERVE_H

#include "grammar/auto/core/inquiry.h"
#include "grammar/form/grammar.h"

enum {
    MAX_RESERVE = 100 /* samples, which tell a recall of 0.9 to within 0.03 */
};

/* All these take sorted lists, and append in the same order. */

/* One at random from each of so many runs of samples, so that all sizes are among them. */
MUST_USE educe_status strings_pick_evenly(educe_job *job, const string_list *all, size_t count,
                                          uint64_t seed, string_list *picked);
/* A fifth of them. */
MUST_USE educe_status reserve_pick(educe_job *job, const string_list *all, uint64_t seed,
                                   string_list *reserve);
MUST_USE educe_status reserve_leave_out(educe_job *job, const string_list *all,
                                        const string_list *reserve, string_list *others);

/* A survey of all samples may have put keywords into the grammar that only the reserve has. This
 * appends the samples of the reserve that have none of those, and so may count as accepted. */
MUST_USE educe_status reserve_find_unseen(educe_job *job, const educe_grammar *grammar,
                                          const string_list *taught, const string_list *reserve,
                                          string_list *unseen);

#endif
