#include "grammar/oracle/incidents.h"

#include "base/file.h"
#include "base/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

/* For each kind of incident. */
enum {
    MAX_REPORTED = 3,
    MAX_SAVED = 1000
};

static educe_status make_folder(educe_job *job, oracle_incidents *incidents, const char *wanted) {
    if (!wanted)
        return file_make_temporary_folder(job, "educe-crashes", &incidents->folder);
    if (mkdir(wanted, 0700) != 0 && errno != EEXIST)
        return job_fail_errno(job, "create the folder", wanted);
    return DUPLICATE(job, incidents->folder, wanted, strlen(wanted));
}

static educe_status save_input(educe_job *job, oracle_incidents *incidents,
                               const educe_oracle_options *options, const char *kind,
                               educe_string query, text_buffer *path) {
    if (!incidents->folder)
        TRY(make_folder(job, incidents, options->crash_folder));
    text_format(path, "%s/%s-%016" PRIx64 "%s", incidents->folder, kind,
                hash_bytes(query.bytes, query.size), options->suffix);
    TRY(text_finish(job, path));
    return educe_save(job, path->bytes, query.bytes, query.size);
}

void oracle_incidents_add(educe_job *job, oracle_incidents *incidents,
                          const educe_oracle_options *options, educe_string query,
                          oracle_reply reply, const char *detail) {
    bool crashed = reply == REPLY_CRASHED;
    uint64_t number = crashed ? ++incidents->crashes : ++incidents->timeouts;
    if (number > MAX_SAVED)
        return;
    educe_job attempt;
    job_init_worker(&attempt, job);
    AUTO_FREE text_buffer path = {0};
    bool saved = save_input(&attempt, incidents, options, crashed ? "crash" : "timeout", query,
                            &path) == EDUCE_OK;
    if (number > MAX_REPORTED)
        return;
    char event[128];
    if (crashed)
        snprintf(event, sizeof event, "crashed (%.*s)", (int)strcspn(detail, ";"), detail);
    else
        snprintf(event, sizeof event, "timed out after %g s", options->timeout);
    job_notice(job, "the oracle %s, which counts as a rejection%s; the input is %s %s", event,
               number == MAX_REPORTED ? " (more of these are saved without a message)" : "",
               saved ? "saved as" : "lost:", saved ? path.bytes : attempt.error.message);
}
