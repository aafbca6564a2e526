/* The public calls for learning: running a learner within its budgets, and making the result.
 *
 * A learner works under a job of its own, whose progress callback watches the clock and the memory
 * and cancels that job alone. So every loop that reports progress obeys the budgets. */
#include "grammar/auto/auto.h"
#include "grammar/learners/equivalence.h"
#include "grammar/learners/setup.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* After learning has stopped, the time that is spent on making the grammar readable. */
static const double GRACE_SECONDS = 1;

typedef struct {
    educe_job job;
    educe_job *caller;
    learning *run;
    double deadline;
    educe_learning_end stopped_for;
} supervisor;

static size_t bytes_in_use(const learning *run) {
    return interner_bytes(&run->objects) + (run->sig ? signature_bytes(run->sig) : 0) +
           (run->guess ? hypothesis_bytes(run->guess) : 0) +
           (run->state ? run->kind->method->bytes(run->state) : 0) +
           (run->oracle ? oracle_bytes(run->oracle) : 0);
}

static bool supervise(void *user, const char *stage, uint64_t done, uint64_t total) {
    supervisor *watch = user;
    if (clock_seconds() >= watch->deadline)
        watch->stopped_for = EDUCE_LEARNING_OUT_OF_TIME;
    else if (watch->run && bytes_in_use(watch->run) > watch->run->options.max_bytes)
        watch->stopped_for = EDUCE_LEARNING_OUT_OF_MEMORY;
    if (watch->stopped_for)
        educe_job_cancel(&watch->job);
    educe_job *caller = watch->caller;
    return !caller->progress || caller->progress(caller->progress_user, stage, done, total);
}

/* Without a run, the job does not heed the caller's cancellation either. */
static void supervisor_init(supervisor *watch, educe_job *caller, learning *run, double deadline) {
    *watch = (supervisor){.caller = caller, .run = run, .deadline = deadline};
    job_init_worker(&watch->job, caller);
    watch->job.parent = run ? caller : NULL;
    watch->job.threads = caller->threads;
    educe_job_set_progress(&watch->job, supervise, watch);
}

static uint64_t queries_spent(const learning *run) {
    return educe_oracle_get_stats(run->oracle).queries - run->oracle_before.queries;
}

static void limit_oracle(const learning *run, double deadline) {
    uint64_t budget = run->options.max_queries;
    /* A budget of 0 is none, so a spent one becomes a time that has run out. */
    bool spent = budget && queries_spent(run) >= budget;
    double seconds = spent ? 1e-9 : isinf(deadline) ? 0 : MAX(deadline - clock_seconds(), 1e-9);
    educe_oracle_set_budget(run->oracle, budget && !spent ? budget - queries_spent(run) : 0,
                            seconds);
}

static void explain_stop(const supervisor *watch, educe_status status) {
    learning *run = watch->run;
    const educe_grammar_learn_options *options = &run->options;
    educe_grammar_result *report = &run->report;
    char *reason = report->reason;
    size_t room = sizeof report->reason;
    bool limit = status == EDUCE_LIMIT;
    if (limit && options->max_queries && queries_spent(run) >= options->max_queries) {
        report->end = EDUCE_LEARNING_OUT_OF_QUERIES;
        snprintf(reason, room, "the budget of %" PRIu64 " queries is spent", options->max_queries);
    } else if (watch->stopped_for == EDUCE_LEARNING_OUT_OF_MEMORY) {
        report->end = EDUCE_LEARNING_OUT_OF_MEMORY;
        snprintf(reason, room,
                 "the budget of %.4g MiB of memory is spent; try shorter samples, or bounds on "
                 "substructures and contexts",
                 (double)options->max_bytes / (1 << 20));
    } else if (watch->stopped_for || (limit && clock_seconds() >= watch->deadline)) {
        report->end = EDUCE_LEARNING_OUT_OF_TIME;
        snprintf(reason, room, "the budget of %g seconds is spent", options->max_seconds);
    } else {
        report->end = limit ? EDUCE_LEARNING_OUT_OF_MEMORY : EDUCE_LEARNING_INTERRUPTED;
        snprintf(reason, room, "%s", limit ? watch->job.error.message : "learning was interrupted");
    }
}

static educe_status make_readable(educe_job *job, learning *run, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *lowered = NULL;
    TRY(learning_lower(job, run, &lowered));
    return educe_grammar_tidy(job, lowered, out);
}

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
    TRY(make_readable(job, run, &result->grammar));
    TRY(learning_note_step(job, run));
    educe_grammar_summary summary;
    TRY(educe_grammar_summarise(job, result->grammar, &summary));
    run->history.items[run->history.count - 1].rules = summary.rules;
    return run->options.precision_trials ? equivalence_measure_precision(job, run, result->grammar)
                                         : EDUCE_OK;
}

static educe_status add_verbatim(educe_job *job, learning *run, educe_string sample,
                                 educe_grammar *grammar) {
    AUTO_FREE grammar_items items = {0};
    run->input.count = 0;
    TRY(alphabet_encode(job, &grammar->letters, sample.bytes, sample.size, &run->input));
    for (size_t i = 0; i < run->input.count; i++)
        TRY(VEC_PUSH(job, items, item_token(run->input.items[i])));
    return grammar_add_sequence(job, grammar, grammar->start, items.items, items.count);
}

