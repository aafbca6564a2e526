/* What the two halves of the namer share. nouns.c finds the noun for a role, and names.c makes
 * distinct names of the nouns. */
#ifndef GRAMMAR_TIDY_NOUNS_H
#define GRAMMAR_TIDY_NOUNS_H

#include "grammar/tidy/roles.h"

enum {
    LONGEST_NAME = 40,
    NAME_ROOM = 2 * LONGEST_NAME + 2,

    LEAST_COPIED_SIGNS = 3,
    MAX_DEPTH = 4 /* of lists of lists */
};

typedef struct {
    char text[NAME_ROOM];
} label;

typedef struct {
    role role;
    label noun;
    uint32_t original; /* the definition that it is a copy of, or GRAMMAR_NONE */
    label difference;  /* from that, as in statement_with_break */
    sign_list signs;
    uint32_t caller;   /* the first definition that calls it, or GRAMMAR_NONE */
    uint32_t whole;    /* the first token that it is a part or an exception of, or GRAMMAR_NONE */
    bool is_passed_on; /* as a whole alternative of that */
    const term *before, *lead; /* the sign before that call, and the first word of its rule */
    bool is_named;
} subject;

typedef struct {
    educe_job *job;
    educe_grammar *grammar;
    const bool *defined;
    sketch drawn;
    subject *subjects;
    interner taken;

} namer;

/* A name, and the signs or words that call for it. */
typedef struct {
    const char *name, *cues;
} naming;

label label_of(const char *text);
/* Empty unless there are both. */
label label_join(const char *first, const char *second);
const char *naming_look_up(const naming *table, size_t count, const char *text);
label name_of_mark(const char *text);
/* Empty for NULL. */
label name_of_sign(const term *sign);
bool label_is_one_of(label noun, const char *nouns);
/* The one word of a noun that may go into another, so that names stay short. */
label label_head_word(label noun);
label label_in_case(label name, bool upper);
label noun_of(const namer *n, uint32_t head, size_t depth);

#endif
