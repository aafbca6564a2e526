/* Monoids for the tests of the index, made from automata that are written out as tables. */
#ifndef TESTS_INDEX_FIXTURES_H
#define TESTS_INDEX_FIXTURES_H

#include "base/random.h"
#include "rule/index/monoid.h"

typedef struct {
    automaton machine;
    monoid m;
} table_monoid;

/* next[state << tracks | bits] is the state after. The first tracks are the parameters. */
void table_monoid_init(educe_job *job, const uint32_t *next, uint32_t states, unsigned parameters,
                       unsigned letters, table_monoid *made);
void table_monoid_random(educe_job *job, rng *random, uint32_t states, unsigned parameters,
                         unsigned letters, table_monoid *made);
void table_monoid_release(table_monoid *fixture);

#endif
