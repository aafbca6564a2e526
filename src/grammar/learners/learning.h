/* What all the paper's learners work with: the samples, the signature, the oracle and the present
 * hypothesis. No learner knows which formalism it is learning. */
#ifndef GRAMMAR_LEARNERS_LEARNING_H
#define GRAMMAR_LEARNERS_LEARNING_H

#include "grammar/learners/hypothesis.h"
#include "grammar/learners/teacher.h"
#include "grammar/oracle/oracle.h"

#include <educe/grammar_learn.h>

typedef struct learning learning;

/* How a learner names its nonterminals, as bits. */
typedef enum {
    BY_KERNELS = 1,
    BY_CONTEXTS = 2
} learner_side;

typedef struct {
    /* Brings the hypothesis up to date with the objects. `state` starts as NULL. */
    educe_status (*advance)(educe_job *job, learning *run);
    size_t (*bytes)(const void *state);
    void (*release)(void *state);
    bool asks; /* membership queries */
} learner_method;

typedef struct {
    const char *name;
    const learner_method *method; /* NULL for `auto` */
    unsigned sides;
    bool taught; /* it asks equivalence queries */
} learner_kind;

extern const learner_method method_substitutable, method_merged, method_local, method_observing;

struct learning {
    educe_grammar_learn_options options;
    const learner_kind *kind;
    alphabet letters;
    signature *sig;
    educe_oracle *oracle; /* or NULL */
    teacher *tutor;       /* or NULL */

    interner objects; /* the distinct samples and positive counterexamples, in order */
    vec_u32 weights;  /* how many samples each of them is */
    bool has_empty;   /* whether the signature was told of the empty string */
    size_t longest_sample;

    void *state;
    hypothesis *guess; /* NULL before the first */
    uint64_t covered;  /* samples that it is known to derive */
    vec_u32 verbatim;  /* objects that the grammar is to list beside it */
    bool pruned;       /* the learner has chosen the rules itself */

    educe_grammar_result report; /* but for the grammar, the names and the history */
    VEC(educe_learning_step) history;
    educe_oracle_stats oracle_before; /* when the learner was made */
    double seconds_before;            /* the clock, less the time of earlier calls */
    vec_u32 input;
    text_buffer text;
};

static inline size_t learning_object_count(const learning *run) {
    return run->objects.keys.count;
}

static inline token_string learning_object(const learning *run, size_t index) {
    return interned_tokens(&run->objects, index);
}

/* The empty string changes the signature, so what was learned before it came is void. */
static inline bool learning_must_restart(const learning *run) {
    return !run->has_empty && intern_find(&run->objects, NULL, 0) != INTERN_NONE;
}

/* Drops the learner's state and the hypothesis, so that learning starts over. The oracle remembers
 * its answers, so that costs few queries. */
void learning_forget(learning *run);

/* `weight` is 1 for a sample and 0 for a counterexample. */
MUST_USE educe_status learning_add_object(educe_job *job, learning *run, token_string object,
                                          uint32_t weight);

/* Replaces `object`. Malformed text is EDUCE_BAD_INPUT. */
MUST_USE educe_status learning_read(educe_job *job, learning *run, educe_string text,
                                    vec_u32 *object);

/* The text lasts until the next call. */
MUST_USE educe_status learning_write(educe_job *job, learning *run, token_string object,
                                     educe_string *text);

/* Appends the object in quotes, cut short if it is long. */
MUST_USE educe_status learning_quote(educe_job *job, learning *run, token_string object,
                                     text_buffer *quoted);

/* The shortest of the first `count` objects that the hypothesis misses, or else `count`. Also
 * counts the samples that it covers up to there. */
MUST_USE educe_status learning_find_missed(educe_job *job, learning *run, size_t count,
                                           size_t *missed);

/* An object that is too long to decompose is EDUCE_LIMIT. */
MUST_USE educe_status learning_check_length(educe_job *job, const learning *run,
                                            token_string object);

/* The learners without queries make a rule of every split, so they also refuse an object with too
 * many. */
MUST_USE educe_status learning_check_splits(educe_job *job, const learning *run,
                                            token_string object);

/* Adds the present state to the history. */
MUST_USE educe_status learning_note_step(educe_job *job, learning *run);

/* The queries so far, with and without those for probes and checks. */
uint64_t learning_all_queries(const learning *run);
uint64_t learning_queries(const learning *run);

/* The hypothesis without its redundant rules, in the one rule form. */
MUST_USE educe_status learning_lower(educe_job *job, learning *run, const hypothesis_judge *judge,
                                     educe_grammar **out);

/* Ends learning as outside the class. `symptom` comes before the object in the message. */
MUST_USE educe_status learning_give_up(educe_job *job, learning *run, const char *symptom,
                                       token_string object);

#endif
