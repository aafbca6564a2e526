/* A backend gets answers from one kind of oracle. Remembering, counting and saving them is done
 * once for all kinds, in oracle.c. */
#ifndef ORACLE_BACKEND_H
#define ORACLE_BACKEND_H

#include "base/memory.h"
#include "grammar/oracle/program.h"

#include <educe/oracle.h>

typedef enum {
    REPLY_REJECTED,
    REPLY_ACCEPTED,
    REPLY_CRASHED,
    REPLY_TIMED_OUT
} oracle_reply;

/* Distinct queries that were never asked before. */
typedef struct oracle_round {
    const educe_string *queries;
    size_t count;
    double start;
    double deadline; /* of the time budget, or infinity */
    bool resumed;    /* the cache file has answers, so the oracle is known to work */
    /* Called once for each answered query, from any worker. `detail` may be NULL, or tells how a
     * program ended and what it said. */
    void (*reply)(educe_job *job, const struct oracle_round *round, size_t index,
                  oracle_reply reply, const char *detail);
    void *owner;
} oracle_round;

/* Fails once the job is cancelled or the time budget is spent. Reports a long round's progress. */
MUST_USE educe_status oracle_round_check(educe_job *job, const oracle_round *round, size_t index);

/* The first member of each backend's own state. */
typedef struct oracle_backend {
    educe_status (*answer)(educe_job *job, struct oracle_backend *backend,
                           const oracle_round *round);
    void (*free)(struct oracle_backend *backend);
} oracle_backend;

/* The program and the options must outlast the backend. `out` may need freeing after a failure. */
MUST_USE educe_status oracle_command_new(educe_job *job, const oracle_program *program,
                                         const educe_oracle_options *options, oracle_backend **out);
MUST_USE educe_status oracle_server_new(educe_job *job, const oracle_program *program,
                                        const educe_oracle_options *options, oracle_backend **out);
MUST_USE educe_status oracle_callback_new(educe_job *job, const educe_oracle_options *options,
                                          oracle_backend **out);

#endif
