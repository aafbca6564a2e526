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

#endif
