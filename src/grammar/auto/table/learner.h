/* The state that all steps of the table share, and its access to the oracle.
 *
 * Nearly every line of the search may ask the oracle or allocate, so failures are sticky: the first
 * one is kept in `status`, every later question is answered with no, and loops that could go on
 * test auto_stopped. The model may be spoilt by those answers, so the driver returns to its last
 * checkpoint. */
#ifndef GRAMMAR_AUTO_TABLE_LEARNER_H
#define GRAMMAR_AUTO_TABLE_LEARNER_H

#include "grammar/auto/core/inquiry.h"
#include "grammar/auto/core/letters.h"
#include "grammar/auto/table/chart.h"

enum {
    MAX_ATTEMPTS = 3 /* at explaining one word */
};

typedef VEC(word) word_list;

typedef enum {
    VERDICT_UNKNOWN,
    VERDICT_REJECTED,
    VERDICT_ACCEPTED,
    VERDICT_COUNT
} verdict;

/* Copies of the model, each for one use, so that those uses may nest. */
typedef enum {
    COPY_CHECKPOINT,
    COPY_START,
    COPY_BEST,
    COPY_EDIT,
    COPY_BEFORE_TRIALS,
    COPY_FIRST_TRIAL,
    MAX_TRIALS = 3,
    COPY_COUNT = COPY_FIRST_TRIAL + MAX_TRIALS
} copy_name;

typedef struct {
    inquiry *inquiry;
    educe_job *job;
    educe_status status;
    rng random;

    uint64_t effort; /* about letters times rules, over all parses */
    /* From so many queries on, nothing but the samples is explained. 0 stands for never. */
    uint64_t curiosity_ends;

    /* The input. */
    letter_map letters;
    word_list samples; /* distinct, shortest first */
    byteset sample_letters;
    interner kept;
    text_buffer query;

    /* What is known of the language. Maps go by the hashes of words. */
    map64 verdicts;              /* with the number of the last search that used them */
    word_list positives;         /* short valid words, which the model should parse */
    word_list negatives;         /* short invalid ones, which it must not */
    word_list kernels;           /* the valid words that rules were made for */
    word_list faults;            /* the invalid words that repairs were made for */
    size_t witnesses[MAX_RULES]; /* see auto_count_losses */
    map64 futile_edits;          /* see shrink.c */

    /* How the present search has gone. */
    uint32_t search_number;
    uint64_t effort_before_search;
    map64 attempts;       /* at explaining a word */
    map64 failed_samples; /* how often covering one was given up */
    map64 uses;           /* see generate.c */
    size_t explanations, repairs, repairs_made_up_for;
    size_t samples_covered;
    bool has_churned, has_resumed, was_cut_short;

    /* Its style. */
    bool cautious; /* only the cells that like slots lead one to expect are filled */
    bool linear;   /* slots reach to the end of their brackets, as the states of an automaton do */
    bool heeds_churn; /* growth ends when auto_is_churning */

    /* Whether the model is only being tried out. */
    bool in_trial;
    size_t own_repairs; /* of words that use a rule which the trial has added */

    keyword_list keywords;
    struct prior *prior;
    model *model, *copies[COPY_COUNT];
    chart *chart, *chart_before_edit;
} learner;

static inline bool auto_stopped(const learner *l) {
    return l->status != EDUCE_OK;
}

/* Whether this search has repaired and relearned much more than the size of its model warrants,
 * or has bloated it. */
bool auto_is_churning(const learner *l);

/* These note in the inquiry's `end` if a budget is the reason for a no. */
bool auto_may_grow(learner *l);
bool auto_may_test(learner *l);

/* Keeps the first failure, and says whether this call succeeded. */
static inline bool auto_check(learner *l, educe_status status) {
    if (l->status == EDUCE_OK)
        l->status = status;
    return status == EDUCE_OK;
}

/* The learner must be zero. */
MUST_USE educe_status auto_learner_start(learner *l, inquiry *asking);
void auto_learner_release(learner *l);

MUST_USE educe_status auto_set_samples(learner *l, const string_list *samples);

/* A copy that lasts as long as the learner. After a failure, a word of the same size of zeros. */
word auto_keep(learner *l, word w);
site auto_keep_site(learner *l, site where);

/* The letters of a text, kept. */
word auto_encode(learner *l, educe_string text);

/* The letters in a buffer, whose failure is noted. */
word auto_buffer_word(learner *l, text_buffer *buffer);

/* Counters in a map, which start at zero. */
uint32_t auto_count(const map64 *counters, uint64_t key);
void auto_count_up(learner *l, map64 *counters, uint64_t key, uint32_t added);
/* True only the first time for each key. */
bool auto_is_new(learner *l, map64 *seen, uint64_t key);

verdict auto_recall(const learner *l, word w);
/* Takes the answer for true without asking. */
void auto_record(learner *l, word w, bool accepted);
bool auto_ask(learner *l, word w);
/* Asks about all at once, so that the oracle may answer them in parallel. */
void auto_ask_ahead(learner *l, const word_list *words);
/* Asks about the site's example with another text in its part. */
bool auto_ask_at(learner *l, site where, word text);

/* The candidates that pass, given a test that a set passes if all its members do. */
typedef bool (*group_test)(learner *l, const void *context, byteset group);
byteset auto_sift(learner *l, byteset candidates, group_test passes, const void *context);

/* Counts work that asks nothing, and lets it be cancelled. */
void auto_exert(learner *l, uint64_t effort);

/* Leaves the word's phrases in the chart. */
bool auto_parses(learner *l, word w);
bool auto_parses_at(learner *l, site where, word text);

/* Must follow each change of the model's rules or allowed cells. */
void auto_changed(learner *l);
void auto_save(learner *l, copy_name name);
void auto_restore(learner *l, copy_name name);

/* Notes the model as the one to fall back on. */
void auto_checkpoint(learner *l);

/* Begins a new search. Answers are kept, and become evidence again when they are next used. */
void auto_forget_evidence(learner *l);

/* Takes the samples for valid, and makes them evidence. */
void auto_note_samples(learner *l);

/* Makes a valid word evidence even if it is longer than most. */
void auto_add_evidence(learner *l, word w);

/* Saves the model as COPY_EDIT. */
void auto_begin_edit(learner *l);
/* Counts the evidence that was parsed before the edit and is no longer, and stops above `limit`.
 * The edit must only affect words that use the rule, which may be NO_RULE for any. With `awake`,
 * dormant cells may make up for it. */
size_t auto_count_losses(learner *l, size_t rule_number, bool awake, size_t limit);

/* Shortest first, then by their letters. */
int auto_compare_words(const void *a, const void *b);

#endif
