/* A first guess at the tokens of a word. It only orders the search and saves queries: no rule is
 * bound by it, and every step can fall back to single letters. */
#ifndef GRAMMAR_AUTO_ATOMS_H
#define GRAMMAR_AUTO_ATOMS_H

#include "grammar/auto/table/learner.h"

typedef enum {
    ATOM_MARK,  /* any other single letter */
    ATOM_BLANK, /* white space, or a comment */
    ATOM_NAME,  /* letters, digits and underscores */
    ATOM_KEYWORD,
    ATOM_QUOTED
} atom_kind;

/* A key says what kind of thing an atom begins or ends with. Below KEY_KEYWORD it is a letter. */
enum {
    KEY_KEYWORD = BYTESET_SIZE,
    KEY_QUOTED = KEY_KEYWORD + MAX_KEYWORDS,
    KEY_EDGE = KEY_QUOTED + BYTESET_SIZE
};

typedef struct {
    uint32_t from, to;
    uint16_t first_key, last_key;
    atom_kind kind;
} atom;

typedef VEC(atom) atom_list;

/* The letters that come in pairs on nearly every line of the samples that has them. */
byteset auto_find_quotes(const learner *l);

/* Replaces the contents of the list. */
void auto_atoms(learner *l, word w, atom_list *atoms);

/* The places of a short word that lie within a keyword, and those that lie within quotes. */
byteset auto_places_in_keywords(learner *l, word w);
byteset auto_places_in_quotes(learner *l, word w);
bool auto_is_within_quotes(learner *l, word w, size_t place);

/* Whether the site is a digit of an escape such as \x41 in quotes, at least the second letter after
 * the backslash. Nothing but a digit of some base stands there. */
bool auto_is_digit_of_escape(learner *l, site where);

/* Where a span that begins at `from` may end without entering or leaving a quotation. */
byteset auto_places_level_with(const byteset *in_quotes, size_t from);

/* The number of the keyword, or MAX_KEYWORDS. */
size_t auto_find_keyword(const learner *l, word text);

#endif
