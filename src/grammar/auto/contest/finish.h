/* Adds to a learned grammar what its rules lack. */
#ifndef GRAMMAR_AUTO_CONTEST_FINISH_H
#define GRAMMAR_AUTO_CONTEST_FINISH_H

#include "grammar/auto/core/inquiry.h"
#include "grammar/form/grammar.h"

/* One that accepts nothing. */
MUST_USE educe_status auto_empty_grammar(educe_job *job, educe_encoding encoding,
                                         educe_grammar **out);

/* Makes the grammar accept these strings too, by listing them in a token. */
MUST_USE educe_status auto_list_unexplained(educe_job *job, educe_grammar *grammar,
                                            const string_list *missed);

/* Makes the start a choice between the old one and another nonterminal. */
MUST_USE educe_status auto_add_other_start(educe_job *job, educe_grammar *grammar, uint32_t other);

#endif
