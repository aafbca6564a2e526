/* The kinds of characters or bytes: two are of one kind if no literal or class tells them apart. */
#ifndef GRAMMAR_FORM_KINDS_H
#define GRAMMAR_FORM_KINDS_H

#include "grammar/form/grammar.h"

typedef struct {
    grammar_range letters;
    uint32_t kind;
} kind_range;

/* Letters that no literal or class has are left out. {0} is empty. */
typedef struct {
    VEC(kind_range) ranges; /* ascending */
    vec_u32 examples;       /* by kind */
} letter_kinds;

MUST_USE educe_status letter_kinds_find(educe_job *job, const educe_grammar *const *grammars,
                                        size_t count, letter_kinds *kinds);
void letter_kinds_release(letter_kinds *kinds);

#endif
