/* Saves and reports the inputs on which an oracle crashed or hung: they are bugs found. */
#ifndef ORACLE_INCIDENTS_H
#define ORACLE_INCIDENTS_H

#include "grammar/oracle/backend.h"

/* {0} has seen none. */
typedef struct {
    char *folder; /* made at the first incident */
    uint64_t crashes, timeouts;
} oracle_incidents;

/* Failing to save the input is a notice too. */
void oracle_incidents_add(educe_job *job, oracle_incidents *incidents,
                          const educe_oracle_options *options, educe_string query,
                          oracle_reply reply, const char *detail);

#endif
