/* The method learns from the samples outside the reserve, and its recall is measured on that.
 * Unless it has lost by then, it learns the reserve too. Then its precision is measured, and it is
 * repaired for what that shows, in rounds. */
#include "grammar/auto/contest/turn.h"

#include "base/grace.h"
#include "grammar/auto/contest/saved.h"
#include "grammar/auto/core/reserve.h"
#include "grammar/tidy/present.h"

#include <math.h>

enum {
    FIRST_MEASURED = 100, /* strings; a grammar that has a fault among them gets more next time */
    MOST_MEASURED = 300,
    MAX_MEASUREMENTS = 6,
    CLEAR_LEAD = 3 /* in samples of the reserve */
};

/* Shares of the budget, at which growth and then testing end. The rest is for measuring. */
typedef struct {
    double growth, testing;
} stage;

static const stage BEFORE_RESERVE = {0.65, 0.75}, WITH_RESERVE = {0.82, 0.93};
static const double GRACE_SECONDS = 1;
/* A repair is undone if it costs this much of precision times coverage, which is beyond chance. */
static const double SETBACK = 0.03;

typedef struct {
    const turn_plan *plan;
    educe_job *job; /* the caller's, which outlasts the method's */
    double began;
    inquiry asking;
    void *state;
    arena adopted; /* strings of the saved grammar */
    tally recall;
    contest_entry *entry;
} turn;

static void turn_release(turn *t) {
    if (t->state)
        t->plan->method->free(t->state);
    free(t->asking.corpus.items);
    inquiry_release(&t->asking);
    arena_release(&t->adopted);
}

static allowance share_of_budget(const turn *t, double share) {
    allowance budget = t->plan->budget;
    return (allowance){(uint64_t)(share * (double)budget.queries),
                       budget.time > 0 ? t->began + share * (budget.time - t->began) : 0};
}

static void begin_stage(turn *t, stage next) {
    t->asking.growth = share_of_budget(t, next.growth);
    t->asking.testing = share_of_budget(t, next.testing);
    t->asking.end = EDUCE_LEARNING_FINISHED;
}

/* The method's hypothesis if it has one, or else the saved grammar that it could not take over. */
static educe_status present_grammar(educe_job *job, const turn *t, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *plain = NULL;
    AUTO(grammar_release) educe_grammar *united = NULL;
    const auto_method *method = t->plan->method;
    const educe_grammar *saved = t->plan->task->start;
    TRY(method->publish(job, t->state, &plain));
    if (!plain)
        return saved && method->continues ? grammar_copy(job, saved, out) : EDUCE_OK;
    if (saved && !method->continues)
        TRY(auto_keep_saved(job, saved, plain, &united));
    return grammar_present(job, united ? united : plain, out);
}

static educe_status draft_entry(educe_job *job, const turn *t, contest_entry *draft) {
    TRY(present_grammar(job, t, &draft->grammar));
    return draft->grammar ? entry_check_samples(job, draft, &t->plan->probes) : EDUCE_OK;
}

static educe_status measure(turn *t, contest_entry *draft, size_t wanted) {
    uint64_t asked = t->asking.queries;
    return entry_measure(&t->asking, draft,
                         MIN(wanted, MAX(t->plan->budget.queries, asked + 1) - asked));
}

static void swap_entries(contest_entry *first, contest_entry *second) {
    contest_entry kept = *first;
    *first = *second;
    *second = kept;
}

static double soundness(const contest_entry *entry) {
    return tally_share(entry->precision, 0) * tally_share(entry->coverage, 0);
}

/* Enters the present hypothesis, unless the last one was clearly better. */
static educe_status enter(turn *t, size_t measured, bool *is_entered) {
    AUTO(contest_entry_release) contest_entry draft = {0};
    *is_entered = false;
    TRY(draft_entry(t->asking.job, t, &draft));
    if (!draft.grammar)
        return EDUCE_OK;
    TRY(measure(t, &draft, measured));
    *is_entered = soundness(&draft) + SETBACK >= soundness(t->entry);
    if (*is_entered)
        swap_entries(t->entry, &draft);
    return EDUCE_OK;
}

static educe_status measure_and_repair(turn *t) {
    const auto_method *method = t->plan->method;
    const string_list *negatives = &t->plan->task->negatives;
    for (size_t round = 1;; round++) {
        AUTO_FREE string_list invalid = {0};
        bool is_entered;
        if (negatives->count)
            TRY(method->reject(t->state, negatives, true));
        TRY(enter(t, round == 1 ? FIRST_MEASURED : MOST_MEASURED, &is_entered));
        TRY(entry_list_generated(t->job, t->entry, false, &invalid));
        if (!is_entered || !invalid.count || round == MAX_MEASUREMENTS ||
            !inquiry_may_test(&t->asking))
            return EDUCE_OK;
        uint64_t asked = t->asking.queries;
        TRY(method->reject(t->state, &invalid, false));
        /* No repair is made without a query. */
        if (t->asking.queries == asked)
            return EDUCE_OK;
    }
}

