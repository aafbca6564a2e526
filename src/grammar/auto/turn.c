#include "grammar/auto/turn.h"

#include "base/grace.h"
#include "grammar/auto/finish.h"
#include "grammar/auto/saved.h"
#include "grammar/generate/generate.h"

enum {
    FIRST_MEASURED = 100, /* strings; a grammar that has a fault among them gets more next time */
    MOST_MEASURED = 300,
    MAX_MEASUREMENTS = 6,
    GRACE_SECONDS = 5
};

/* Shares of a budget, after which only repairs are made, and after which only precision is
 * measured. */
#define GROWTH_SHARE 0.75
#define TESTING_SHARE 0.93

void turn_release(turn *t) {
    if (t->state)
        t->method->free(t->state);
    free(t->asking.corpus.items);
    inquiry_release(&t->asking);
    arena_release(&t->adopted);
    contest_entry_release(&t->entry);
}

static allowance share_of_budget(const turn *t, double share) {
    const contest_task *task = t->task;
    return (allowance){(uint64_t)(share * (double)t->budget),
                       task->seconds > 0 ? task->started + share * task->seconds : 0};
}

/* Asks about distinct strings of the grammar as `generate` would give them, and lists the invalid
 * ones, which the batch holds. */
static educe_status measure(turn *t, size_t wanted, oracle_batch *batch, string_list *invalid) {
    inquiry *asking = &t->asking;
    educe_job *job = asking->job;
    const educe_grammar *grammar = t->entry.grammar;
    AUTO(grammar_sampler_release) grammar_sampler *sampler = NULL;
    AUTO(interner_release) interner distinct = {0};
    AUTO_FREE text_buffer text = {0};
    wanted = MIN(wanted, MAX(t->budget, asking->queries + 1) - asking->queries);
    TRY(grammar_sampler_new(job, grammar, rng_next(&asking->random), SIZE_MAX, &sampler));
    for (size_t i = 0; i < 4 * wanted && batch->queries.count < wanted; i++) {
        token_string string;
        uint32_t number;
        TRY(grammar_sampler_next(job, sampler, &string));
        TRY(grammar_string_text(job, &grammar->letters, string, &text));
        TRY(intern(job, &distinct, text.bytes, text.size, &number));
        if (number == batch->queries.count)
            TRY(oracle_batch_add(job, batch, text.bytes, text.size));
    }
    uint64_t before = educe_oracle_get_stats(asking->oracle).queries;
    TRY(inquiry_ask_batch(asking, batch));
    t->entry.check_queries = educe_oracle_get_stats(asking->oracle).queries - before;
    for (size_t i = 0; i < batch->queries.count; i++)
        if (!batch->accepted.items[i])
            TRY(VEC_PUSH(job, *invalid, batch->queries.items[i]));
    VEC_SORT(*invalid, compare_strings);
    t->entry.precision = (tally){batch->queries.count - invalid->count, batch->queries.count};
    return EDUCE_OK;
}

/* Replaces the entry by the method's hypothesis, if it has one, or else by the saved grammar. */
static educe_status enter(educe_job *job, turn *t) {
    AUTO(grammar_release) educe_grammar *plain = NULL;
    AUTO(grammar_release) educe_grammar *united = NULL;
    AUTO(contest_entry_release) contest_entry entry = {0};
    const educe_grammar *saved = t->task->start;
    TRY(t->method->publish(job, t->state, &plain));
    if (plain && saved && !t->method->continues)
        TRY(auto_keep_saved(job, saved, plain, &united));
    if (plain)
        TRY(auto_finish(job, united ? united : plain, &entry.grammar));
    else if (saved && t->method->continues)
        TRY(grammar_copy(job, saved, &entry.grammar));
    else
        return EDUCE_OK;
    TRY(auto_find_missed(job, entry.grammar, &t->task->samples, &entry.unexplained));
    contest_entry replaced = t->entry;
    t->entry = entry;
    entry = replaced;
    return EDUCE_OK;
}

/* The precision that is reported comes from strings that no repair has seen. */
static educe_status measure_and_repair(turn *t) {
    for (size_t round = 1;; round++) {
        AUTO(oracle_batch_release) oracle_batch batch = {0};
        AUTO_FREE string_list invalid = {0};
        if (t->task->negatives.count)
            TRY(t->method->reject(t->state, &t->task->negatives, true));
        TRY(enter(t->asking.job, t));
        if (!t->entry.grammar || t->entry.unexplained.count == t->task->samples.count)
            return EDUCE_OK;
        TRY(measure(t, round == 1 ? FIRST_MEASURED : MOST_MEASURED, &batch, &invalid));
        if (!invalid.count || round == MAX_MEASUREMENTS || !inquiry_may_test(&t->asking))
            return EDUCE_OK;
        TRY(t->method->reject(t->state, &invalid, false));
    }
}

/* A large saved grammar stays as it is if there is nothing new to explain or to forbid. */
static educe_status settle_for_saved(turn *t) {
    AUTO(oracle_batch_release) oracle_batch batch = {0};
    AUTO_FREE string_list invalid = {0};
    TRY(enter(t->asking.job, t));
    if (!t->task->start || t->task->negatives.count || t->entry.unexplained.count)
        return EDUCE_OK;
    t->asking.gave_up = false;
    return measure(t, MOST_MEASURED, &batch, &invalid);
}

static educe_status learn(turn *t) {
    inquiry *asking = &t->asking;
    const contest_task *task = t->task;
    TRY(VEC_APPEND(asking->job, asking->corpus, task->samples.items, task->samples.count));
    if (task->start && !t->method->continues) {
        TRY(auto_adopt_strings(asking, task->start, &t->adopted, &asking->corpus));
        strings_sort_distinct(&asking->corpus);
    }
    TRY(t->method->start(asking, &t->state));
    TRY(t->method->learn(t->state, &asking->corpus));
    return asking->gave_up ? settle_for_saved(t) : measure_and_repair(t);
}

educe_status turn_take(educe_job *job, turn *t) {
    const contest_task *task = t->task;
    t->asking = (inquiry){.job = job,
                          .oracle = task->oracle,
                          .encoding = task->encoding,
                          .start = t->method->continues ? task->start : NULL,
                          .seed = task->seed,
                          .random = {task->seed},
                          .started = task->started,
                          .growth = share_of_budget(t, GROWTH_SHARE),
                          .testing = share_of_budget(t, TESTING_SHARE),
                          .has_rival = t->asking.has_rival};
    educe_status status = learn(t);
    if ((status == EDUCE_LIMIT || status == EDUCE_CANCELLED) && t->state &&
        !t->entry.precision.trials) {
        grace_period grace;
        grace_begin(&grace, job, GRACE_SECONDS);
        TRY(grace_outcome(job, enter(&grace.job, t)));
    }
    t->entry.end = t->asking.end;
    return status;
}
