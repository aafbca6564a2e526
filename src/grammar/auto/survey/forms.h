/* How the tokens of a family may be spelled: patterns that are grown from the corpus's own tokens,
 * with each step confirmed in a few hosts. */
#ifndef GRAMMAR_AUTO_SURVEY_FORMS_H
#define GRAMMAR_AUTO_SURVEY_FORMS_H

#include "grammar/auto/survey/lexicon.h"

/* In a set, these stand for the letters beyond ASCII that words are made of, and for all others. */
enum {
    FOREIGN_LETTER = 128,
    FOREIGN_MARK,
    MOST_RUNS = 40
};

/* `count` letters of a set, or that many or more; or one of the other things. */
typedef struct {
    byteset letters;
    uint8_t count;
    bool has_more;
    uint8_t loop;   /* so many runs after this one stand once or more */
    uint8_t quoted; /* the number of a quoted form, plus one */
    word literal;
} form_run;

typedef struct {
    size_t count;
    form_run runs[MOST_RUNS];
    bool is_partial; /* some of its kind's places refuse it */
} form;

typedef VEC(form) vec_forms;

typedef struct {
    const region *kind;
    byteset plain;
    vec_forms escapes; /* and whatever else is longer than a letter */
    bool may_be_empty;
    bool bars_opener;
} quoted_form;

typedef struct {
    lexicon *lex;
    VEC(vec_forms) of_kind;
    VEC(quoted_form) quoted;
    vec_u32 comments; /* numbers of quoted forms */
    byteset blanks;
    bool takes_newline, takes_return_newline;
} spellings;

void spellings_release(spellings *all);

/* A text is valid if it is in each of these. */
typedef struct {
    prober *p;
    host hosts[MOST_HOSTS];
    size_t count;
} venue;

#define VENUE_ASK(where, ...) venue_ask(where, WORD_ARRAY(__VA_ARGS__))
bool venue_ask(const venue *where, const word *parts, size_t count);
/* The same hosts, with this text on both sides of their holes. */
venue venue_within(const venue *outer, word before, word after);

/* Finds the forms of a family, which cover all its members and the guesses that are valid. */
void forms_learn(spellings *all, symbol kind, const venue *where, const vec_u32 *members);
/* Finds the letters of gaps, and the forms of comments. The hosts' holes are for a gap and for a
 * line end. */
void forms_learn_gaps(spellings *all, host gap, host line_end);

/* For a draft: forms for all families and gaps that just cover the corpus, without asking. */
void forms_assume(spellings *all, lexicon *lex);

/* Adds a random text of the form to the prober's query. */
void form_draw(const spellings *all, const form *pattern);
void quoted_draw(const spellings *all, const quoted_form *quoted);

bool form_equal(const form *a, const form *b);

/* For quoted.c. The size of the longest start of the text that has the form, or 0. */
size_t form_match(const spellings *all, const form *pattern, word text);
void form_add_exactly(prober *p, form *pattern, word text);
void form_add_general(spellings *all, form *pattern, word text, const venue *where);
word letter_text(const prober *p, word_room *room, size_t letter);
size_t letter_class_at(const prober *p, word text, size_t at, size_t *size);
/* For forms.c. The number of a form for the region, which takes these bodies. */
size_t quoted_learn(spellings *all, const region *kind, const venue *where,
                    const vec_words *bodies);

#endif