static educe_status learn_without_reserve(turn *t) {
    AUTO(grammar_release) educe_grammar *grammar = NULL;
    AUTO_FREE string_list taught = {0}, unseen = {0};
    const string_list *corpus = &t->asking.corpus, *reserve = &t->plan->reserve;
    TRY(reserve_leave_out(t->job, corpus, reserve, &taught));
    begin_stage(t, BEFORE_RESERVE);
    TRY(t->plan->method->learn(t->state, &taught));
    TRY(present_grammar(t->asking.job, t, &grammar));
    tally recall = {0};
    if (grammar) {
        TRY(reserve_find_unseen(t->job, grammar, &taught, reserve, &unseen));
        TRY(tally_accepted(t->asking.job, grammar, &unseen, &recall, NULL));
    }
    t->recall = (tally){recall.accepted, reserve->count};
    return EDUCE_OK;
}

static bool has_lost(const turn *t) {
    const contest_entry *ahead = t->plan->ahead;
    return ahead && (double)(t->recall.accepted + CLEAR_LEAD) <
                        (double)ahead->recall.accepted * tally_share(ahead->precision, 0);
}

static educe_status learn(turn *t) {
    inquiry *asking = &t->asking;
    const contest_task *task = t->plan->task;
    const auto_method *method = t->plan->method;
    begin_stage(t, WITH_RESERVE);
    TRY(VEC_APPEND(t->job, asking->corpus, task->samples.items, task->samples.count));
    if (task->start && !method->continues) {
        TRY(auto_adopt_strings(asking, task->start, &t->adopted, &asking->corpus));
        strings_sort_distinct(&asking->corpus);
    }
    TRY(method->start(asking, &t->state));
    if (t->plan->reserve.count)
        TRY(learn_without_reserve(t));
    if (has_lost(t))
        return EDUCE_OK;
    bool has_more = !t->plan->reserve.count || t->recall.accepted < t->recall.trials ||
                    asking->end != EDUCE_LEARNING_FINISHED;
    if (!asking->gave_up) {
        begin_stage(t, WITH_RESERVE);
        if (has_more)
            TRY(method->learn(t->state, &asking->corpus));
    }
    if (!asking->gave_up)
        return measure_and_repair(t);
    TRY(enter(t, FIRST_MEASURED, &(bool){false}));
    /* A saved grammar that is too large to take over may stay as it is, if nothing is new. */
    asking->gave_up = !task->start || task->negatives.count || t->entry->unexplained.count;
    return EDUCE_OK;
}

/* The method was stopped half way. If only its own time is up, its grammar is still measured. */
static educe_status salvage(turn *t, bool may_ask) {
    AUTO(contest_entry_release) contest_entry draft = {0};
    grace_period grace;
    if (!t->state || t->entry->precision.trials)
        return EDUCE_OK;
    grace_begin(&grace, t->job, GRACE_SECONDS);
    TRY(grace_outcome(t->job, draft_entry(&grace.job, t, &draft)));
    /* An untidy grammar is better than none. */
    if (!draft.grammar) {
        grace_begin(&grace, t->job, GRACE_SECONDS);
        TRY(grace_outcome(t->job, t->plan->method->publish(&grace.job, t->state, &draft.grammar)));
    }
    swap_entries(t->entry, &draft);
    t->asking.job = t->job;
    return may_ask && t->entry->grammar ? measure(t, t->entry, FIRST_MEASURED) : EDUCE_OK;
}

educe_status turn_take(educe_job *job, const turn_plan *plan, contest_outcome *outcome) {
    const contest_task *task = plan->task;
    grace_period own;
    grace_limit(&own, job, plan->budget.time > 0 ? plan->budget.time : INFINITY);
    AUTO(turn_release)
    turn t = {.plan = plan,
              .job = job,
              .began = clock_seconds(),
              .asking = {.job = &own.job,
                         .oracle = task->oracle,
                         .encoding = task->encoding,
                         .start = plan->method->continues ? task->start : NULL,
                         .seed = task->seed,
                         .random = {task->seed},
                         .started = task->started,
                         .has_rival = plan->has_rival},
              .entry = &outcome->best};
    educe_status status = learn(&t);
    bool is_overdue =
        status == EDUCE_CANCELLED && job_check(job) == EDUCE_OK && clock_seconds() >= own.deadline;
    if (own.job.error.status != EDUCE_OK && status != EDUCE_OK)
        job->error = own.job.error;
    if (is_overdue) {
        t.asking.end = EDUCE_LEARNING_OUT_OF_TIME;
        status = salvage(&t, true);
    } else if (status == EDUCE_LIMIT || status == EDUCE_CANCELLED) {
        TRY(salvage(&t, false));
    }
    outcome->best.recall = t.recall;
    outcome->best.end = t.asking.end;
    outcome->gave_up = t.asking.gave_up;
    outcome->queries = t.asking.queries;
    TRY(VEC_APPEND(job, outcome->history, t.asking.history.items, t.asking.history.count));
    return status;
}
