/* Finds out whether indentation carries structure, and what else must be known to find the lines.
 */
#ifndef GRAMMAR_AUTO_LENSES_LINES_H
#define GRAMMAR_AUTO_LENSES_LINES_H

#include "grammar/auto/lenses/view.h"

/* Sets the view's indentation, if the oracle confirms one. */
void lines_find(view *v);

#endif
