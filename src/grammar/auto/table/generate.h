/* Writes short words of the model, for testing it. Choices that were made seldom are preferred. */
#ifndef GRAMMAR_AUTO_GENERATE_H
#define GRAMMAR_AUTO_GENERATE_H

#include "grammar/auto/table/learner.h"

typedef struct {
    size_t slot, filler; /* the cell that the word must use */
    size_t height;       /* how many rules stand above it, if there are so many */
    size_t size;         /* about how many further rules with slots it uses */
    bool wild;           /* tokens and gaps are random too, not the plainest */
} word_request;

/* The word may turn out longer than SHORT_WORD, and should then be dropped. */
word auto_generate(learner *l, word_request request, word_room *room);

/* Sets the cell of the request to the allowed one that was used least. False if there is none. */
bool auto_choose_cell(learner *l, word_request *request);

/* A random slot that allows the rule, or NO_SLOT. */
size_t auto_random_slot(learner *l, size_t rule_number);

#endif
