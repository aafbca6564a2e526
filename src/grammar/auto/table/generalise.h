/* Turns literal text in rules into slots and tokens. */
#ifndef GRAMMAR_AUTO_GENERALISE_H
#define GRAMMAR_AUTO_GENERALISE_H

#include "grammar/auto/table/learner.h"

/* Adds a rule for the literal text of a site to a slot, and learns its gaps. Returns the rule, or
 * NO_RULE if the text has too many parts. */
size_t auto_add_literal_rule(learner *l, size_t slot_number, site where);

/* Adds a token for the text of a site to a slot, if the text is one. Returns it or NO_RULE. */
size_t auto_add_token_rule(learner *l, size_t slot_number, site where);

/* Opens a slot wherever a part of the rule is a phrase and another phrase of its kind fits there.
 * Then makes tokens of the letters that may vary. True if anything changed. */
bool auto_generalise_rule(learner *l, size_t rule_number);

/* The same for every rule, with the table filled in between, until nothing changes. */
void auto_generalise(learner *l);

#endif
