/* Finds out from the samples what may stand between tokens. */
#ifndef GRAMMAR_AUTO_LAYOUT_H
#define GRAMMAR_AUTO_LAYOUT_H

#include "grammar/auto/table/learner.h"

/* The first step of learning. Finds the white space and the comments that most gaps allow, and
 * whether the empty input is valid. */
void auto_find_layout(learner *l);

/* Finds out whether names and keywords need a gap between them. The keywords must be known. */
void auto_find_fusion(learner *l);

/* Forbids each letter of `left` to touch each of `right` at the gaps that keep letters apart. */
void auto_add_fusion(layout *spacing, byteset left, byteset right);

/* What a token or comment may be made of besides letters and digits, in groups that tend to be
 * accepted or refused together. Returns their count. */
enum {
    MAX_LETTER_GROUPS = 4
};
size_t auto_odd_letter_groups(const learner *l, byteset groups[MAX_LETTER_GROUPS]);

/* The letters and digits, and then those groups. */
enum {
    ALL_LETTER_GROUPS = 3 + MAX_LETTER_GROUPS
};
void auto_all_letter_groups(const learner *l, byteset groups[ALL_LETTER_GROUPS]);

#endif
