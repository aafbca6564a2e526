/* Makes a rule of each thing that two grammars may differ in, so that covering the rules tries it.
 * The result is only a source of strings to try: its language is not quite the same. */
#ifndef GRAMMAR_GENERATE_VARIATIONS_H
#define GRAMMAR_GENERATE_VARIATIONS_H

#include "grammar/form/kinds.h"

/* Each class becomes a choice of its kinds, and each repeat a choice of none, one and two, until
 * there are `max_rules`. With `with_exceptions`, a token also has the strings that it excepts. */
MUST_USE educe_status grammar_spell_out_variations(educe_job *job, const educe_grammar *grammar,
                                                   const letter_kinds *kinds, bool with_exceptions,
                                                   size_t max_rules, educe_grammar **out);

#endif
