/* The public calls for learning: running a learner within its budgets, and making the result. */
#include "grammar/auto/auto.h"
#include "grammar/auto/choose.h"
#include "grammar/learn/finish.h"
#include "grammar/learn/result.h"
#include "grammar/learn/setup.h"
#include "grammar/learn/supervisor.h"
#include "grammar/learners/equivalence.h"
#include "grammar/samples/samples.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static educe_status count_covered(educe_job *job, learning *run) {
    run->covered = 0;
    for (size_t i = 0; i < learning_object_count(run); i++) {
        bool covered;
        TRY(hypothesis_covers(job, run->guess, learning_object(run, i), &covered));
        run->covered += covered ? run->weights.items[i] : 0;
        TRY(job_progress(job, "checking the samples", i, learning_object_count(run)));
    }
    return EDUCE_OK;
}

static educe_status run_learner(educe_job *job, educe_grammar_learner *learner,
                                educe_grammar_result *result) {
    learning *run = &learner->run;
    while (!learner->settled) {
        if (learner->stale || learning_must_restart(run))
            TRY(setup_signature(job, run));
        learner->stale = true;
        run->report.end = EDUCE_LEARNING_FINISHED;
        run->report.reason[0] = '\0';
        run->report.equivalence = EDUCE_EQUIVALENCE_UNCHECKED;
        run->report.checked_length = 0;
        TRY(run->kind->method->advance(job, run));
        learner->stale = false;
        learner->settled = !learning_must_restart(run);
    }
    if (run->report.end != EDUCE_LEARNING_FINISHED && !run->pruned)
        TRY(count_covered(job, run));
    TRY(finish_grammar(job, run, &result->grammar));
    TRY(learning_note_step(job, run));
    educe_grammar_summary summary;
    TRY(educe_grammar_summarise(job, result->grammar, &summary));
    run->history.items[run->history.count - 1].rules = summary.rules;
    return run->options.precision_trials ? equivalence_measure_precision(job, run, result->grammar)
                                         : EDUCE_OK;
}

static educe_status run_auto(educe_job *job, learning *run, const educe_samples *samples,
                             educe_grammar_result *result) {
    auto_spent spent = {run->report.probe_queries, clock_seconds() - run->seconds_before};
    TRY(auto_learn(job, samples, run->oracle, &run->options, spent, result));
    run->report.end = result->end;
    memcpy(run->report.reason, result->reason, sizeof result->reason);
    return EDUCE_OK;
}

static educe_status fill_result(educe_job *job, const learning *run, educe_grammar_result *result) {
    const educe_grammar_result *report = &run->report;
    if (run->kind->method) {
        *result = (educe_grammar_result){.grammar = result->grammar,
                                         .samples_covered = run->covered,
                                         .check_queries = report->check_queries,
                                         .equivalence = report->equivalence,
                                         .checked_length = report->checked_length,
                                         .equivalence_queries = report->equivalence_queries,
                                         .precision_accepted = report->precision_accepted,
                                         .precision_trials = report->precision_trials,
                                         .history_count = run->history.count};
        TRY(DUPLICATE(job, result->history, run->history.items, run->history.count));
        TRY(DUPLICATE(job, result->formalism, run->options.formalism,
                      strlen(run->options.formalism)));
    }
    result->end = report->end;
    memcpy(result->reason, report->reason, sizeof result->reason);
    result->probe_queries = report->probe_queries;
    result->seconds = report->seconds;
    if (run->oracle) {
        educe_oracle_stats stats = educe_oracle_get_stats(run->oracle);
        result->crashes = stats.crashes - run->oracle_before.crashes;
        result->timeouts = stats.timeouts - run->oracle_before.timeouts;
        result->queries = learning_all_queries(run) - result->probe_queries - result->check_queries;
        result->oracle_seconds = stats.seconds - run->oracle_before.seconds;
    }
    return DUPLICATE(job, result->learner, run->kind->name, strlen(run->kind->name));
}

/* Says at the top of the grammar where it came from, and whether it is unfinished. */
static educe_status add_comment(educe_job *job, educe_grammar_result *result) {
    AUTO_FREE text_buffer comment = {0};
    if (result->grammar->comment)
        text_add_string(&comment, result->grammar->comment);
    else
        text_format(&comment, "Learned by the %s learner%s%s from %" PRIu64 " sample%s.",
                    result->learner, result->formalism ? " as " : "",
                    result->formalism ? result->formalism : "", result->samples,
                    result->samples == 1 ? "" : "s");
    result_describe_troubles(result, "\n", "", &comment);
    if (result->end != EDUCE_LEARNING_FINISHED)
        text_format(&comment, "\nUnfinished: %s.", result->reason);
    TRY(text_finish(job, &comment));
    return grammar_set_text(job, result->grammar, &result->grammar->comment, comment.bytes);
}

static educe_status work(educe_job *job, educe_grammar_learner *learner,
                         const educe_samples **samples, bool vetted, educe_grammar_result *result) {
    if (!vetted) {
        TRY(setup_screen(job, learner, samples));
        TRY(setup_vet(job, learner, *samples));
    }
    return learner->run.kind->method ? run_learner(job, learner, result)
                                     : run_auto(job, &learner->run, *samples, result);
}

