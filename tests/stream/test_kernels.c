/* Each kernel, at each level and length, against its definition read one bit at a time. */
#include "base/bits.h"
#include "base/random.h"
#include "rule/stream/program/kernels.h"
#include "support/testing.h"

enum {
    MOST_WORDS = 21,
    ROUNDS = 1500
};

typedef struct {
    const stream_kernels *kernels;
    rng random;
    size_t words;
    uint64_t a[MOST_WORDS + 1], b[MOST_WORDS + 1], out[MOST_WORDS];
} trial;

static void fill(trial *t, uint64_t *plane) {
    static const double densities[] = {0, 0.003, 0.05, 0.5, 0.95, 0.997, 1};
    double density = densities[rng_below(&t->random, COUNT_OF(densities))];
    memset(plane, 0, sizeof t->a);
    for (size_t i = 0; i < 64 * (MOST_WORDS + 1); i++)
        if (rng_unit(&t->random) < density)
            bits_set(plane, i);
}

static plane_view any_view(trial *t, const uint64_t *plane) {
    unsigned shift = rng_below(&t->random, 2) ? (unsigned)rng_below(&t->random, 64) : 0;
    return (plane_view){plane, shift, -rng_below(&t->random, 2)};
}

static bool viewed(plane_view view, size_t i) {
    return bits_get(view.words, i + view.shift) != (view.flip & 1);
}

static void check_boolean(trial *t) {
    plane_view a = any_view(t, t->a), b = any_view(t, t->b);
    uint64_t both[MOST_WORDS], differ[MOST_WORDS], mirrored[MOST_WORDS];
    t->kernels->copy(t->out, a, t->words);
    t->kernels->both(both, a, b, t->words);
    t->kernels->differ(differ, a, b, t->words);
    t->kernels->mirror(mirrored, t->a, t->words);
    uint64_t numbers[64 * MOST_WORDS];
    size_t size = 64 * t->words, count = 0, listed = t->kernels->list(numbers, t->a, t->words, 7);
    for (size_t i = 0; i < size; i++) {
        assert_true(bits_get(t->out, i) == viewed(a, i));
        assert_true(bits_get(both, i) == (viewed(a, i) && viewed(b, i)));
        assert_true(bits_get(differ, i) == (viewed(a, i) != viewed(b, i)));
        assert_true(bits_get(mirrored, i) == bits_get(t->a, size - 1 - i));
        if (bits_get(t->a, i))
            assert_int_equal(numbers[count++], 7 + i);
    }
    assert_int_equal(listed, count);
    uint64_t moved[COUNT_OF(numbers)];
    t->kernels->add(moved, numbers, UINT64_MAX, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(moved[i], numbers[i] - 1);
    assert_int_equal(t->kernels->count(t->a, t->words), count);
    assert_int_equal(t->kernels->all_equal(t->a, UINT64_MAX, t->words), count == size);
}

static void check_latch(trial *t) {
    bool state = rng_below(&t->random, 2);
    bool last = t->kernels->latch(t->out, t->a, t->b, t->words, state);
    for (size_t i = 0; i < 64 * t->words; i++) {
        state = bits_get(t->a, i) || (state && bits_get(t->b, i));
        assert_true(bits_get(t->out, i) == state);
    }
    assert_int_equal(last, state);
}

static void check_tally(trial *t) {
    uint64_t size = 2 + rng_below(&t->random, rng_below(&t->random, 2) ? 5 : 150);
    tally_goal goal = {rng_below(&t->random, size), rng_below(&t->random, 2) ? size : 0};
    goal.number += !goal.modulus;
    uint64_t count = rng_below(&t->random, size);
    uint64_t last = t->kernels->tally(t->out, t->a, t->b, t->words, goal, count);
    for (size_t i = 0; i < 64 * t->words; i++) {
        count = (bits_get(t->b, i) ? count : 0) + bits_get(t->a, i);
        count = goal.modulus ? count % goal.modulus : count;
        bool met = goal.modulus ? count == goal.number : count >= goal.number;
        assert_true(bits_get(t->out, i) == met);
    }
    assert_int_equal(last, count);
}

static void check_slide(trial *t) {
    plane_view up = any_view(t, t->a), down = any_view(t, t->b);
    int64_t level = (int64_t)rng_below(&t->random, 141) - 70;
    int64_t last = t->kernels->slide(t->out, up, down, t->words, level);
    for (size_t i = 0; i < 64 * t->words; i++) {
        level += viewed(up, i) - viewed(down, i);
        assert_true(bits_get(t->out, i) == (level >= 0));
    }
    assert_int_equal(last, level);
}

static void check_phase(trial *t) {
    int64_t modulus = 1 + (int64_t)rng_below(&t->random, 140);
    int64_t residue = (int64_t)rng_below(&t->random, (uint64_t)modulus);
    int64_t first = (int64_t)rng_below(&t->random, 1000) - 500;
    stream_fill_phase(t->out, t->words, first, modulus, residue);
    for (size_t i = 0; i < 64 * t->words; i++)
        assert_true(bits_get(t->out, i) == ((first + (int64_t)i - residue) % modulus == 0));
}

static void kernels_follow_their_definitions(void **state) {
    (void)state;
    for (cpu_kernels level = KERNELS_PORTABLE; level <= cpu_best_kernels(); level++) {
        trial t = {.kernels = stream_kernels_for(level), .random = {1}};
        for (size_t round = 0; round < ROUNDS; round++) {
            t.words = round % (MOST_WORDS + 1);
            fill(&t, t.a);
            fill(&t, t.b);
            check_boolean(&t);
            check_latch(&t);
            check_tally(&t);
            check_slide(&t);
            check_phase(&t);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(kernels_follow_their_definitions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
