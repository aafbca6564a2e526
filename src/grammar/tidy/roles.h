/* What a nonterminal is for, judged by the shapes that manuals have names for. */
#ifndef GRAMMAR_TIDY_ROLES_H
#define GRAMMAR_TIDY_ROLES_H

#include "grammar/tidy/sketch.h"

typedef enum {
    ROLE_OTHER,
    ROLE_TOKEN,
    ROLE_OPERATOR,   /* a choice of marks */
    ROLE_KEYWORD,    /* a choice of words */
    ROLE_LIST,       /* of `inner`, with `sign` between or none */
    ROLE_EXPRESSION, /* operands, with operators such as `sign` between them */
    ROLE_VALUE,      /* a number or string, or other things in its place */
    ROLE_IDENTIFIER, /* a name, or other single tokens in its place */
    ROLE_NAME,       /* a name, or longer things */
    ROLE_CLAUSE,     /* it always begins with the word `sign` */
    ROLE_STATEMENTS, /* a choice of clauses and the like */
    ROLE_BRACKETS,   /* `sign` opens them, around `inner` */
    ROLE_PAIR,       /* with `sign` in the middle */
    ROLE_PREFIXED,   /* it always begins with the mark `sign` */
    ROLE_SUFFIX      /* a choice of such */
} role_kind;

typedef struct {
    role_kind kind;
    const term *sign, *inner; /* or NULL */
} role;

role role_of(const sketch *drawn, uint32_t nonterminal);

/* The words and marks of a nonterminal's own rules, with those of groups that are not `defined`. */
enum {
    MAX_SIGNS_LISTED = 96
};

typedef struct {
    const term *signs[MAX_SIGNS_LISTED];
    size_t count;
} sign_list;

void role_list_signs(const sketch *drawn, const bool *defined, uint32_t nonterminal,
                     sign_list *out);
bool signs_have(const sign_list *list, const char *text);

#endif
