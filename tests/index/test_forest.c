#include "index/fixtures.h"
#include "rule/index/forest.h"
#include "rule/index/semigroup.h"
#include "support/testing.h"

#include <math.h>

typedef struct {
    educe_job *job;
    monoid *m;
    const forest_node *nodes;
    const uint32_t *word;
    size_t leaves_seen;
} inspection;

static uint32_t times(const inspection *look, uint32_t left, uint32_t right) {
    uint32_t product;
    assert_ok(look->job, monoid_multiply(look->job, look->m, left, right, &product));
    return product;
}

/* Checks the definition of a Simon factorization tree below a node, and returns its height. */
static unsigned inspect(inspection *look, uint32_t number) {
    const forest_node *node = &look->nodes[number];
    if (!node->children) {
        if (node->first != look->leaves_seen || node->element != look->word[look->leaves_seen++])
            fail_msg("leaf %u is out of place", node->first);
        return 0;
    }
    unsigned height = 0;
    uint32_t product = MONOID_IDENTITY;
    for (uint32_t child = node->first; child < node->first + node->children; child++) {
        unsigned below = inspect(look, child);
        height = MAX(height, below + 1);
        product = times(look, product, look->nodes[child].element);
        if (look->nodes[child].parent != number ||
            (node->children > 2 && look->nodes[child].element != node->element) ||
            (node->children > 2 && product != node->element))
            fail_msg("node %u is neither binary nor idempotent", number);
    }
    if (product != node->element)
        fail_msg("node %u is not the product of its children", number);
    return height;
}

static void check_ranges(inspection *look, rng *random, const forest *tree, size_t count) {
    for (int trial = 0; trial < 30; trial++) {
        uint32_t first = (uint32_t)rng_below(random, count);
        uint32_t last = first + (uint32_t)rng_below(random, MIN(count - first, 3000));
        forest_cover cover;
        assert_ok(look->job, forest_cover_leaves(look->job, tree, first, last, &cover));
        uint32_t fast = MONOID_IDENTITY, slow = MONOID_IDENTITY;
        look->leaves_seen = first;
        for (const forest_run *run = cover.items; run < cover.items + cover.count; run++) {
            fast = times(look, fast, look->nodes[run->first].element);
            for (uint32_t i = 0; i < run->count; i++)
                inspect(look, run->first + i);
        }
        for (uint32_t leaf = first; leaf <= last; leaf++)
            slow = times(look, slow, look->word[leaf]);
        assert_int_equal(look->leaves_seen, last + 1);
        assert_int_equal(fast, slow);
    }
}

/* On a random word of four letters, whose runs are about `bias` long. */
static void check_forest(educe_job *job, rng *random, monoid *m, size_t count, uint64_t bias,
                         size_t expected_size) {
    uint32_t letters[4];
    semigroup whole = {0};
    for (unsigned letter = 0; letter < 4; letter++) {
        assert_ok(job, monoid_generator(job, m, letter, &letters[letter]));
        assert_ok(job, semigroup_add(job, &whole, m, letters[letter], SEMIGROUP_MAX));
    }
    if (expected_size)
        assert_int_equal(whole.size, expected_size);
    AUTO_FREE uint32_t *word = NULL;
    assert_ok(job, ALLOCATE(job, word, count));
    for (size_t i = 0; i < count; i++)
        word[i] = i && rng_below(random, bias) ? word[i - 1] : letters[rng_below(random, 4)];

    AUTO(built_forest_release) built_forest built = {0};
    assert_ok(job, forest_build(job, m, word, count, &built));
    inspection look = {job, m, (const forest_node *)built.view.nodes.bytes, word, 0};
    unsigned height = inspect(&look, (uint32_t)(built.view.nodes.size / sizeof(forest_node)) - 1);
    assert_int_equal(look.leaves_seen, count);
    assert_int_equal(height, built.height);
    assert_in_range(height, 0, 3 * whole.size);
    assert_in_range(height, 0, 2 * log2((double)count) + 2);
    check_ranges(&look, random, &built.view, count);
}

static void random_monoids_give_low_forests(void **state) {
    rng random = {1};
    for (int trial = 0; trial < 600; trial++) {
        AUTO(table_monoid_release) table_monoid fixture;
        table_monoid_random(*state, &random, 2 + trial % 3, trial % 7 == 0, 2, &fixture);
        check_forest(*state, &random, &fixture.m, 1 + rng_below(&random, trial % 2 ? 20 : 3000),
                     1 + trial % 5, 0);
    }
}

/* On ten million letters 3|M| is at most 18, and a balanced tree has height 24. */
static void ten_million_letters_stay_within_three_levels_an_element(void **state) {
    static const struct {
        uint32_t states, size, next[16];
    } monoids[] = {
        {2, 2, {0, 1, 0, 1, 1, 0, 1, 0}},             /* the group of order 2 */
        {3, 6, {1, 1, 1, 1, 0, 2, 0, 2, 2, 0, 2, 0}}, /* the permutations of three states */
        {2, 4, {0, 1, 0, 1, 1, 0, 0, 1}},             /* a group above two resets */
        {3, 5, {1, 2, 1, 2, 2, 0, 2, 0, 2, 2, 2, 2}}, /* the Brandt semigroup of (ab)* */
    };
    rng random = {2};
    for (size_t i = 0; i < COUNT_OF(monoids); i++) {
        AUTO(table_monoid_release) table_monoid fixture;
        table_monoid_init(*state, monoids[i].next, monoids[i].states, 0, 2, &fixture);
        check_forest(*state, &random, &fixture.m, 10000000, 1, monoids[i].size);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        JOB_TEST(random_monoids_give_low_forests),
        JOB_TEST(ten_million_letters_stay_within_three_levels_an_element),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
