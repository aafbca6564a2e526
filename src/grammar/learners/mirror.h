/* A regular grammar that is deterministic from one end, made deterministic from the other. By
 * Brzozowski's theorem that automaton is minimal, and it may be exponentially smaller or larger. */
#ifndef GRAMMAR_LEARNERS_MIRROR_H
#define GRAMMAR_LEARNERS_MIRROR_H

#include "grammar/learners/draft.h"

/* Replaces the draft if the other one is smaller. Its one constant must be the empty string. */
MUST_USE educe_status draft_mirror_if_smaller(educe_job *job, draft *grammar, bool to_forwards);

#endif
