/* A grammar in two levels, as tools with a lexer want it: terminals, each an automaton over kinds
 * of letters, and phrases over those terminals.
 *
 * It means what the grammar means. Any number of skips may stand before, between and after the
 * terminals, and no two neighbours may touch. Nothing is said yet about longest matches. */
#ifndef GRAMMAR_EXPORT_LEXER_TERMINALS_H
#define GRAMMAR_EXPORT_LEXER_TERMINALS_H

#include "grammar/export/lexer/fsm.h"
#include "grammar/form/kinds.h"

/* Letters that %apart treats alike have one side: as the left of two letters, and as the right.
 * Side 0 touches nothing. */
enum {
    MOST_SIDES = 64
};

typedef struct {
    fsm words;        /* reduced; it accepts something, but not the empty string */
    const char *name; /* or NULL */
    bool is_skip;
    bool is_blank; /* a skip of one letter that touches nothing and begins no other skip */
    bool is_last;  /* it ends the input, with no gap after it */
    bool is_inner; /* a stretch of a terminal that goes on: no skip may follow, and nothing touches
                    */
    bool is_cut;   /* a lexer must read it a letter at a time */
    uint8_t first_side, last_side; /* once the layout is spelled out */
} terminal;

typedef VEC(terminal) terminal_list;

typedef struct {
    educe_grammar *source; /* owns the names, and numbers classes for printing */
    letter_kinds kinds;
    uint8_t *left_sides, *right_sides; /* by kind */
    uint64_t touches[MOST_SIDES];      /* by left side: the right sides, as bits */
    terminal_list terminals;
    interner numbers;       /* of the terminals */
    educe_grammar *phrases; /* tidy; each of its tokens is a terminal, and it has no layout */
} token_form;

/* Takes a context-free grammar of characters or bytes. An empty language is EDUCE_BAD_INPUT. */
MUST_USE educe_status token_form_make(educe_job *job, const educe_grammar *grammar,
                                      token_form *form);
void token_form_release(token_form *form);
void terminal_list_release(terminal_list *terminals);

/* Numbers the terminal for the model with these words, which need not be reduced. It is
 * GRAMMAR_NONE if they are none. Terminals that differ only in their names are one. */
MUST_USE educe_status token_form_add(educe_job *job, token_form *form, terminal model,
                                     const fsm *words, uint32_t *number);

static inline bool kinds_touch(const token_form *form, uint8_t left_side, uint32_t right_kind) {
    return form->touches[left_side] >> form->right_sides[right_kind] & 1;
}

/* The letters of these kinds, as a TOKEN or CLASS item of the source. */
MUST_USE educe_status token_form_letters(educe_job *job, const token_form *form,
                                         const uint32_t *kinds, size_t count, grammar_item *item);

/* The next three are for a lexer that tries each terminal by itself, and can look ahead. */

/* Splits skips by their last letters, so that one kind of comment cannot run on into another. */
MUST_USE educe_status token_form_part_skips(educe_job *job, token_form *form);

/* Makes each terminal that is cut a phrase over its stretches from one possible end to the next,
 * and leaves the layout as it is. It does nothing, and `fits` is false, if a skip is cut or could
 * begin between two such stretches. */
MUST_USE educe_status token_form_cut_in_place(educe_job *job, token_form *form, bool *fits);

/* Where a rule of the start ends in an optional terminal, makes that and its gap one last terminal.
 */
MUST_USE educe_status token_form_close_end(educe_job *job, token_form *form);

/* Replaces each terminal t in the phrases by a call of nonterminal `first` + t. */
MUST_USE educe_status phrases_call_terminals(educe_job *job, educe_grammar *phrases,
                                             uint32_t first);

/* Makes the layout part of the phrases: skips become ordinary terminals, and each terminal is split
 * until all its words have the same two sides. With `cuts`, those that are cut become phrases over
 * single letters. */
MUST_USE educe_status token_form_spell(educe_job *job, token_form *form, bool cuts);

#endif
