/* The table goes first, since it needs the fewest queries where it succeeds. If it gives up, the
 * network is tried, and if that is not convincing either, the table again and to the end. The
 * oracle remembers its answers, so that beginning again is free. */
#include "grammar/auto/auto.h"

#include "grammar/auto/attempt.h"
#include "grammar/auto/finish.h"
#include "grammar/form/grammar.h"
#include "grammar/parse/parser.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    RIVAL_QUERIES = 15000 /* for the table, once a network has been learned */
};

/* Of the merit. A network above the first is taken, and one above the second limits the table. */
#define CONVINCING 0.97
#define RESPECTABLE 0.5

typedef struct {
    attempt_request request;
    educe_grammar_result best;
    VEC(educe_learning_step) history;
    uint64_t queries; /* of all attempts so far */
} contest;

static void result_release(educe_grammar_result *result) {
    educe_grammar_free(result->grammar);
    free(result->history);
}

static void contest_release(contest *c) {
    result_release(&c->best);
    free(c->history.items);
}

static double precision_of(const educe_grammar_result *result, double if_unmeasured) {
    return result->precision_trials
               ? (double)result->precision_accepted / (double)result->precision_trials
               : if_unmeasured;
}

/* The share of the samples that the rules derive, times the precision. */
static double merit_of(const contest *c, const educe_grammar_result *result) {
    return precision_of(result, RESPECTABLE) * (double)result->samples_covered /
           (double)educe_samples_count(c->request.samples);
}

/* `asked_before` is what the attempt's own count of queries leaves out. */
static educe_status run(educe_job *job, contest *c, attempt_kind kind, uint64_t asked_before,
                        bool *gave_up) {
    AUTO(result_release) educe_grammar_result rival = {0};
    c->request.spent = asked_before;
    educe_status status = auto_attempt(job, &c->request, kind, &rival, gave_up);
    for (size_t i = 0; i < rival.history_count; i++) {
        rival.history[i].queries += asked_before;
        if (rival.history[i].queries >= c->queries)
            TRY(VEC_PUSH(job, c->history, rival.history[i]));
    }
    c->queries = MAX(c->queries, asked_before + rival.queries);
    bool replaces_draft =
        rival.precision_trials && !c->best.precision_trials && kind == ATTEMPT_TABLE;
    if (rival.grammar &&
        (!c->best.grammar || replaces_draft || merit_of(c, &rival) > merit_of(c, &c->best))) {
        educe_grammar_result beaten = c->best;
        c->best = rival;
        rival = beaten;
    }
    return status;
}

static educe_status compete(educe_job *job, contest *c) {
    bool gave_up = false;
    TRY(run(job, c, ATTEMPT_TABLE_BRIEFLY, 0, &gave_up));
    if (!gave_up)
        return EDUCE_OK;
    uint64_t briefly = c->queries;
    TRY(run(job, c, ATTEMPT_NETWORK, briefly, &gave_up));
    double merit = c->best.precision_trials ? merit_of(c, &c->best) : 0;
    if (merit >= CONVINCING || (merit >= RESPECTABLE && c->request.options->start))
        return EDUCE_OK;
    c->request.allowed = merit >= RESPECTABLE ? RIVAL_QUERIES : 0;
    return run(job, c, ATTEMPT_TABLE, c->queries - briefly, &gave_up);
}

static educe_status report_negatives(educe_job *job, const educe_samples *negatives,
                                     const educe_grammar *grammar) {
    AUTO(grammar_checker_release) educe_checker *checker = NULL;
    size_t accepted = 0;
    TRY(educe_checker_new(job, grammar, &checker));
    TRY(auto_count_accepted(job, checker, negatives, &accepted));
    if (accepted)
        job_notice(
            job,
            "no repair was found for %zu of the negative examples, so the grammar accepts those",
            accepted);
    return EDUCE_OK;
}

static educe_status add_header(educe_job *job, size_t count, educe_grammar_result *result) {
    AUTO_FREE text_buffer header = {0};
    text_format(&header, "Learned by the auto learner from %zu sample%s.", count,
                count == 1 ? "" : "s");
    if (result->precision_trials)
        text_format(&header, "\nThe oracle accepted %" PRIu64 " of %" PRIu64 " generated strings.",
                    result->precision_accepted, result->precision_trials);
    if (result->samples_covered < count) {
        text_format(&header,
                    "\nThe rules miss %" PRIu64 " of the samples, which are listed as they are.",
                    count - result->samples_covered);
        job_notice(job,
                   "the rules miss %" PRIu64
                   " of the samples, so the grammar lists those as they are",
                   count - result->samples_covered);
    }
    TRY(text_finish(job, &header));
    return grammar_set_text(job, result->grammar, &result->grammar->comment, header.bytes);
}

/* The job may be cancelled, so the summary is made under another. */
static educe_status add_last_step(educe_job *job, contest *c) {
    const educe_grammar_result *best = &c->best;
    educe_grammar_summary summary;
    educe_job plain;
    job_init_worker(&plain, job);
    plain.parent = NULL;
    if (educe_grammar_summarise(&plain, best->grammar, &summary) != EDUCE_OK)
        return job_no_memory(job);
    return VEC_PUSH(job, c->history,
                    (educe_learning_step){c->queries, clock_seconds() - c->request.started,
                                          best->samples_covered, summary.rules,
                                          precision_of(best, -1)});
}

static void explain_end(const educe_grammar_learn_options *options, educe_grammar_result *result) {
    if (result->end == EDUCE_LEARNING_OUT_OF_QUERIES)
        snprintf(result->reason, sizeof result->reason,
                 "the search was cut short to stay within %" PRIu64 " queries",
                 options->max_queries ? options->max_queries : USUAL_QUERIES);
    else if (result->end == EDUCE_LEARNING_OUT_OF_TIME)
        snprintf(result->reason, sizeof result->reason,
                 "the search was cut short to stay within %g seconds", options->max_seconds);
    else if (result->end == EDUCE_LEARNING_OUT_OF_MEMORY)
        snprintf(result->reason, sizeof result->reason,
                 "the grammar has reached its limit of size");
}

educe_status auto_learn(educe_job *job, const educe_samples *samples, educe_oracle *oracle,
                        const educe_grammar_learn_options *options, educe_grammar_result *result) {
    AUTO(contest_release)
    contest c = {.request = {samples, oracle, options, clock_seconds(), 0, 0}};
    educe_status status = compete(job, &c);
    if (status == EDUCE_OK && options->negatives)
        status = report_negatives(job, options->negatives, c.best.grammar);
    if ((status != EDUCE_OK && status != EDUCE_LIMIT && status != EDUCE_CANCELLED) ||
        !c.best.grammar)
        return status;
    TRY(add_header(job, educe_samples_count(samples), &c.best));
    TRY(add_last_step(job, &c));
    result->grammar = TAKE(c.best.grammar);
    result->samples_covered = educe_samples_count(samples);
    result->check_queries = c.best.check_queries;
    result->precision_accepted = c.best.precision_accepted;
    result->precision_trials = c.best.precision_trials;
    result->history_count = c.history.count;
    result->history = TAKE(c.history.items);
    if (status == EDUCE_OK) {
        result->end = c.best.end;
        explain_end(options, result);
    }
    return status;
}
