/* The paper's constructions, word for word: every nonterminal and every rule is listed. They share
 * no code with the library, and suit only tiny samples.
 *
 * Strings are over {a, b}. Trees are over a, g with one child and f with two, in Polish notation.
 */
#ifndef TESTS_SUPPORT_LITERAL_LEARNERS_H
#define TESTS_SUPPORT_LITERAL_LEARNERS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *learner;   /* any of the paper's */
    const char *formalism; /* regular, cfg, cfg:binary, mcfg:2, tree:0 or tree:1 */
    size_t k;              /* 1 or 2 */
    const char *const *samples;
    size_t sample_count;
    bool (*member)(const void *language, const char *object);
    const void *language;
    size_t max_size; /* of the objects that are derived */
    size_t max_counterexample;
} literal_task;

typedef void (*literal_visit)(void *user, const char *object, bool derived);

/* Visits every object up to the task's size, smallest first, with the last hypothesis's verdict.
 * For Algorithms 2 and 4 the last sample is presented twice. Algorithms 3 and 5 are run if there
 * are no samples, and get the smallest counterexample each time. */
void literal_learn(const literal_task *task, literal_visit visit, void *user);

/* The same without learning: the verdict is the language's. */
void literal_list(const literal_task *task, literal_visit visit, void *user);

#endif
