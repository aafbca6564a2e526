#include "grammar/learn/supervisor.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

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
    else if (bytes_in_use(watch->run) > watch->run->options.max_bytes)
        watch->stopped_for = EDUCE_LEARNING_OUT_OF_MEMORY;
    if (watch->stopped_for)
        educe_job_cancel(&watch->job);
    educe_job *caller = watch->caller;
    return !caller->progress || caller->progress(caller->progress_user, stage, done, total);
}

void supervisor_init(supervisor *watch, educe_job *caller, learning *run, double deadline) {
    *watch = (supervisor){.caller = caller, .run = run, .deadline = deadline};
    job_init_worker(&watch->job, caller);
    watch->job.threads = caller->threads;
    educe_job_set_progress(&watch->job, supervise, watch);
}

void supervisor_limit_oracle(const supervisor *watch) {
    const learning *run = watch->run;
    double deadline = watch->deadline;
    uint64_t budget = run->options.max_queries;
    /* A budget of 0 is none, so a spent one becomes a time that has run out. */
    bool spent = budget && learning_all_queries(run) >= budget;
    double seconds = spent ? 1e-9 : isinf(deadline) ? 0 : MAX(deadline - clock_seconds(), 1e-9);
    educe_oracle_set_budget(run->oracle, budget && !spent ? budget - learning_all_queries(run) : 0,
                            seconds);
}

void supervisor_explain(const supervisor *watch, educe_status status) {
    learning *run = watch->run;
    const educe_grammar_learn_options *options = &run->options;
    educe_grammar_result *report = &run->report;
    char *reason = report->reason;
    size_t room = sizeof report->reason;
    bool limit = status == EDUCE_LIMIT;
    if (limit && options->max_queries && learning_all_queries(run) >= options->max_queries) {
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
