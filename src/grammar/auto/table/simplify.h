/* Makes the rows of the table few and short, which is what makes the grammar readable. */
#ifndef GRAMMAR_AUTO_SIMPLIFY_H
#define GRAMMAR_AUTO_SIMPLIFY_H

#include "grammar/auto/table/learner.h"

/* The language may grow a little, so a self-test must follow. */
void auto_simplify(learner *l);

#endif
