/* Where the samples are short or few, the table goes first, since it needs the fewest queries where
 * it succeeds. If it gives up or does not convince, the method for large languages has its turn.
 * That one goes first on whole files. If it does not convince either, the table has the rest of the
 * budget; the oracle remembers its answers, so that beginning again costs no queries. */
#include "grammar/auto/contest/contest.h"

#include "base/grace.h"
#include "grammar/auto/categories/method.h"
#include "grammar/auto/contest/excerpts.h"
#include "grammar/auto/contest/turn.h"
#include "grammar/auto/core/reserve.h"
#include "grammar/auto/core/word.h"
#include "grammar/auto/table/method.h"

enum {
    PROBE_BYTES = 256 << 10, /* of samples, which each draft has to parse */
    FEW_BYTES = 8 << 10,     /* of samples, which suit the table however they are divided */
    /* In its first turn the table needs less than this for nearly every small language. */
    BRIEF_QUERIES = 13000,
    /* The table has finished nearly every language within this, that it finishes at all. */
    TABLE_QUERIES = 20000
};

/* The first ends the contest. From the second on, the categories keep the table from a turn. */
static const double CONVINCING = 0.97, RESPECTABLE = 0.8;
/* Shares of the time that is left, for a turn that another may follow. */
static const double BRIEF_SHARE = 0.3, MAIN_SHARE = 0.9;
/* Of the whole time, for the last check of all samples. */
static const double CHECK_SHARE = 0.04;
static const double GRACE_SECONDS = 0.5;

typedef struct {
    educe_job *job;
    contest_task task;
    string_list given; /* the distinct samples, for which the task has excerpts if they are huge */
    arena excerpts;
    string_list reserve, probes;
    contest_outcome *outcome;
    const auto_method *leader; /* whose entry is the best so far */
    uint64_t table_queries;    /* of its first turn, which its second repeats for free */
    bool has_excerpts, table_is_done;
} contest;

static void contest_release(contest *c) {
    free(c->task.samples.items);
    free(c->given.items);
    arena_release(&c->excerpts);
    free(c->reserve.items);
    free(c->probes.items);
}

void contest_outcome_release(contest_outcome *outcome) {
    contest_entry_release(&outcome->best);
    free(outcome->history.items);
}

static educe_status divide_samples(contest *c, const string_list *given) {
    string_list *samples = &c->task.samples;
    TRY(VEC_APPEND(c->job, c->given, given->items, given->count));
    strings_sort_distinct(&c->given);
    AUTO(inquiry_release)
    inquiry asking = {.job = c->job,
                      .oracle = c->task.oracle,
                      .corpus = c->given,
                      .growth.queries = c->task.queries / 4};
    TRY(auto_take_excerpts(&asking, &c->excerpts, samples));
    c->outcome->queries = asking.queries;
    c->has_excerpts = asking.queries > 0;
    strings_sort_distinct(samples);
    size_t runs = 1 + strings_bytes(samples) / PROBE_BYTES;
    TRY(reserve_pick(c->job, samples, c->task.seed, &c->reserve));
    /* Long samples are probes even beyond those bytes, or coverage would mean little. */
    size_t probes = MAX(samples->count / runs, MIN(samples->count, (size_t)MAX_RESERVE / 2));
    return strings_pick_evenly(c->job, samples, probes, c->task.seed + 1, &c->probes);
}

static double deadline_for(const contest *c, double share) {
    double now = clock_seconds(), end = c->task.started + (1 - CHECK_SHARE) * c->task.seconds;
    return c->task.seconds > 0 ? now + share * (end - now) : 0;
}

static educe_status note_history(contest *c, const contest_outcome *turn, uint64_t asked_before) {
    contest_outcome *outcome = c->outcome;
    for (size_t i = 0; i < turn->history.count; i++) {
        educe_learning_step step = turn->history.items[i];
        step.queries += asked_before;
        if (step.queries >= outcome->queries)
            TRY(VEC_PUSH(c->job, outcome->history, step));
    }
    outcome->queries = MAX(outcome->queries, asked_before + turn->queries);
    return EDUCE_OK;
}

