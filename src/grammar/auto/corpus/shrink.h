/* Cuts valid inputs down to witnesses: the smallest that still show something new. */
#ifndef GRAMMAR_AUTO_CORPUS_SHRINK_H
#define GRAMMAR_AUTO_CORPUS_SHRINK_H

#include "grammar/auto/corpus/answers.h"

#define NOTHING_NEW SIZE_MAX

typedef struct {
    answers *oracle;
    map64 seams;    /* the two and three tokens in a row that the corpus has */
    map64 failures; /* of edits that look alike, less their successes */
    symbol commonest;
    /* Short valid strings that were met on the way down. Unlike witnesses they are still much like
     * the files, so they show what a change to the rules would cost. */
    vec_phrases excerpts;
} shrinker;

/* A phrase that may stand for the tokens [from, to). */
typedef struct {
    size_t from, to;
    phrase with;
} substitute;

typedef VEC(substitute) vec_substitutes;

typedef struct {
    void *context;
    /* The place of the first token that is new, which may be the size; or NOTHING_NEW. */
    size_t (*find_new)(void *context, span string);
    /* May be NULL. Appends substitutes for parts of a short string. */
    void (*suggest)(void *context, span string, vec_substitutes *found);
    /* Gets each witness. Afterwards it is no longer new, unless this says false. */
    bool (*learn)(void *context, span witness);
    bool takes_any; /* whatever it finds new is in the corpus, so any such thing will do */
} curiosity;

void shrinker_release(shrinker *s);
/* Notes the seams of a valid string. */
void shrinker_note(shrinker *s, span string);
bool shrinker_has_pair(const shrinker *s, symbol left, symbol right);

/* Takes witnesses from a valid string until nothing in it is new. A part that teaches nothing is
 * cut out, so that the rest still does. */
void shrinker_exhaust(shrinker *s, span string, const curiosity *wanted);

#endif
