/* Each version of each kernel against a loop over bytes, at every length and alignment. */
#include "support/testing.h"

#include "base/random.h"
#include "rule/sequence/kernels/bit_ranges.h"
#include "rule/sequence/kernels/kernels.h"

enum {
    WORDS = 18,
    BITS = 64 * WORDS
};

/* With about one bit in 2^sparseness set. */
static void draw_bits(rng *random, uint64_t *words, size_t count, unsigned sparseness) {
    for (size_t w = 0; w < count; w++) {
        words[w] = UINT64_MAX;
        for (unsigned i = 0; i < sparseness; i++)
            words[w] &= rng_next(random);
    }
}

static bool passes(uint8_t byte, seq_probe probe) {
    return (byte | probe.ignored) == probe.value;
}

static seq_probe draw_probe(rng *random, uint8_t byte) {
    uint8_t ignored = (uint8_t)(rng_below(random, 2) * rng_next(random));
    return (seq_probe){byte | ignored, ignored};
}

static void check_marking(const seq_kernels *kernels, rng *random, const uint8_t *bytes,
                          size_t words) {
    seq_probe probe = draw_probe(random, bytes[0]);
    seq_byte_set set = {0};
    bool member[256] = {0};
    for (uint64_t i = rng_below(random, 300); i > 0; i--) {
        uint8_t byte = (uint8_t)rng_next(random);
        member[byte] = true;
        seq_byte_set_add(&set, byte);
    }
    uint64_t probed[WORDS], members[WORDS];
    kernels->mark_probe(bytes, words, probe, probed);
    kernels->mark_set(bytes, words, &set, members);
    for (size_t i = 0; i < words * 64; i++) {
        assert_int_equal(bits_get(probed, i), passes(bytes[i], probe));
        assert_int_equal(bits_get(members, i), member[bytes[i]]);
    }
}

static void check_sweeping(const seq_kernels *kernels, rng *random, const uint8_t *bytes,
                           size_t size) {
    seq_sieve sieve = {.count = (uint8_t)(2 + rng_below(random, 2))};
    size_t planted = rng_below(random, size + 1);
    sieve.ignored = draw_probe(random, 0).ignored;
    for (int i = 0; i < SEQ_PROBES; i++) {
        sieve.offsets[i] = i ? (uint8_t)rng_below(random, 64) : 0;
        sieve.values[i] = bytes[planted + sieve.offsets[i]];
    }
    uint64_t found[64] = {0}, occupied = 0, mask[WORDS], kind = rng_below(random, 3);
    uint32_t ranks[WORDS + 1], rank = 0;

    seq_sweep sweep = {.bytes = bytes,
                       .words = bits_words(size),
                       .marked = bytes[planted],
                       .mask = kind == 0 ? NULL : mask,
                       .ranks = ranks,
                       .sieve = kind == 1 ? NULL : &sieve,
                       .starts = found,
                       .occupied = &occupied};
    kernels->sweep(&sweep);
    for (size_t w = 0; w < 64; w++)
        assert_int_equal(bits_get(&occupied, w), found[w] != 0);
    bool wide = false;
    for (size_t at = 0; at < sweep.words * 64; at++) {
        bool expected = sweep.sieve;
        for (int i = 0; i < sieve.count; i++)
            expected &= passes(bytes[at + sieve.offsets[i]], seq_sieve_probe(&sieve, i));
        assert_int_equal(bits_get(found, at), expected);
        if (!sweep.mask)
            continue;
        assert_int_equal(bits_get(mask, at), bytes[at] == sweep.marked);
        assert_true(at % 64 || ranks[at / 64] == rank);
        rank += bytes[at] == sweep.marked;
        wide |= bytes[at] >= 0x80 || bytes[at] == 0x1b;
    }
    assert_true(!sweep.mask || (ranks[sweep.words] == rank && sweep.wide == wide));
}

static void test_kernels_of_bytes(void **state) {
    (void)state;
    rng random = {1};
    _Alignas(64) uint8_t bytes[64 + BITS + SEQ_SLACK];
    for (size_t alignment = 0; alignment < 64; alignment++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)rng_below(&random, alignment % 2 ? 256 : 5);
        for (size_t size = 0; size <= 3 * 64; size++)
            for (cpu_kernels level = 0; level <= cpu_best_kernels(); level++) {
                check_marking(seq_kernels_for(level), &random, bytes + alignment, bits_words(size));
                check_sweeping(seq_kernels_for(level), &random, bytes + alignment, size);
            }
    }
}

static void check_masks(const seq_kernels *kernels, const uint64_t *keep, const uint8_t *bytes,
                        size_t words) {
    uint32_t ranks[WORDS + 1], offsets[BITS + SEQ_LIST_SLACK];
    uint8_t kept[BITS + 64];
    kernels->rank(keep, words, ranks);
    kernels->list(keep, ranks, words, offsets);
    kernels->squeeze(bytes, keep, ranks, words, kept);
    size_t count = 0;
    for (size_t i = 0; i < words * 64; i++) {
        if (i % 64 == 0)
            assert_int_equal(ranks[i / 64], count);
        if (bits_get(keep, i)) {
            assert_int_equal(offsets[count], i);
            assert_int_equal(kept[count++], bytes[i]);
        }
    }
    assert_int_equal(ranks[words], count);
}

static void test_kernels_of_masks(void **state) {
    (void)state;
    rng random = {2};
    for (unsigned round = 0; round < 4000; round++) {
        uint64_t keep[WORDS], bytes[(BITS + SEQ_SLACK) / 8];
        draw_bits(&random, keep, WORDS, round % 9);
        draw_bits(&random, bytes, COUNT_OF(bytes), 1);
        for (size_t w = 0; w < WORDS && round % 2; w++)
            keep[w] = ~keep[w];
        for (cpu_kernels level = 0; level <= cpu_best_kernels(); level++)
            check_masks(seq_kernels_for(level), keep, (const uint8_t *)bytes, round % (WORDS + 1));
    }
}

static void test_ranges_of_bits(void **state) {
    (void)state;
    rng random = {3};
    for (unsigned round = 0; round < 5000; round++) {
        uint64_t from[WORDS + 1], before[WORDS], appended[WORDS], filled[WORDS];
        draw_bits(&random, from, WORDS + 1, 1);
        draw_bits(&random, before, WORDS, 1);
        memcpy(appended, before, sizeof before);
        memcpy(filled, before, sizeof before);
        size_t at = rng_below(&random, 130), start = rng_below(&random, 130),
               count = rng_below(&random, 200);
        seq_bits_append(seq_kernels_for(round % (cpu_best_kernels() + 1)), appended, at, from,
                        start, count);
        seq_bits_fill(filled, at, at + count, round % 2);
        for (size_t i = 0; i < at + count; i++)
            assert_int_equal(bits_get(appended, i),
                             i < at ? bits_get(before, i) : bits_get(from, start + i - at));
        for (size_t i = 0; i < BITS; i++)
            assert_int_equal(bits_get(filled, i), i - at < count ? round % 2 : bits_get(before, i));
        assert_int_equal(seq_bits_next_clear(filled, at, at + count), round % 2 ? at + count : at);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_kernels_of_bytes),
                                       cmocka_unit_test(test_kernels_of_masks),
                                       cmocka_unit_test(test_ranges_of_bits)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