/* Running out of time is expected here, and only means a plainer grammar. */
static educe_status unless_late(educe_job *job, educe_status status) {
    return status == EDUCE_NO_MEMORY ? job_no_memory(job) : EDUCE_OK;
}

/* The last hypothesis, with the samples that it is not seen to derive as alternatives. */
static educe_status salvage_rules(educe_job *job, educe_grammar_learner *learner,
                                  const educe_samples *samples, educe_grammar **out) {
    learning *run = &learner->run;
    supervisor grace;
    supervisor_init(&grace, job, NULL, clock_seconds() + GRACE_SECONDS);
    if (run->guess && !run->pruned)
        TRY(unless_late(job, hypothesis_prune(&grace.job, run->guess)));
    if (run->guess) {
        TRY(draft_lower(job, &run->guess->grammar, &run->letters, true, out));
    } else {
        TRY(grammar_new(job, &run->letters, out));
        TRY(grammar_add_nonterminal(job, *out, NULL, 1, &(*out)->start));
    }
    for (size_t i = 0; i < educe_samples_count(samples); i++) {
        educe_string sample = educe_samples_get(samples, i);
        bool derived = false;
        if (run->guess && job_progress(&grace.job, "saving", i, 0) == EDUCE_OK) {
            TRY(learning_read(job, run, sample, &learner->object));
            TRY(unless_late(job, hypothesis_recognises(&grace.job, run->guess,
                                                       tokens_of(&learner->object), &derived)));
        }
        if (!derived)
            TRY(add_verbatim(job, run, sample, *out));
    }
    run->covered = educe_samples_count(samples);
    return EDUCE_OK;
}

static educe_status salvage(educe_job *job, educe_grammar_learner *learner,
                            const educe_samples *samples, educe_grammar **out) {
    AUTO(grammar_release) educe_grammar *plain = NULL;
    TRY(salvage_rules(job, learner, samples, &plain));
    supervisor grace;
    supervisor_init(&grace, job, NULL, clock_seconds() + GRACE_SECONDS);
    TRY(unless_late(job, educe_grammar_tidy(&grace.job, plain, out)));
    if (!*out)
        *out = TAKE(plain);
    return EDUCE_OK;
}

static educe_status run_auto(educe_job *job, learning *run, const educe_samples *samples,
                             educe_grammar_result *result) {
    TRY(auto_learn(job, samples, run->oracle, &run->options, result));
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
        result->queries = queries_spent(run) - result->probe_queries - result->check_queries;
        result->oracle_seconds =
            educe_oracle_get_stats(run->oracle).seconds - run->oracle_before.seconds;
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
    if (result->end != EDUCE_LEARNING_FINISHED)
        text_format(&comment, "\nUnfinished: %s.", result->reason);
    TRY(text_finish(job, &comment));
    return grammar_set_text(job, result->grammar, &result->grammar->comment, comment.bytes);
}

static educe_status work(educe_job *job, educe_grammar_learner *learner,
                         const educe_samples *samples, bool vetted, educe_grammar_result *result) {
    if (!vetted)
        TRY(setup_vet(job, learner, samples));
    return learner->run.kind->method ? run_learner(job, learner, result)
                                     : run_auto(job, &learner->run, samples, result);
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
    run->seconds_before = clock_seconds() - run->report.seconds;
    double budget = run->options.max_seconds;
    supervisor watch;
    supervisor_init(&watch, job, run, budget > 0 ? run->seconds_before + budget : INFINITY);
    if (run->tutor)
        teacher_oracle(run->tutor, &watch.job);
    if (run->oracle)
        limit_oracle(run, watch.deadline);
    educe_status status = work(&watch.job, learner, samples, vetted, result);
    if (run->oracle)
        educe_oracle_set_budget(run->oracle, 0, 0);
    if (status != EDUCE_OK && status != EDUCE_LIMIT && status != EDUCE_CANCELLED) {
        job->error = watch.job.error;
        return status;
    }
    if (status != EDUCE_OK) {
        explain_stop(&watch, status);
        learner->settled = false;
    }
    if (!result->grammar)
        TRY(salvage(job, learner, samples, &result->grammar));
    run->report.seconds = clock_seconds() - run->seconds_before;
    TRY(fill_result(job, run, result));
    result->samples = educe_samples_count(samples);
    TRY(add_comment(job, result));
    *out = TAKE(result);
    return EDUCE_OK;
}

educe_status educe_grammar_learn(educe_job *job, const educe_samples *samples,
                                 const educe_grammar_learn_options *options,
                                 educe_grammar_result **out) {
    AUTO(setup_release) educe_grammar_learner *learner = NULL;
    TRY(setup_new(job, options, NULL, &learner));
    const learning *run = &learner->run;
    bool any = samples && educe_samples_count(samples);
    TRY(setup_prepare(job, learner, any ? educe_samples_get(samples, 0) : (educe_string){0}));
    if (!any && !(run->kind->taught && run->tutor))
        return job_fail(job, EDUCE_BAD_INPUT, "there are no samples to learn from");
    samples = any ? samples : learner->samples;
    TRY(setup_read_samples(job, learner, samples));
    return conclude(job, learner, samples, false, out);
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
