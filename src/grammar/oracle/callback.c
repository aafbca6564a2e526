/* An oracle that is a function of the host program, for one query or for a batch. */
#include "base/parallel.h"
#include "grammar/oracle/backend.h"
#include "grammar/oracle/oracle.h"

/* Quick functions are not worth the start of a thread until a round has lasted this long. */
static const double SECONDS_BEFORE_THREADS = 2e-4;

typedef struct {
    oracle_backend backend;
    const educe_oracle_options *options;
    const oracle_round *round;
    size_t answered_alone;
} callback_oracle;

static educe_status report_failure(educe_job *job, educe_status status) {
    if (status == EDUCE_OK)
        return EDUCE_OK;
    if (status == EDUCE_NO_MEMORY)
        return job_no_memory(job);
    return job_fail(job, status, status == EDUCE_CANCELLED ? "interrupted" : "the oracle failed");
}

static educe_status ask(educe_job *job, const callback_oracle *callback, size_t index) {
    const educe_oracle_options *options = callback->options;
    const oracle_round *round = callback->round;
    TRY(oracle_round_check(job, round, index));
    educe_string query = round->queries[index];
    AUTO_FREE char *ended = NULL; /* callbacks are promised a zero byte after the query */
    TRY(DUPLICATE(job, ended, query.bytes, query.size));
    bool accepted = false;
    TRY(report_failure(job, options->query(options->user, ended, query.size, &accepted)));
    round->reply(job, round, index, accepted ? REPLY_ACCEPTED : REPLY_REJECTED, NULL);
    return EDUCE_OK;
}

static educe_status ask_task(educe_job *job, void *context, unsigned worker, size_t task) {
    (void)worker;
    const callback_oracle *callback = context;
    return ask(job, callback, callback->answered_alone + task);
}

static educe_status answer_each(educe_job *job, oracle_backend *backend,
                                const oracle_round *round) {
    callback_oracle *callback = (callback_oracle *)backend;
    callback->round = round;
    size_t next = 0;
    while (next < round->count && (!callback->options->thread_safe ||
                                   clock_seconds() - round->start < SECONDS_BEFORE_THREADS))
        TRY(ask(job, callback, next++));
    callback->answered_alone = next;
    return parallel_for(job, round->count - next, ask_task, callback);
}

static educe_status answer_all(educe_job *job, oracle_backend *backend, const oracle_round *round) {
    const educe_oracle_options *options = ((callback_oracle *)backend)->options;
    TRY(oracle_round_check(job, round, 0));
    AUTO_FREE bool *accepted = NULL;
    TRY(ALLOCATE(job, accepted, round->count));
    AUTO(oracle_batch_release) oracle_batch ended = {0};
    for (size_t i = 0; i < round->count; i++)
        TRY(oracle_batch_add(job, &ended, round->queries[i].bytes, round->queries[i].size));
    TRY(report_failure(job,
                       options->batch(options->user, ended.queries.items, round->count, accepted)));
    for (size_t i = 0; i < round->count; i++)
        round->reply(job, round, i, accepted[i] ? REPLY_ACCEPTED : REPLY_REJECTED, NULL);
    return EDUCE_OK;
}

static void callback_free(oracle_backend *backend) {
    free(backend);
}

educe_status oracle_callback_new(educe_job *job, const educe_oracle_options *options,
                                 oracle_backend **out) {
    callback_oracle *callback;
    TRY(ALLOCATE(job, callback, 1));
    callback->backend = (oracle_backend){options->batch ? answer_all : answer_each, callback_free};
    callback->options = options;
    *out = &callback->backend;
    return EDUCE_OK;
}
