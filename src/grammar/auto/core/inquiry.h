/* What a method gets for its turn: the samples, and the oracle within a budget.
 *
 * The budget is soft: a method tests inquiry_may_grow or inquiry_may_test in its loops, and winds
 * down when they say no. Past the user's whole budget, asking and job_progress fail with
 * EDUCE_LIMIT or EDUCE_CANCELLED. */
#ifndef GRAMMAR_AUTO_CORE_INQUIRY_H
#define GRAMMAR_AUTO_CORE_INQUIRY_H

#include "base/map.h"
#include "base/random.h"
#include "grammar/oracle/oracle.h"

#include <educe/grammar_learn.h>

/* The strings are borrowed. */
typedef VEC(educe_string) string_list;

/* When a kind of work ends. */
typedef struct {
    uint64_t queries;
    double time; /* on the clock, or 0 for never */
} allowance;

typedef struct {
    educe_job *job;
    educe_oracle *oracle;
    educe_encoding encoding; /* text is valid UTF-8, in samples and in queries */
    /* All the samples, distinct and shortest first. They are valid, and last as long as the method.
     * They may be surveyed for words and white space, but no rule may come from one before `learn`
     * has been given it. */
    string_list corpus;
    const educe_grammar *start; /* to continue from, or NULL */
    uint64_t seed;
    rng random;

    double started;
    uint64_t queries;          /* distinct ones of this turn, whether or not they were remembered */
    allowance growth, testing; /* for new rules, and then for repairs alone */
    educe_learning_end end;    /* tells whether an allowance, or the method's room, ran out */

    /* While another method waits for its turn, this one gives up on a language that does not suit
     * it. Its hypothesis still competes. */
    bool has_rival, gave_up;

    VEC(educe_learning_step) history;
    map64 asked; /* by the hashes of the queries */
} inquiry;

/* Frees what the inquiry has gathered. The corpus is not its own. */
void inquiry_release(inquiry *self);

/* The queries of one call are answered by all threads of the oracle at once. */
MUST_USE educe_status inquiry_ask(inquiry *self, const educe_string *queries, size_t count,
                                  bool *accepted);
MUST_USE educe_status inquiry_ask_batch(inquiry *self, oracle_batch *batch);
MUST_USE educe_status inquiry_ask_one(inquiry *self, educe_string query, bool *accepted);

/* These note in `end` why they say no. */
bool inquiry_may_grow(inquiry *self);
bool inquiry_may_test(inquiry *self);

/* Whether all the work so far could be done once more within the allowance for growth. */
bool inquiry_may_double(const inquiry *self);

/* For long work that asks nothing: reports progress, and fails if the turn is cancelled. */
MUST_USE educe_status inquiry_progress(const inquiry *self);

/* Adds a point to the curve of learning, unless the last one is near. */
MUST_USE educe_status inquiry_note_step(inquiry *self, size_t samples_covered, size_t rules);

/* For qsort: shortest first, then by their bytes. */
int compare_strings(const void *a, const void *b);

/* Sorts in that order, and drops repeats. */
void strings_sort_distinct(string_list *strings);

size_t strings_bytes(const string_list *strings);

/* Appends the samples, which may be NULL. */
MUST_USE educe_status strings_add_samples(educe_job *job, string_list *strings,
                                          const educe_samples *samples);

#endif
