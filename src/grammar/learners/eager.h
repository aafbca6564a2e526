/* Learning from a teacher where each object has one derivation: automata of strings and of trees.
 *
 * The classes of values of a regular language are the states of the automaton that reads it
 * backwards, and those of contexts are the states of the one that reads it forwards. Either may
 * have exponentially more than the other. So a learner begins with its own side, and once that is
 * large the two take turns, each resting while the other catches up. */
#ifndef GRAMMAR_LEARNERS_EAGER_H
#define GRAMMAR_LEARNERS_EAGER_H

#include "grammar/learners/sifter.h"

/* False if it does not apply. The signature must be unused. */
bool eager_start(learning *run, sifter *sieve, sifter *resting);

MUST_USE educe_status eager_advance(educe_job *job, learning *run, sifter *sieve, sifter *resting);

#endif
