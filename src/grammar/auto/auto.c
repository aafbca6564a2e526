/* From the user's options to a contest, and from its outcome to the result. */
#include "grammar/auto/auto.h"

#include "grammar/auto/contest/account.h"
#include "grammar/auto/lenses/lenses.h"
#include "grammar/nesting/nesting.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    /* The search winds down here if there is no budget at all. A language as large as C ends by
     * itself well before. */
    USUAL_QUERIES = 250000
};

static void task_release(contest_task *task) {
    free(task->samples.items);
    free(task->negatives.items);
}

static educe_status vet_negatives(educe_job *job, educe_oracle *oracle,
                                  const educe_samples *negatives) {
    for (size_t i = 0; negatives && i < educe_samples_count(negatives); i++) {
        educe_string text = educe_samples_get(negatives, i);
        educe_sample_origin origin = educe_samples_origin(negatives, i);
        bool accepted = false;
        TRY(oracle_ask_one(job, oracle, text.bytes, text.size, &accepted));
        if (accepted)
            return job_fail_at(job, EDUCE_BAD_INPUT, origin.file, origin.line, 0,
                               "this is given as a negative example, but the oracle accepts it");
    }
    return EDUCE_OK;
}

static educe_status report_negatives(educe_job *job, const string_list *negatives,
                                     const educe_grammar *grammar) {
    tally counted;
    TRY(tally_accepted(job, grammar, negatives, &counted, NULL));
    if (counted.accepted)
        job_notice(job,
                   "no repair was found for %" PRIu64
                   " of the negative examples, so the grammar accepts those",
                   counted.accepted);
    return EDUCE_OK;
}

static uint64_t query_budget(const educe_grammar_learn_options *options) {
    return options->max_queries       ? options->max_queries
           : options->max_seconds > 0 ? UINT64_MAX
                                      : USUAL_QUERIES;
}

static void explain_end(const educe_grammar_learn_options *options, educe_grammar_result *result) {
    char *reason = result->reason;
    size_t room = sizeof result->reason;
    if (result->end == EDUCE_LEARNING_OUT_OF_QUERIES)
        snprintf(reason, room, "the search was cut short to stay within %" PRIu64 " queries",
                 query_budget(options));
    else if (result->end == EDUCE_LEARNING_OUT_OF_TIME)
        snprintf(reason, room, "the search was cut short to stay within %g seconds",
                 options->max_seconds);
    else if (result->end == EDUCE_LEARNING_OUT_OF_MEMORY)
        snprintf(reason, room, "the grammar has reached its limit of size");
    else if (result->end == EDUCE_LEARNING_OUTSIDE_CLASS)
        snprintf(reason, room, "the search does not settle on this language");
}

educe_status auto_learn(educe_job *job, const educe_samples *samples, educe_oracle *oracle,
                        const educe_grammar_learn_options *options, auto_spent spent,
                        educe_grammar_result *result) {
    AUTO(contest_outcome_release) contest_outcome outcome = {0};
    AUTO(task_release)
    contest_task task = {.encoding = educe_samples_encoding(samples),
                         .oracle = oracle,
                         .start = options->start,
                         .seed = options->seed,
                         .started = clock_seconds() - spent.seconds,
                         .seconds = options->max_seconds,
                         .queries = query_budget(options)};
    TRY(strings_add_samples(job, &task.samples, samples));
    TRY(strings_add_samples(job, &task.negatives, options->negatives));
    TRY(vet_negatives(job, oracle, options->negatives));
    /* The usual budget is for learning, however many samples there were to check. */
    uint64_t checks = spent.queries + task.negatives.count;
    task.queries -= MIN(checks, task.queries / (options->max_queries ? 1 : 10));
    educe_status status = (oracle ? lenses_run : nesting_learn)(job, &task, &outcome);
    if (status == EDUCE_OK && task.negatives.count && outcome.best.grammar)
        status = report_negatives(job, &task.negatives, outcome.best.grammar);
    if (status != EDUCE_OK && status != EDUCE_LIMIT && status != EDUCE_CANCELLED)
        return status;
    educe_error stopped_by = job->error;
    TRY(auto_account(job, samples, &task, &outcome, result));
    job->error = stopped_by;
    result->end = outcome.best.end;
    explain_end(options, result);
    return status;
}
