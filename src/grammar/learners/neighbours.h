/* Which letters are known to stand side by side in members of the language.
 *
 * Nearly all the queries of a large table are jumbles. So there, a string with two neighbours that
 * no known member has is taken as rejected without asking. Letters that can replace each other
 * count as one, or a large vocabulary would have too many pairs to be seen. The language has
 * finitely many pairs and the samples show them all in the end, so no limit changes. */
#ifndef GRAMMAR_LEARNERS_NEIGHBOURS_H
#define GRAMMAR_LEARNERS_NEIGHBOURS_H

#include "grammar/learners/learning.h"

/* One place of a letter. */
typedef struct {
    uint32_t object, position;
} letter_place;

/* {0} knows nothing. */
typedef struct {
    map64 pairs; /* of letters */
    size_t sorted_objects;
    map64 classes;                     /* by letter */
    VEC(letter_place) representatives; /* by class */
    map64 class_pairs;
} neighbours;

void neighbours_release(neighbours *known);

MUST_USE educe_status neighbours_note_member(educe_job *job, neighbours *known,
                                             const signature *sig, token_string object);

/* Takes in the run's new objects, asks which classes their letters are of, and brings what is
 * allowed up to date. */
MUST_USE educe_status neighbours_update(educe_job *job, neighbours *known, learning *run);

/* Grows with what is allowed. */
static inline size_t neighbours_allowed_count(const neighbours *known) {
    return known->class_pairs.count;
}

bool neighbours_allow_object(const neighbours *known, const signature *sig, token_string object);
/* If not, they allow it in no context. */
bool neighbours_allow_value(const neighbours *known, const signature *sig, uint32_t value);

#endif
