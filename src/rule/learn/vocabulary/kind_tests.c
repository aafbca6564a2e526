/* What people want of a log is often a list of kinds of line. A kind needs no test of its own,
 * since some word or phrase nearly always picks just its lines. That test is made cheap. */
#include "rule/learn/vocabulary/kinds.h"
#include "rule/learn/vocabulary/miner.h"

#include <math.h>

/* Of the prior that the column's other tests have together. */
#define KINDS_SHARE 1.0F

typedef struct {
    learn_kinds kinds;
    vec_u64 members; /* a kind and a value each, ascending */
    uint32_t *sizes; /* of the values, in positions */
    uint32_t *hits;  /* by test: the values of the present kind that pass it */
    VEC(float) masses;
    vec_u32 chosen; /* the tests that have those */
} kind_namer;

static void release_namer(kind_namer *namer) {
    learn_kinds_release(&namer->kinds);
    free(namer->members.items);
    free(namer->sizes);
    free(namer->hits);
    free(namer->masses.items);
    free(namer->chosen.items);
}

static educe_status sort_into_kinds(educe_job *job, const learn_column *column, kind_namer *namer) {
    for (uint32_t value = 0, skeleton; value < column->values.keys.count; value++) {
        TRY(learn_kinds_add(job, &namer->kinds, learn_value(column, value), &skeleton));
        if (skeleton != INTERN_NONE)
            TRY(VEC_PUSH(job, namer->members, map_pair(skeleton, value)));
        if (value % 4096 == 0)
            TRY(job_progress(job, "finding kinds of line", value, column->values.keys.count));
    }
    TRY(learn_kinds_settle(job, &namer->kinds));
    for (uint64_t *each = namer->members.items; each < namer->members.items + namer->members.count;
         each++)
        *each = map_pair(namer->kinds.kind_of.items[*each >> 32], (uint32_t)*each);
    VEC_SORT(namer->members, compare_u64);
    return EDUCE_OK;
}

/* Of the tests that all these values pass, the one that fewest others do; or MAP_NONE. */
static uint32_t find_tightest(kind_namer *namer, const mined_track *track,
                              const test_census *census, const uint64_t *members, uint32_t count) {
    test_range first = learn_tests_of(track, (uint32_t)*members);
    for (const uint32_t *test = first.next; test < first.end; test++)
        namer->hits[*test] = 0;
    for (uint32_t i = 0; i < count; i++)
        for (test_range tests = learn_tests_of(track, (uint32_t)members[i]);
             tests.next < tests.end;)
            namer->hits[*tests.next++]++;
    uint32_t best = MAP_NONE;
    for (const uint32_t *test = first.next; test < first.end; test++)
        if (namer->hits[*test] == count && census[*test].prior > 0 &&
            (best == MAP_NONE || census[*test].count < census[best].count))
            best = *test;
    return best;
}

educe_status learn_favour_kinds(const learn_miner *miner, const mined_track *track,
                                test_census *census) {
    educe_job *job = miner->job;
    AUTO(release_namer) kind_namer namer = {0};
    TRY(sort_into_kinds(job, track->column, &namer));
    TRY(ALLOCATE(job, namer.sizes, track->column->values.keys.count));
    TRY(ALLOCATE(job, namer.hits, miner->tests.count));
    for (int32_t at = 0; at < miner->excerpt->size; at++)
        namer.sizes[track->column->value_at[at]]++;
    float total = 0;
    const uint64_t *members = namer.members.items;
    for (size_t begin = 0, end = 0; begin < namer.members.count; begin = end) {
        float size = 0;
        for (; end < namer.members.count && members[end] >> 32 == members[begin] >> 32; end++)
            size += (float)namer.sizes[(uint32_t)members[end]];
        uint32_t test =
            find_tightest(&namer, track, census, members + begin, (uint32_t)(end - begin));
        /* A rare kind matters more often than its size suggests. */
        float mass = powf(size, 0.75F);
        total += mass;
        if (test == MAP_NONE)
            continue;
        TRY(VEC_PUSH(job, namer.chosen, test));
        TRY(VEC_PUSH(job, namer.masses, mass));
    }
    float share = KINDS_SHARE / (float)miner->excerpt->columns.count;
    for (size_t i = 0; i < namer.chosen.count; i++)
        census[namer.chosen.items[i]].prior += share * namer.masses.items[i] / total;
    return EDUCE_OK;
}
