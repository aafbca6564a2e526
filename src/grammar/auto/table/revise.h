/* Reconsiders early choices in the light of all that was learned since. */
#ifndef GRAMMAR_AUTO_REVISE_H
#define GRAMMAR_AUTO_REVISE_H

#include "grammar/auto/table/learner.h"

/* Takes out each rule in turn and explains afresh the evidence that is lost. The new model is kept
 * if it is smaller. */
void auto_revise(learner *l);

#endif
