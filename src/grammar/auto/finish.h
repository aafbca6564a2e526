/* The last steps from a hypothesis to the grammar that the user gets. */
#ifndef GRAMMAR_AUTO_FINISH_H
#define GRAMMAR_AUTO_FINISH_H

#include "grammar/auto/learner.h"

/* The grammar tidied and named, with the samples that it rejects as literal alternatives. `covered`
 * receives the count of the others. */
MUST_USE educe_status auto_finish(educe_job *job, const educe_grammar *plain,
                                  const educe_samples *samples, educe_grammar **out,
                                  uint64_t *covered);

/* The same for a grammar that is to be kept as it is. */
MUST_USE educe_status auto_finish_saved(educe_job *job, const educe_grammar *saved,
                                        const educe_samples *samples, educe_grammar **out,
                                        uint64_t *covered);

/* Makes the start a choice between the old one and another nonterminal. */
MUST_USE educe_status auto_add_other_start(educe_job *job, educe_grammar *grammar, uint32_t other);

MUST_USE educe_status auto_count_accepted(educe_job *job, educe_checker *checker,
                                          const educe_samples *inputs, size_t *count);

#endif
