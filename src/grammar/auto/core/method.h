/* A way to learn a grammar from samples and an oracle. The contest calls:
 *
 *   start, learn (most samples), publish           and tries the others, which it held in reserve
 *   reject, publish, a few times                   while generated strings are invalid
 *   learn (all samples), publish, reject, publish  if the method has won and misses any reserve
 *   free
 *
 * After any failure only `publish` and `free` are called. */
#ifndef GRAMMAR_AUTO_CORE_METHOD_H
#define GRAMMAR_AUTO_CORE_METHOD_H

#include "grammar/auto/core/inquiry.h"

typedef struct {
    const char *name;
    /* It takes over the inquiry's saved grammar. Other methods get strings of that as samples. */
    bool continues;

    /* The inquiry outlives the state. A state that is set is freed, also after a failure. */
    educe_status (*start)(inquiry *asking, void **state);

    /* The samples are from the corpus and in its order, and the list lasts only for the call. A
     * later call has the earlier samples too, and may have new allowances. */
    educe_status (*learn)(void *state, const string_list *samples);

    /* Repairs the hypothesis for invalid strings, shortest first, which it may accept. Unless it is
     * to insist, as for the user's negative examples, it may put up with rare faults. */
    educe_status (*reject)(void *state, const string_list *invalid, bool insists);

    /* The latest complete hypothesis, valid but perhaps untidy and without names; or NULL if there
     * is none. It asks nothing. The inquiry's job may be cancelled by now, so it uses `job`. */
    educe_status (*publish)(educe_job *job, void *state, educe_grammar **out);

    void (*free)(void *state);
} auto_method;

#endif
