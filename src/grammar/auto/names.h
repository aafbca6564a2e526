/* Names the definitions of a tidied grammar after what they look like. */
#ifndef GRAMMAR_AUTO_NAMES_H
#define GRAMMAR_AUTO_NAMES_H

#include "grammar/form/grammar.h"

MUST_USE educe_status auto_name_rules(educe_job *job, educe_grammar *grammar);

/* Writes tiny groups in place wherever they are called, so that they need no names. It spoils
 * `grammar`. */
MUST_USE educe_status auto_unshare_groups(educe_job *job, educe_grammar *grammar,
                                          educe_grammar **out);

#endif
