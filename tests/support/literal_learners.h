/* The paper's constructions, word for word, for strings over {a, b}: every nonterminal and every
 * rule is listed. They share no code with the library, and suit only tiny samples. */
#ifndef TESTS_SUPPORT_LITERAL_LEARNERS_H
#define TESTS_SUPPORT_LITERAL_LEARNERS_H

#include <stdbool.h>
#include <stddef.h>

enum {
    LITERAL_MAX_LENGTH = 7,
    LITERAL_STRINGS = 2 << LITERAL_MAX_LENGTH
};

typedef struct {
    const char *learner;   /* substitutable, -dual, -merged, primal, dual or combined */
    const char *formalism; /* regular, cfg or cfg:binary */
    size_t k;              /* 1 or 2 */
    const char *const *samples;
    size_t sample_count;
    bool (*member)(const void *language, const char *string);
    const void *language;
} literal_task;

/* The string with this number, from 2: its bits below the top one, with 0 for a and 1 for b. */
void literal_string(size_t number, char *string);

/* Which strings the last hypothesis derives, by number. The last sample is presented twice. */
void literal_learn(const literal_task *task, bool *derived);

#endif
