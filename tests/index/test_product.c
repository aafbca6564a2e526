/* Every kernel against one multiplication a position. */
#include "index/fixtures.h"
#include "rule/index/product.h"
#include "support/testing.h"

enum {
    POSITIONS = 9000,
    MAX_PLANES = 11
};

typedef struct {
    uint64_t letters[POSITIONS];
    uint64_t words[MAX_PLANES][POSITIONS / 64 + 1];
    const uint64_t *planes[MAX_PLANES];
} sample;

static void draw_sample(rng *random, unsigned plane_count, size_t combinations, sample *made) {
    memset(made, 0, sizeof *made);
    for (size_t i = 0; i < POSITIONS; i++) {
        made->letters[i] = hash_u64(rng_below(random, combinations)) & bits_low(plane_count);
        for (unsigned plane = 0; plane < plane_count; plane++) {
            made->planes[plane] = made->words[plane];
            if (made->letters[i] >> plane & 1)
                bits_set(made->words[plane], i);
        }
    }
}

static uint32_t slow_product(educe_job *job, monoid *m, const sample *s, size_t from, size_t to) {
    uint32_t product = MONOID_IDENTITY, generator;
    for (size_t i = from; i < to; i++) {
        assert_ok(job, monoid_generator(job, m, s->letters[i], &generator));
        assert_ok(job, monoid_multiply(job, m, product, generator, &product));
    }
    return product;
}

static void check_sample(educe_job *job, rng *random, multiplier *x, const sample *s) {
    static uint32_t products[POSITIONS];
    size_t count = 1 + rng_below(random, POSITIONS), block = (size_t)1 << rng_below(random, 11);
    assert_ok(job, multiplier_load(job, x, s->planes, count));
    assert_ok(job, multiplier_blocks(job, x, block, count / block, products));
    for (size_t i = 0; i < count / block; i++)
        assert_int_equal(products[i], slow_product(job, x->m, s, i * block, (i + 1) * block));

    size_t from = rng_below(random, count), to = from + rng_below(random, count - from + 1);
    uint32_t product = MONOID_IDENTITY;
    assert_ok(job, multiplier_range(job, x, from, to, &product));
    assert_int_equal(product, slow_product(job, x->m, s, from, to));
}

static void kernels_agree_with_single_steps(void **state) {
    educe_job *job = *state;
    static sample s;
    rng random = {3};
    cpu_kernels best = job->kernels;
    for (unsigned trial = 0; trial < 400; trial++) {
        job->kernels = (cpu_kernels)rng_below(&random, best + 1);
        unsigned plane_count = trial % (MAX_PLANES + 1);
        AUTO(table_monoid_release) table_monoid fixture;
        table_monoid_random(job, &random, 2 + (uint32_t)rng_below(&random, 3), trial % 5 == 0,
                            plane_count, &fixture);
        AUTO(multiplier_release) multiplier x = {.m = &fixture.m, .plane_count = plane_count};
        /* New combinations keep turning up, so that the tables must grow. */
        for (size_t combinations = 1; combinations < 1000; combinations *= 5) {
            draw_sample(&random, plane_count, combinations, &s);
            check_sample(job, &random, &x, &s);
        }
    }
}

static void symbols_are_split_for_a_large_monoid(void **state) {
    educe_job *job = *state;
    static sample s;
    /* A rotation and a swap generate the 40,320 permutations of eight states. */
    uint32_t next[16];
    for (uint32_t from = 0; from < 8; from++) {
        next[2 * from] = (from + 1) % 8;
        next[2 * from + 1] = from < 2 ? 1 - from : from;
    }
    AUTO(table_monoid_release) table_monoid fixture;
    table_monoid_init(job, next, 8, 0, 1, &fixture);
    AUTO(multiplier_release) multiplier x = {.m = &fixture.m, .plane_count = 1};
    rng random = {4};
    for (int trial = 0; trial < 40; trial++) {
        draw_sample(&random, 1, 100, &s);
        check_sample(job, &random, &x, &s);
    }
    assert_true(x.walk.parts > 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(kernels_agree_with_single_steps),
        JOB_TEST(symbols_are_split_for_a_large_monoid),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
