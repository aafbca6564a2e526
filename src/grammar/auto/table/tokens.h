/* Learns, tests and narrows tokens: runs of letters from classes. Anything more complex, such as a
 * number with a fraction or a string with escapes, is made of rules without gaps. */
#ifndef GRAMMAR_AUTO_TOKENS_H
#define GRAMMAR_AUTO_TOKENS_H

#include "grammar/auto/table/learner.h"

enum {
    MAX_TOKEN_PROBES = 5
};

/* Finds the token that may stand in for the text of a site. `base` receives a member
 * of one letter. With `only_missed`, letters that the model parses anyway are left out. False if
 * the letter must be as it is. */
bool auto_learn_token(learner *l, site where, bool only_missed, token_shape *pattern,
                      uint8_t *base);

/* Whether each letter of the site's text may be repeated in the way that those of a token can. */
bool auto_may_be_token(learner *l, site where);

/* The index-th of a few members that between them show the whole token, the most telling first.
 * It is empty if there are fewer. */
word auto_token_probe(const learner *l, const rule *owner, size_t index, word_room *room);

/* Asks each token about the keywords that it matches and has not been asked about. */
void auto_exclude_keywords(learner *l);

/* Makes the token drop a text that is rejected at its own site. */
bool auto_narrow_token(learner *l, size_t rule_number, word text);

#endif
