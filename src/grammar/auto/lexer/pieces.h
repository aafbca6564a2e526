/* Runs of classes of letters, and how one is learned from an example. */
#ifndef GRAMMAR_AUTO_LEXER_PIECES_H
#define GRAMMAR_AUTO_LEXER_PIECES_H

#include "grammar/auto/lexer/lexicon.h"

#define NO_MATCH SIZE_MAX

/* A place in a token of some type, where other text is tried. */
typedef struct {
    lexicon *lex;
    uint8_t type;
    word before, after;
    word separator;    /* precedes each letter of a group that is tried at once */
    const lexeme *own; /* if not NULL, the token is tried in its own sample instead of in a host */
    bool is_narrow;    /* it takes one letter at a time */
} token_gap;

bool lexer_gap_takes(const token_gap *place, word text);
/* The candidates that the place takes, tried in groups. */
byteset lexer_gap_sift(const token_gap *place, byteset candidates);

/* What does not fit is dropped, which leaves a run that fails to match its example. */
void lexer_run_add(piece_run *run, byteset letters, grammar_repeat repeat);
void lexer_run_add_literal(piece_run *run, word text);

/* Where the run ends if each piece takes all that it can, or NO_MATCH. */
size_t lexer_run_match(const piece_run *run, word text, size_t from);

/* How far the units of a form get. */
size_t lexer_match_units(const token_form *form, word body, size_t from);

/* Where a token of the form ends, or `from` if there is none. */
size_t lexer_match_form(const token_form *form, word input, size_t from);

/* Appends pieces for a text that the place takes, as general as the oracle allows. */
void lexer_run_generalise(piece_run *run, token_gap place, word text);

#endif
