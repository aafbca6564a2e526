/* The operations on bit planes that every rule is made of, at each level of vector instructions.
 * Bit i of a plane speaks of position i. Outputs never overlap inputs. */
#ifndef STREAM_PROGRAM_KERNELS_H
#define STREAM_PROGRAM_KERNELS_H

#include "base/cpu.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A plane read from any bit on, and perhaps inverted. Kernels do both as they load, so that
 * neither a shift nor a negation costs a pass. They may read one word past the last one. */
typedef struct {
    const uint64_t *words;
    unsigned shift; /* below 64 */
    uint64_t flip;  /* 0, or all ones to invert */
} plane_view;

static inline plane_view plane_view_moved(plane_view view, int64_t bits) {
    int64_t total = bits + view.shift;
    return (plane_view){view.words + (total >> 6), (unsigned)(total & 63), view.flip};
}

static inline uint64_t plane_view_word(plane_view view, size_t i) {
    return (view.words[i] >> view.shift | view.words[i + 1] << 1 << (63 - view.shift)) ^ view.flip;
}

/* The remainder that is never negative. */
static inline int64_t floor_mod(int64_t value, int64_t modulus) {
    int64_t rest = value % modulus;
    return rest < 0 ? rest + modulus : rest;
}

/* What a running count is compared with. */
typedef struct {
    uint64_t number;
    uint64_t
        modulus; /* 0 asks for count >= number >= 1. From 2 on, for count mod modulus = number */
} tally_goal;

typedef struct {
    void (*copy)(uint64_t *out, plane_view in, size_t words);
    void (*both)(uint64_t *out, plane_view a, plane_view b, size_t words);
    void (*differ)(uint64_t *out, plane_view a, plane_view b, size_t words);
    /* Reverses the order of all bits, which turns looking ahead into looking back. */
    void (*mirror)(uint64_t *out, const uint64_t *in, size_t words);
    uint64_t (*count)(const uint64_t *in, size_t words);
    bool (*all_equal)(const uint64_t *in, uint64_t word, size_t words);

    /* out[i] = set[i] or keep[i] and out[i - 1]. `carry` is out[-1]; the last bit is returned. */
    bool (*latch)(uint64_t *out, const uint64_t *set, const uint64_t *keep, size_t words,
                  bool carry);
    /* count[i] = event[i] + (keep[i] ? count[i - 1] : 0), and out[i] says whether that meets the
     * goal. Takes count[-1] and returns the last count, reduced by the modulus if there is one. */
    uint64_t (*tally)(uint64_t *out, const uint64_t *event, const uint64_t *keep, size_t words,
                      tally_goal goal, uint64_t count);
    /* level[i] = level[i - 1] + up[i] - down[i], and out[i] = level[i] >= 0. Takes level[-1] and
     * returns the last level. */
    int64_t (*slide)(uint64_t *out, plane_view up, plane_view down, size_t words, int64_t level);
    /* Writes the numbers of the set bits, from `first` for bit 0, and returns how many. `out` has
     * room for 64 a word. */
    size_t (*list)(uint64_t *out, const uint64_t *in, size_t words, uint64_t first);
    /* Adds the same amount to each number of such a list. */
    void (*add)(uint64_t *out, const uint64_t *in, uint64_t amount, size_t count);
} stream_kernels;

const stream_kernels *stream_kernels_for(cpu_kernels level);

/* Sets the bits of the positions that are congruent to `residue`. Bit 0 is position `first`. */
void stream_fill_phase(uint64_t *out, size_t words, int64_t first, int64_t modulus,
                       int64_t residue);

#endif