/* The job may be cancelled by now. A grammar that cannot be compared in time loses. */
static educe_status keep_the_better(contest *c, const auto_method *method, contest_outcome *turn) {
    bool beats = false;
    educe_status status = entry_beats(c->job, &turn->best, &c->outcome->best, &beats);
    if (status == EDUCE_CANCELLED) {
        grace_period grace;
        grace_begin(&grace, c->job, GRACE_SECONDS);
        status =
            grace_outcome(c->job, entry_beats(&grace.job, &turn->best, &c->outcome->best, &beats));
    }
    TRY(status);
    if (beats) {
        contest_entry beaten = c->outcome->best;
        c->outcome->best = turn->best;
        turn->best = beaten;
        c->leader = method;
    }
    return EDUCE_OK;
}

static educe_status run(contest *c, const auto_method *method, bool has_rival, allowance most) {
    AUTO(contest_outcome_release) contest_outcome turn = {0};
    bool is_table = method == &table_method;
    uint64_t asked_before = c->outcome->queries - (is_table ? c->table_queries : 0);
    uint64_t left = c->task.queries - MIN(c->task.queries, asked_before);
    bool is_capped = most.queries < left;
    most.queries = MIN(most.queries, left);
    turn_plan plan = {method, &c->task, c->reserve, c->probes, most, has_rival, &c->outcome->best};
    educe_status status = turn_take(c->job, &plan, &turn);
    if (status != EDUCE_OK && status != EDUCE_LIMIT && status != EDUCE_CANCELLED)
        return status;
    if (is_table) {
        c->table_queries = turn.queries;
        c->table_is_done = !turn.gave_up && turn.best.end == EDUCE_LEARNING_FINISHED;
    }
    /* Neither a limit on its own turn nor giving up is the fault of the user's budget. */
    if (turn.gave_up || (is_capped && turn.best.end == EDUCE_LEARNING_OUT_OF_QUERIES))
        turn.best.end = EDUCE_LEARNING_OUTSIDE_CLASS;
    TRY(note_history(c, &turn, asked_before));
    TRY(keep_the_better(c, method, &turn));
    return status;
}

static bool is_settled(const contest *c) {
    const contest_entry *best = &c->outcome->best;
    return (entry_reaches(best, CONVINCING) && best->end == EDUCE_LEARNING_FINISHED) ||
           c->outcome->queries >= c->task.queries;
}

static educe_status compete(contest *c) {
    const string_list *samples = &c->task.samples;
    const contest_entry *best = &c->outcome->best;
    if (c->task.start || strings_bytes(samples) <= FEW_BYTES ||
        samples->items[samples->count / 2].size <= SHORT_WORD) {
        TRY(run(c, &table_method, true, (allowance){BRIEF_QUERIES, deadline_for(c, BRIEF_SHARE)}));
        if (is_settled(c))
            return EDUCE_OK;
    }
    double share = c->table_is_done ? 1 : MAIN_SHARE;
    TRY(run(c, &categories_method, !c->table_is_done,
            (allowance){UINT64_MAX, deadline_for(c, share)}));
    bool is_usable = best->grammar && !entry_has_failed(best);
    bool has_rival = is_usable && c->leader != &table_method;
    bool is_beaten = has_rival && entry_reaches(best, RESPECTABLE);
    if (c->table_is_done || is_settled(c) || is_beaten || (is_usable && c->task.start))
        return EDUCE_OK;
    uint64_t most = is_usable ? TABLE_QUERIES : 2 * TABLE_QUERIES;
    return run(c, &table_method, has_rival, (allowance){most, deadline_for(c, 1)});
}

educe_status contest_run(educe_job *job, const contest_task *task, contest_outcome *outcome) {
    AUTO(contest_release) contest c = {.job = job, .task = *task, .outcome = outcome};
    c.task.samples = (string_list){0};
    TRY(divide_samples(&c, &task->samples));
    educe_status status = compete(&c);
    contest_entry *best = &outcome->best;
    if (!best->grammar || (best->coverage.trials == c.task.samples.count && !c.has_excerpts))
        return status;
    if (status == EDUCE_OK)
        return entry_check_samples(job, best, &c.given);
    grace_period grace;
    grace_begin(&grace, job, GRACE_SECONDS);
    TRY(grace_outcome(job, entry_check_samples(&grace.job, best, &c.given)));
    return status;
}
