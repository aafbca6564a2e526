/* An oracle's command line, split into words, and the file that it runs. */
#ifndef ORACLE_PROGRAM_H
#define ORACLE_PROGRAM_H

#include "base/arena.h"

/* {0} may be released. */
typedef struct {
    VEC(char *) words; /* followed by NULL */
    char *path;        /* of the first word, found through PATH */
    char **environment;
    arena pool;
} oracle_program;

/* Splits as a POSIX shell would, without any expansion or operator. */
MUST_USE educe_status oracle_program_split(educe_job *job, const char *command,
                                           oracle_program *program);
MUST_USE educe_status oracle_program_locate(educe_job *job, oracle_program *program);

/* A hash of the content of the program, and of the scripts among its arguments. */
MUST_USE educe_status oracle_program_fingerprint(educe_job *job, const oracle_program *program,
                                                 uint64_t *fingerprint);
void oracle_program_release(oracle_program *program);

#endif
