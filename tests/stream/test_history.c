/* Long histories, with forgetting and recalling, against a list of every event. */
#include "base/random.h"
#include "rule/stream/values/history.h"
#include "support/testing.h"

enum {
    EVENTS = 2500,
    MOST_VALUES = 1000
};

static uint64_t count_slowly(const history_event *all, size_t count, const history_shape *shape,
                             const history_query *query) {
    bool seen[MOST_VALUES] = {0};
    uint64_t counted = 0;
    for (const history_event *each = all; each < all + count; each++) {
        if (each->time < query->earliest || each->position <= query->after)
            continue;
        counted += !shape->distinct || !seen[each->counted.high];
        seen[each->counted.high] = true;
    }
    return counted;
}

static void recall(educe_job *job, history *events, uint64_t *list, tape *attic) {
    assert_ok(job, history_forget(job, events, list, INT64_MAX, VALUE_EMPTY, attic));
    for (int64_t at = 0; at < attic->end; at += VALUE_WORDS + (int64_t)events->width)
        assert_ok(
            job, history_restore(job, events, list, VALUE_EMPTY, tape_at(attic, at) + VALUE_WORDS));
    attic->end = 0;
}

static void check_history(educe_job *job, rng *random, history_shape shape, uint64_t jitter) {
    static history_event all[EVENTS];
    AUTO(history_release) history events;
    AUTO(tape_release) tape attic = {0};
    history_init(&events, &shape);
    uint64_t list = 0, values = 50 + rng_below(random, MOST_VALUES - 50);
    int64_t forgotten = INT64_MIN;
    for (size_t i = 0; i < EVENTS; i++) {
        all[i] = (history_event){.key = VALUE_EMPTY,
                                 .position = i + 1,
                                 .time = (int64_t)(i / 2 + rng_below(random, jitter)),
                                 .counted = {0, rng_below(random, values)}};
        assert_ok(job, history_add(job, &events, &list, &all[i]));
        if (rng_below(random, 200) == 0) {
            forgotten = MAX(forgotten, all[i].time - 300);
            assert_ok(job, history_forget(job, &events, &list, forgotten, VALUE_EMPTY, &attic));
        }
        if (rng_below(random, 8))
            continue;
        history_query query = {.after = shape.has_positions ? rng_below(random, i + 1) : 0,
                               .earliest = all[i].time - (int64_t)rng_below(random, 330),
                               .listed = rng_below(random, 2) * 16};
        if (query.earliest < forgotten) {
            recall(job, &events, &list, &attic);
            forgotten = INT64_MIN;
        }
        uint64_t counted, expected = MIN(count_slowly(all, i + 1, &shape, &query), shape.ceiling);
        assert_ok(job, history_count(job, &events, list, &query, &counted));
        assert_int_equal(MIN(counted, shape.ceiling), expected);
        assert_int_equal(events.found.count, MIN(expected, query.listed));
    }
}

static void counts_are_exact_up_to_the_ceiling(void **state) {
    static const uint64_t CEILINGS[] = {1, 7, 100, 300, HISTORY_UNLIMITED}, JITTERS[] = {1, 5, 400};
    rng random = {1};
    for (unsigned round = 0; round < 120; round++) {
        history_shape shape = {.ceiling = CEILINGS[round % COUNT_OF(CEILINGS)],
                               .has_positions = round / 2 % 2,
                               .has_times = true,
                               .distinct = round % 2};
        check_history(*state, &random, shape, JITTERS[round % COUNT_OF(JITTERS)]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(counts_are_exact_up_to_the_ceiling)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
