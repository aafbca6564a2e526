/* Ranks and selections against a plain array. */
#include "support/testing.h"

#include "base/random.h"
#include "rule/learn/index/postings.h"

enum {
    LENGTH = 3 * POSTINGS_CHUNK + 100,
    TERMS = 5
};

static void test_postings_against_an_array(void **state) {
    static const unsigned ONE_IN[TERMS] = {1, 2, 16, 300, 90000};
    educe_job *job = *state;
    AUTO(postings_writer_release) postings_writer writer = {0};
    vec_u64 expected[TERMS] = {0};
    rng random = {1};
    for (uint64_t ordinal = 0; ordinal < LENGTH; ordinal++)
        for (uint32_t term = 0; term < TERMS; term++) {
            bool is_skipped = term % 2 && ordinal / 70000 == 1;
            if (ordinal && (is_skipped || rng_below(&random, ONE_IN[term])))
                continue;
            for (int repeat = 0; repeat < 2; repeat++)
                assert_ok(job, postings_add(job, &writer, term, ordinal));
            assert_ok(job, VEC_PUSH(job, expected[term], ordinal));
        }
    postings all;
    assert_ok(job, postings_finish(job, &writer, &all));
    for (uint32_t term = 0; term < TERMS; term++) {
        const posting_list *list = &writer.terms.items[term].list;
        uint64_t before = 0, found;
        for (uint64_t ordinal = 0; ordinal <= LENGTH; ordinal++) {
            assert_ok(job, postings_rank(job, &all, list, ordinal, &found));
            assert_int_equal(found, before);
            if (before == expected[term].count || expected[term].items[before] != ordinal)
                continue;
            assert_ok(job, postings_select(job, &all, list, before++, &found));
            assert_int_equal(found, ordinal);
        }
        assert_ok(job, postings_select(job, &all, list, before, &found));
        assert_true(found == POSTINGS_NONE);
        free(expected[term].items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(test_postings_against_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
