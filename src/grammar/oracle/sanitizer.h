/* A sanitizer's report is a crash, although it ends a program with the status of a rejection, or
 * does not end it at all. Sanitizers are told to abort, which works wherever the report goes. As
 * the user's own settings come first, standard error is searched for reports too. */
#ifndef ORACLE_SANITIZER_H
#define ORACLE_SANITIZER_H

#include "base/arena.h"

#include <educe/samples.h>

enum {
    SANITIZER_LINE_SIZE = 512,
    SANITIZER_HEADLINE_SIZE = 120
};

/* {0} has read nothing. */
typedef struct {
    char line[SANITIZER_LINE_SIZE]; /* the beginning of the present one */
    size_t line_size;
    char headline[SANITIZER_HEADLINE_SIZE]; /* of the first report, or empty */
} sanitizer_watch;

/* Reads on in a program's standard error. */
void sanitizer_read(sanitizer_watch *watch, const char *bytes, size_t size);

/* Whether there was a report, and not merely a quotation from the query. */
bool sanitizer_blames(const sanitizer_watch *watch, educe_string query);

/* This process's environment, with the settings that make sanitizers abort. */
MUST_USE educe_status sanitizer_environment(educe_job *job, arena *pool, char ***environment);

#endif
