/* An oracle's state, shared by the files that make it, ask it and vet it. */
#ifndef ORACLE_STATE_H
#define ORACLE_STATE_H

#include "base/intern.h"
#include "grammar/oracle/backend.h"
#include "grammar/oracle/cache.h"
#include "grammar/oracle/incidents.h"
#include "grammar/oracle/oracle.h"
#include "grammar/oracle/process.h"

/* How a program failed to accept a query. */
typedef struct {
    uint32_t number;
    oracle_reply reply;
    char detail[PROCESS_DETAIL_SIZE];
} oracle_refusal;

struct educe_oracle {
    educe_oracle_options options; /* with the defaults filled in, and its texts in `pool` */
    arena pool;
    oracle_program program;
    oracle_backend *backend;

    interner hashes; /* of the queries, whose texts are not kept */
    vec_u8 verdicts; /* an oracle_verdict for each of them */
    oracle_cache cache;
    bool on_trial; /* its answers stay out of the cache file until it is found to be sound */

    uint64_t budget, queries_left;
    double deadline;
    educe_oracle_stats stats;
    oracle_incidents incidents;

    /* The present batch: the number of each query, and those that must be asked. */
    vec_u32 numbers, fresh_numbers;
    VEC(educe_string) fresh;
    pthread_mutex_t reply_lock;

    VEC(oracle_refusal) refusals; /* while it was on trial, to explain samples that are left out */
};

/* INTERN_NONE if it was never asked. */
uint32_t oracle_number_of(const educe_oracle *oracle, educe_string query);

#endif