static void release_result(educe_grammar_result **result) {
    educe_grammar_result_free(*result);
}

static educe_status conclude(educe_job *job, educe_grammar_learner *learner,
                             const educe_samples *samples, bool vetted,
                             educe_grammar_result **out) {
    learning *run = &learner->run;
    AUTO(release_result) educe_grammar_result *result = NULL;
    TRY(ALLOCATE(job, result, 1));
    size_t given = educe_samples_count(samples) + samples->skipped;
    run->seconds_before = clock_seconds() - run->report.seconds;
    double budget = run->options.max_seconds;
    supervisor watch;
    supervisor_init(&watch, job, run, budget > 0 ? run->seconds_before + budget : INFINITY);
    if (run->tutor)
        teacher_oracle(run->tutor, &watch.job);
    if (run->oracle)
        supervisor_limit_oracle(&watch);
    educe_status status = work(&watch.job, learner, &samples, vetted, result);
    if (run->oracle)
        educe_oracle_set_budget(run->oracle, 0, 0);
    if (status != EDUCE_OK && status != EDUCE_LIMIT && status != EDUCE_CANCELLED) {
        job->error = watch.job.error;
        return status;
    }
    if (status != EDUCE_OK) {
        supervisor_explain(&watch, status);
        learner->settled = false;
    }
    if (!result->grammar)
        TRY(finish_early(job, run, samples, &result->grammar));
    run->report.seconds = clock_seconds() - run->seconds_before;
    TRY(fill_result(job, run, result));
    result->samples = educe_samples_count(samples);
    result->samples_left_out = given - result->samples;
    if (!result->unexplained_places)
        result->unexplained = result->samples - MIN(result->samples, result->samples_covered);
    if (result->failed && result->end == EDUCE_LEARNING_FINISHED) {
        result->end = EDUCE_LEARNING_OUTSIDE_CLASS;
        snprintf(result->reason, sizeof result->reason, "the search found nothing more to learn");
    }
    TRY(add_comment(job, result));
    *out = TAKE(result);
    return EDUCE_OK;
}

educe_status educe_grammar_learn(educe_job *job, const educe_samples *samples,
                                 const educe_grammar_learn_options *options,
                                 educe_grammar_result **out) {
    educe_grammar_learn_options chosen = options ? *options : (educe_grammar_learn_options){0};
    if (samples)
        TRY(samples_report_skipped(job, samples));
    auto_choice choice = {0};
    if (auto_must_choose(&chosen))
        TRY(auto_choose(job, samples, &chosen, &choice));
    AUTO(setup_release) educe_grammar_learner *learner = NULL;
    TRY(setup_new(job, &chosen, NULL, &learner));
    const learning *run = &learner->run;
    bool any = samples && educe_samples_count(samples);
    TRY(setup_prepare(job, learner, any ? setup_longest_sample(samples) : (educe_string){0}));
    if (!any && !(run->kind->taught && run->tutor))
        return job_fail(job, EDUCE_BAD_INPUT, "there are no samples to learn from");
    samples = any ? samples : learner->samples;
    TRY(setup_read_samples(job, learner, samples));
    learner->run.report.seconds = choice.seconds;
    TRY(conclude(job, learner, samples, false, out));
    if (choice.trials && (*out)->end == EDUCE_LEARNING_FINISHED && !(*out)->recall_trials) {
        (*out)->recall_accepted = choice.accepted;
        (*out)->recall_trials = choice.trials;
    }
    return EDUCE_OK;
}

educe_status educe_grammar_learner_new(educe_job *job, const educe_grammar_learn_options *options,
                                       educe_grammar_learner **out) {
    return setup_new(job, options, NULL, out);
}

void educe_grammar_learner_free(educe_grammar_learner *learner) {
    setup_release(&learner);
}

static void release_samples(educe_samples **samples) {
    educe_samples_free(*samples);
}

educe_status educe_grammar_learner_add(educe_job *job, educe_grammar_learner *learner,
                                       const char *bytes, size_t size) {
    learning *run = &learner->run;
    TRY(setup_prepare(job, learner, (educe_string){bytes, size}));
    AUTO(release_samples) educe_samples *one = NULL;
    TRY(educe_samples_new(job, educe_samples_encoding(learner->samples), &one));
    TRY(educe_samples_add(job, one, bytes, size));
    if (run->sig)
        TRY(learning_read(job, run, (educe_string){bytes, size}, &learner->object));
    TRY(setup_vet(job, learner, one));
    TRY(educe_samples_add(job, learner->samples, bytes, size));
    learner->settled = false;
    return run->sig ? learning_add_object(job, run, tokens_of(&learner->object), 1) : EDUCE_OK;
}

educe_status educe_grammar_learner_result(educe_job *job, educe_grammar_learner *learner,
                                          educe_grammar_result **out) {
    TRY(setup_prepare(job, learner, (educe_string){0}));
    return conclude(job, learner, learner->samples, true, out);
}
