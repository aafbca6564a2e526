/* Shorthands for the tests of oracles. */
#ifndef TESTS_ORACLE_FIXTURE_H
#define TESTS_ORACLE_FIXTURE_H

#include "grammar/oracle/oracle.h"
#include "support/testing.h"

#define AUTO_ORACLE AUTO(oracle_fixture_release) educe_oracle *
void oracle_fixture_release(educe_oracle **oracle);

educe_oracle *oracle_fixture_new(educe_job *job, educe_oracle_options options);

/* Asks the comma-separated queries as one batch. `answers` has a '0' or '1' for each. */
educe_status oracle_fixture_ask(educe_job *job, educe_oracle *oracle, const char *queries,
                                char *answers);
void oracle_fixture_expect(educe_job *job, educe_oracle *oracle, const char *queries,
                           const char *answers);

/* Vets the oracle on comma-separated samples. */
educe_status oracle_fixture_vet(educe_job *job, educe_oracle *oracle, const char *samples);

void oracle_fixture_write_script(const char *path, const char *body);
size_t oracle_fixture_count_lines(const char *path);

/* Collects the job's notices from now on, in static memory. */
const char *oracle_fixture_notices(educe_job *job);

/* A callback that accepts strings of even length. */
educe_status oracle_fixture_even_length(void *user, const char *bytes, size_t size, bool *accepted);

#endif
