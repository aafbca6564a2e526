/* Each view that the oracle confirms is a rival of the others, and of no lens at all. They take
 * turns, the likeliest first, until one convinces. */
#include "grammar/auto/lenses/lenses.h"

#include "grammar/auto/lenses/lines.h"
#include "grammar/auto/lenses/prose.h"
#include "grammar/auto/lenses/records.h"
#include "grammar/auto/lenses/through.h"

enum {
    /* Text rarely has lengths, and its digits show that at once if it has. */
    QUERIES_FOR_LENGTHS_IN_TEXT = 300,
    /* Each query about a sample is as long as it, so larger ones are only checked at the end. */
    LARGEST_SAMPLE = 1 << 18,
    MOST_SAMPLES = 300
};

/* Shares of what is left of the budget: for making cores, and for a view's whole turn. */
static const double CORES_SHARE = 0.5, TURN_SHARE = 0.9;
/* The recall and precision above which no rival is worth its queries. */
static const double GOOD_ENOUGH = 0.8;

typedef struct {
    educe_job *job;
    const contest_task *task;
    string_list samples; /* distinct, and shortest first */
    inquiry asking;
    prober p;
    contest_outcome *outcome;
} rivalry;

static void rivalry_release(rivalry *r) {
    prober_release(&r->p);
    free(r->samples.items);
    free(r->asking.corpus.items);
    inquiry_release(&r->asking);
}

static allowance share_of_rest(const rivalry *r, double share) {
    double now = clock_seconds(), end = r->task->started + r->task->seconds;
    uint64_t left = r->task->queries - MIN(r->task->queries, r->asking.queries);
    return (allowance){r->asking.queries + (uint64_t)(share * (double)left),
                       r->task->seconds > 0 ? now + share * (end - now) : 0};
}

static void begin_turn(rivalry *r) {
    r->asking.growth = share_of_rest(r, CORES_SHARE);
    r->asking.testing = share_of_rest(r, TURN_SHARE);
}

static bool is_settled(const rivalry *r) {
    const contest_entry *best = &r->outcome->best;
    return entry_reaches(best, GOOD_ENOUGH) ||
           (best->grammar && r->asking.queries >= r->task->queries);
}

/* A turn that was stopped is compared with nothing, since the job cannot go on. */
static educe_status keep_the_better(rivalry *r, contest_outcome *turn, educe_status status) {
    contest_outcome *outcome = r->outcome;
    if (status != EDUCE_OK && status != EDUCE_LIMIT && status != EDUCE_CANCELLED)
        return status;
    bool beats = !outcome->best.grammar;
    if (status == EDUCE_OK && !beats)
        TRY(entry_beats(r->job, &turn->best, &outcome->best, &beats));
    TRY(VEC_APPEND(r->job, outcome->history, turn->history.items, turn->history.count));
    if (beats) {
        contest_entry beaten = outcome->best;
        outcome->best = turn->best;
        turn->best = beaten;
    }
    return status;
}

static educe_status take_turn(rivalry *r, view *v, core_maker maker) {
    AUTO(contest_outcome_release) contest_outcome turn = {0};
    educe_status status = learn_through(v, &maker, &turn);
    if (status == EDUCE_OK && turn.best.grammar && r->asking.corpus.count < r->samples.count)
        status = entry_check_samples(r->job, &turn.best, &r->samples);
    return keep_the_better(r, &turn, status);
}

static bool read_records(void *reader, educe_string sample) {
    record_reader *own = reader;
    inquiry *asking = own->p->asking;
    allowance usual = asking->growth;
    if (!own->is_binary && !own->v->cores.count)
        asking->growth.queries = MIN(usual.queries, (uint64_t)QUERIES_FOR_LENGTHS_IN_TEXT);
    bool is_read = records_mark(own, sample);
    asking->growth = usual;
    return is_read && boxes_assign(own);
}

static bool read_prose(void *reader, educe_string sample) {
    return prose_read(reader, sample);
}

static bool is_canonical_prose(void *reader, token_run core, const map64 *pairs) {
    return prose_is_canonical(reader, core, pairs);
}

static educe_status try_records(rivalry *r, bool *is_binary) {
    AUTO(view_release) view v = {0};
    AUTO(records_release) record_reader reader = {0};
    begin_turn(r);
    view_begin(&v, &r->p);
    TRY(r->p.status);
    records_begin(&reader, &v);
    *is_binary = reader.is_binary;
    return take_turn(r, &v, (core_maker){read_records, &reader, &reader.draft, NULL});
}

static educe_status try_prose(rivalry *r) {
    AUTO(view_release) view v = {0};
    AUTO(prose_release) prose_reader reader = {.v = &v, .p = &r->p};
    begin_turn(r);
    view_begin(&v, &r->p);
    TRY(r->p.status);
    lines_find(&v);
    echoes_find(&reader);
    if (!view_marks(&v)->indent.is_on && !reader.echo.is_on)
        return r->p.status;
    v.is_closed = prose_is_mostly_text(&reader);
    for (int turn = 0; turn < 2 && !is_settled(r); turn++, v.is_closed = !v.is_closed) {
        begin_turn(r);
        v.cores.count = 0;
        if (v.is_closed)
            prose_study(&reader);
        TRY(take_turn(r, &v, (core_maker){read_prose, &reader, &reader.draft, is_canonical_prose}));
    }
    return EDUCE_OK;
}

static educe_status try_no_lens(rivalry *r) {
    AUTO(contest_outcome_release) contest_outcome turn = {0};
    contest_task task = *r->task;
    task.queries -= MIN(task.queries, r->asking.queries);
    educe_status status = contest_run(r->job, &task, &turn);
    for (size_t i = 0; i < turn.history.count; i++)
        turn.history.items[i].queries += r->asking.queries;
    r->asking.queries += turn.queries;
    return keep_the_better(r, &turn, status);
}

static educe_status choose_corpus(rivalry *r) {
    TRY(VEC_APPEND(r->job, r->samples, r->task->samples.items, r->task->samples.count));
    strings_sort_distinct(&r->samples);
    size_t usable = r->samples.count;
    while (usable && r->samples.items[usable - 1].size > LARGEST_SAMPLE)
        usable--;
    size_t count = MIN(usable, (size_t)MOST_SAMPLES);
    for (size_t i = 0; i < count; i++)
        TRY(VEC_PUSH(r->job, r->asking.corpus, r->samples.items[i * usable / count]));
    return EDUCE_OK;
}

static educe_status try_all(rivalry *r) {
    bool is_binary = false;
    TRY(choose_corpus(r));
    if (!r->asking.corpus.count)
        return try_no_lens(r);
    TRY(try_records(r, &is_binary));
    if (!is_binary && !is_settled(r))
        TRY(try_prose(r));
    return is_settled(r) ? EDUCE_OK : try_no_lens(r);
}

educe_status lenses_run(educe_job *job, const contest_task *task, contest_outcome *outcome) {
    if (task->start && grammar_has_lenses(task->start))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "learning cannot continue from a grammar with indentation or spans: give "
                        "all the samples, and the earlier run's cache");
    if (task->start)
        return contest_run(job, task, outcome);
    AUTO(rivalry_release)
    rivalry r = {job, task,
                 .asking = {.job = job,
                            .oracle = task->oracle,
                            .encoding = task->encoding,
                            .seed = task->seed,
                            .random = {task->seed},
                            .started = task->started},
                 .outcome = outcome};
    r.p = (prober){.asking = &r.asking, .job = job};
    educe_status status = try_all(&r);
    outcome->queries = r.asking.queries;
    return status;
}
