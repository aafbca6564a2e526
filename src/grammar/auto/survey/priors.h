/* What the survey expects of languages before it asks. The oracle confirms each of these before it
 * is believed. The lists are words between spaces. */
#ifndef GRAMMAR_AUTO_SURVEY_PRIORS_H
#define GRAMMAR_AUTO_SURVEY_PRIORS_H

#include "grammar/auto/core/word.h"

/* Harmless in nearly all text, and hardly valid elsewhere. */
#define MILD_JUNK "q]},@;q"
/* For languages in which that is valid everywhere: no bracket of it has a partner. */
#define WILD_JUNK "q)))}]([{,@;q"

/* The opener of a block comment often goes on from that of a line comment with one of these. */
#define OPENER_SEQUELS "([{*|=#"

/* Before a name these make another kind of token, even where they may also stand within one. */
#define LEADING_SIGNS ".:$@#%&*/"

/* Spellings that the samples may lack. */
#define GUESSED_NAMES "q Q _q"
#define GUESSED_NUMBERS                                                                            \
    "7 0 7.5 0.5 7e5 7.5e5 7e-5 7.5e-5 0x1F 0b1 0o7 -7 -0 -7.5 -0.5 -7e5 -7.5e5 -7e-5 -7.5e-5 +7 " \
    ".5 7. 7_000"
#define GUESSED_OPERATORS                                                                          \
    "+ - * / % ^ & | ~ ! < > = ? @ # ** // ++ -- && || << >> <= >= == != ~= <> .. -> => += -= *= " \
    "/= %= ^= &= |= <<= >>= === !== >>>"
#define GUESSED_OPERATOR_WORDS "and or xor"
#define GUESSED_CONSTANTS "true false null nil True False None"
#define GUESSED_ESCAPES "\\x41 \\u00e9 \\u{e9} \\U0001F600 \\101"

/* Takes the first word off a list, if there is one. */
static inline bool next_prior(word *list, word *first) {
    size_t size = 0;
    while (size < list->size && list->at[size] != ' ')
        size++;
    *first = word_part(*list, 0, size);
    *list = word_from(*list, size + (size < list->size));
    return size > 0;
}

#endif
