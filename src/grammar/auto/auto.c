/* From the user's options to a contest, and from its outcome to the result. */
#include "grammar/auto/auto.h"

#include "base/grace.h"
#include "grammar/auto/contest.h"
#include "grammar/auto/finish.h"
#include "grammar/parse/parser.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    USUAL_QUERIES = 100000, /* the search winds down here if there is no budget */
    GRACE_SECONDS = 5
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

static educe_status add_header(educe_job *job, size_t count, contest_entry *best) {
    AUTO_FREE text_buffer header = {0};
    size_t missed = best->unexplained.count;
    text_format(&header, "Learned by the auto learner from %zu sample%s.", count,
                count == 1 ? "" : "s");
    if (best->precision.trials)
        text_format(&header, "\nThe oracle accepted %" PRIu64 " of %" PRIu64 " generated strings.",
                    best->precision.accepted, best->precision.trials);
    if (missed) {
        text_format(&header, "\nThe rules miss %zu of the samples, which are listed as they are.",
                    missed);
        job_notice(job, "the rules miss %zu of the samples, so the grammar lists those as they are",
                   missed);
    }
    TRY(text_finish(job, &header));
    return grammar_set_text(job, best->grammar, &best->grammar->comment, header.bytes);
}

/* The job may be cancelled, so the summary is made under another. */
static educe_status add_last_step(educe_job *job, const contest_task *task,
                                  contest_outcome *outcome) {
    const contest_entry *best = &outcome->best;
    educe_grammar_summary summary = {0};
    grace_period grace;
    grace_begin(&grace, job, GRACE_SECONDS);
    TRY(grace_outcome(job, educe_grammar_summarise(&grace.job, best->grammar, &summary)));
    return VEC_PUSH(job, outcome->history,
                    (educe_learning_step){outcome->queries, clock_seconds() - task->started,
                                          task->samples.count - best->unexplained.count,
                                          summary.rules, tally_share(best->precision, -1)});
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
    AUTO(contest_outcome_release) contest_outcome outcome = {0};
    AUTO(task_release)
    contest_task task = {.encoding = educe_samples_encoding(samples),
                         .oracle = oracle,
                         .start = options->start,
                         .seed = options->seed,
                         .started = clock_seconds(),
                         .seconds = options->max_seconds,
                         .queries = options->max_queries ? options->max_queries : USUAL_QUERIES};
    contest_entry *best = &outcome.best;
    TRY(strings_add_samples(job, &task.samples, samples));
    TRY(strings_add_samples(job, &task.negatives, options->negatives));
    TRY(vet_negatives(job, oracle, options->negatives));
    /* The start-up check has spent one query for each sample, and about one more. */
    task.queries -= MIN(task.queries, task.samples.count + task.negatives.count + 2);
    educe_status status = contest_run(job, &task, &outcome);
    if (status == EDUCE_OK && options->negatives)
        status = report_negatives(job, options->negatives, best->grammar);
    if ((status != EDUCE_OK && status != EDUCE_LIMIT && status != EDUCE_CANCELLED) ||
        !best->grammar)
        return status;
    TRY(auto_list_unexplained(job, best->grammar, &best->unexplained));
    TRY(add_header(job, task.samples.count, best));
    TRY(add_last_step(job, &task, &outcome));
    result->grammar = TAKE(best->grammar);
    result->samples_covered = task.samples.count;
    result->check_queries = best->check_queries;
    result->precision_accepted = best->precision.accepted;
    result->precision_trials = best->precision.trials;
    result->history_count = outcome.history.count;
    result->history = TAKE(outcome.history.items);
    if (status == EDUCE_OK) {
        result->end = best->end;
        explain_end(options, result);
    }
    return status;
}
