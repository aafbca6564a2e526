/* Small random edits of a text, by words or by letters. They need no parse, so they also work on
 * what is broken already. A word is a run of letters and digits, or any other single letter. */
#ifndef GRAMMAR_GENERATE_EDIT_H
#define GRAMMAR_GENERATE_EDIT_H

#include "base/random.h"
#include "grammar/generate/generate.h"

static inline bool is_word_letter(uint32_t letter) {
    return (letter | 0x20) - 'a' < 26 || letter - '0' < 10 || letter == '_';
}

/* Where the word that begins at `start` ends. */
size_t word_end(token_string text, size_t start);

typedef struct {
    interner words; /* to insert: the grammar's literals, as letters */
    bool is_binary;
} editor;

MUST_USE educe_status editor_init(educe_job *job, editor *work, const educe_grammar *grammar);
void editor_release(editor *work);

/* Deletes, doubles, replaces or inserts a word. */
MUST_USE educe_status editor_change_word(educe_job *job, const editor *work, rng *random,
                                         vec_u32 *text);
/* Deletes, replaces or inserts a letter. */
MUST_USE educe_status editor_change_letter(educe_job *job, const editor *work, rng *random,
                                           vec_u32 *text);

#endif
