/* The table goes first, since it needs the fewest queries where it succeeds. If it gives up, the
 * network is tried, and if that is not convincing either, the table again and to the end. The
 * oracle remembers its answers, so that beginning again is free. */
#include "grammar/auto/contest.h"

#include "grammar/auto/network/grow.h"
#include "grammar/auto/table/method.h"
#include "grammar/auto/turn.h"

enum {
    RIVAL_QUERIES = 15000 /* for the table, once a network has been learned */
};

/* Of the merit. A network above the first is taken, and one above the second limits the table. */
#define CONVINCING 0.97
#define RESPECTABLE 0.5

typedef struct {
    educe_job *job;
    contest_task task;
    contest_outcome *outcome;
    bool gave_up; /* the last method did */
} contest;

void contest_entry_release(contest_entry *entry) {
    educe_grammar_free(entry->grammar);
    free(entry->unexplained.items);
}

void contest_outcome_release(contest_outcome *outcome) {
    contest_entry_release(&outcome->best);
    free(outcome->history.items);
}

/* The share of the samples that the rules derive, times the precision. */
static double merit_of(const contest *c, const contest_entry *entry) {
    return tally_share(entry->precision, RESPECTABLE) *
           (1 - (double)entry->unexplained.count / (double)c->task.samples.count);
}

/* `asked_before` is what the turn's own count of queries leaves out. */
static educe_status run(contest *c, const auto_method *method, bool has_rival,
                        uint64_t asked_before, uint64_t allowed) {
    contest_outcome *outcome = c->outcome;
    uint64_t left = c->task.queries - MIN(c->task.queries, asked_before);
    AUTO(turn_release)
    turn t = {.method = method,
              .task = &c->task,
              .budget = MIN(left, allowed),
              .asking.has_rival = has_rival};
    educe_status status = turn_take(c->job, &t);
    c->gave_up = t.asking.gave_up;
    for (size_t i = 0; i < t.asking.history.count; i++) {
        educe_learning_step step = t.asking.history.items[i];
        step.queries += asked_before;
        if (step.queries >= outcome->queries)
            TRY(VEC_PUSH(c->job, outcome->history, step));
    }
    outcome->queries = MAX(outcome->queries, asked_before + t.asking.queries);
    bool replaces_draft =
        t.entry.precision.trials && !outcome->best.precision.trials && method == &table_method;
    if (t.entry.grammar && (!outcome->best.grammar || replaces_draft ||
                            merit_of(c, &t.entry) > merit_of(c, &outcome->best))) {
        contest_entry beaten = outcome->best;
        outcome->best = t.entry;
        t.entry = beaten;
    }
    return status;
}

static educe_status compete(contest *c) {
    const contest_entry *best = &c->outcome->best;
    TRY(run(c, &table_method, true, 0, UINT64_MAX));
    if (!c->gave_up)
        return EDUCE_OK;
    uint64_t briefly = c->outcome->queries;
    TRY(run(c, &network_method, false, briefly, UINT64_MAX));
    double merit = best->precision.trials ? merit_of(c, best) : 0;
    if (merit >= CONVINCING || (merit >= RESPECTABLE && c->task.start))
        return EDUCE_OK;
    return run(c, &table_method, false, c->outcome->queries - briefly,
               merit >= RESPECTABLE ? RIVAL_QUERIES : UINT64_MAX);
}

educe_status contest_run(educe_job *job, const contest_task *task, contest_outcome *outcome) {
    AUTO_FREE string_list samples = {0};
    TRY(VEC_APPEND(job, samples, task->samples.items, task->samples.count));
    strings_sort_distinct(&samples);
    contest c = {job, *task, outcome, false};
    c.task.samples = samples;
    return compete(&c);
}
