/* Neighbouring positions have different counters, so up to 64 of them are incremented at once, one
 * binary digit after the other. */
#include "rule/stream/program/strided.h"

#include "base/bits.h"

/* The count after which an event starts again from zero, or changes nothing. */
static uint64_t top_of(tally_goal goal) {
    return goal.modulus ? goal.modulus - 1 : goal.number;
}

educe_status strided_restart(educe_job *job, strided_tally *tally, tally_goal goal,
                             uint32_t stride) {
    tally->goal = goal;
    tally->stride = stride;
    tally->digits = 64 - (uint32_t)__builtin_clzll(top_of(goal));
    tally->phase = 0;
    tally->counts.count = 0;
    return VEC_RESIZE(job, tally->counts, bits_words(stride) * tally->digits);
}

void strided_release(strided_tally *tally) {
    free(tally->counts.items);
    free(tally->missing.items);
}

static inline uint64_t agrees(uint64_t digit, uint64_t number, uint32_t place) {
    return digit ^ ((number >> place & 1) - 1);
}

/* Takes one step of 64 counters, and returns those that then meet the goal. */
static inline uint64_t step(uint64_t *counts, uint32_t digits, tally_goal goal, uint64_t events,
                            uint64_t kept) {
    uint64_t at_top = kept, met = UINT64_MAX;
    for (uint32_t place = 0; place < digits; place++)
        at_top &= agrees(counts[place], top_of(goal), place);
    kept &= goal.modulus ? ~(events & at_top) : UINT64_MAX;
    uint64_t carry = events & ~at_top;
    for (uint32_t place = 0; place < digits; place++) {
        uint64_t digit = counts[place] & kept;
        counts[place] = digit ^ carry;
        met &= agrees(digit ^ carry, goal.number, place);
        carry &= digit;
    }
    return met;
}

static inline uint64_t read_bits(const uint64_t *plane, size_t at, size_t last_word) {
    return plane[at / 64] >> at % 64 | plane[last_word] << 1 << (63 - at % 64);
}

/* Inlined, so that the single digit of a latch can be a constant. */
static inline __attribute__((always_inline)) void run(strided_tally *tally, uint64_t *out,
                                                      const uint64_t *event, const uint64_t *keep,
                                                      size_t words, tally_goal goal,
                                                      uint32_t digits) {
    size_t phase = tally->phase, stride = tally->stride;
    uint64_t *counts = tally->counts.items, gathered = 0;
    for (size_t at = 0, size; at < 64 * words; at += size) {
        size_t lane = phase % 64;
        size = MIN(MIN(64 - lane, stride - phase), 64 * words - at);
        size_t last_word = (at + size - 1) / 64;
        uint64_t lanes = UINT64_MAX >> (64 - size) << lane;
        uint64_t met = step(counts + phase / 64 * digits, digits, goal,
                            read_bits(event, at, last_word) << lane & lanes,
                            read_bits(keep, at, last_word) << lane | ~lanes);
        met = (met & lanes) >> lane;
        out[at / 64] = gathered |= met << at % 64;
        gathered = at % 64 + size >= 64 ? met >> 1 >> (63 - at % 64) : gathered;
        phase = phase + size == stride ? 0 : phase + size;
    }
    tally->phase = (uint32_t)phase;
}

void strided_run(strided_tally *tally, uint64_t *out, const uint64_t *event, const uint64_t *keep,
                 size_t words) {
    if (!tally->goal.modulus && tally->goal.number == 1)
        run(tally, out, event, keep, words, (tally_goal){.number = 1}, 1);
    else
        run(tally, out, event, keep, words, tally->goal, tally->digits);
}

/* Going backwards, a residue is decided from its first reset on, or once it has enough events. */
educe_status strided_settle(educe_job *job, strided_tally *tally, plane_view event, plane_view keep,
                            size_t *words) {
    TRY(VEC_RESIZE(job, tally->missing, tally->stride));
    for (size_t residue = 0; residue < tally->stride; residue++)
        tally->missing.items[residue] = tally->goal.modulus ? 1 : (uint32_t)tally->goal.number;
    for (size_t open = tally->stride; open && *words;) {
        size_t word = --*words;
        uint64_t resets = ~plane_view_word(keep, word);
        uint64_t news = resets | (tally->goal.modulus ? 0 : plane_view_word(event, word));
        for (; news; news &= news - 1) {
            int bit = __builtin_ctzll(news);
            uint32_t *missing = &tally->missing.items[(64 * word + (size_t)bit) % tally->stride];
            if (*missing) {
                *missing = resets >> bit & 1 ? 0 : *missing - 1;
                open -= !*missing;
            }
        }
    }
    return EDUCE_OK;
}
