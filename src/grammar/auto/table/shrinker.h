/* What the two halves of shrinking share: shrink.c tries one edit at a time, and shrink_batch.c
 * many at once. */
#ifndef GRAMMAR_AUTO_SHRINKER_H
#define GRAMMAR_AUTO_SHRINKER_H

#include "grammar/auto/table/prior.h"

typedef struct {
    learner *learner;
    word_list *trail;
    word current;
    atom_list atoms; /* of `current` */
    text_buffer candidate;
    size_t steps;
    size_t focus_from, focus_to; /* the model explains what lies outside */
    bool is_plain;               /* a simple rule would do for what lies inside */
} shrinker;

/* Edits must lower it. Letters and digits are simpler than marks, and gaps count for little. */
size_t auto_word_weight(const learner *l, word w);

/* Appends to the candidate. With `apart`, a blank goes first if letters would fuse. */
void auto_shrinker_add(shrinker *state, word added, bool apart);

/* Makes the candidate the current word if it is lighter, valid and missed. */
bool auto_shrinker_try(shrinker *state, unsigned patience);

/* Names an edit by its near surroundings, so that its failure is remembered in other words. */
uint64_t auto_edit_signature(word w, size_t from, size_t to, word inserted);

/* Each of these replaces as many things at once as it can: phrases by the simplest of their kind,
 * gaps by nothing, and names and quotations by their beginnings. */
bool auto_shrink_phrases(shrinker *state);
bool auto_shrink_gaps(shrinker *state);
bool auto_shrink_names(shrinker *state);

#endif
