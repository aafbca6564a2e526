/* Asks about strings of tokens, and remembers the answers.
 *
 * Most strings that confirm a rule are valid. Where inputs may follow each other in some wrapper,
 * as in `do ... end`, many are therefore asked as one. */
#ifndef GRAMMAR_AUTO_CORPUS_ANSWERS_H
#define GRAMMAR_AUTO_CORPUS_ANSWERS_H

#include "grammar/auto/corpus/phrase.h"

typedef struct {
    lexicon *lex;
    map64 known; /* by hash: 1 if valid, and otherwise 0 */
    bool has_wrapper;
    context wrapper;
    /* What nearly all inputs begin and end with, and a query has only once: `package p`, say. */
    context frame;
    vec_phrases invalid; /* a few short ones, for choosing the wrapper */
} answers;

void answers_release(answers *v);

static inline bool answer_is(const answers *v, span string, bool is_valid) {
    return map_get(&v->known, span_hash(string)) == is_valid;
}

bool answers_ask(answers *v, span string);
/* Does not trust an answer that the string got in company. */
bool answers_ask_alone(answers *v, span string);

/* The number of an invalid string, or `count`. Earlier ones are asked first. */
size_t answers_first_invalid(answers *v, const span *strings, size_t count);

/* Takes the first candidate in which the valid strings stay valid together, and invalid ones stay
 * invalid between them. */
void answers_choose_wrapper(answers *v, const vec_contexts *candidates, const vec_phrases *valid);

#endif
