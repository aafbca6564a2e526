/* The order in which the steps of learning a network are taken. Failures are kept in the learner.
 */
#ifndef GRAMMAR_AUTO_NETWORK_GROW_H
#define GRAMMAR_AUTO_NETWORK_GROW_H

#include "grammar/auto/learner.h"

typedef struct network_learner network_learner;

MUST_USE educe_status network_learner_new(learner *l, network_learner **out);
void network_learner_free(network_learner *self);

/* False if the samples do not fall into tokens. */
bool network_learner_grow(network_learner *self);

/* Repairs the network for invalid inputs. Unless it is to insist, it tolerates rare faults. */
void network_learner_reject(network_learner *self, const word_list *invalid, bool insists);

/* The latest complete hypothesis, untidied, or NULL. */
const educe_grammar *network_learner_grammar(const network_learner *self);

#endif
