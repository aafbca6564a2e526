#include "rule/sequence/kernels/bit_ranges.h"

#include "base/memory.h"

static uint64_t word_at(const uint64_t *set, size_t start) {
    return set[start / 64] >> (start % 64) | set[start / 64 + 1] << 1 << (63 - start % 64);
}

void seq_bits_append(const seq_kernels *kernels, uint64_t *to, size_t at, const uint64_t *from,
                     size_t start, size_t count) {
    size_t head = MIN(count, -at % 64);
    if (head) {
        uint64_t bits = word_at(from, start) & bits_low(head);
        to[at / 64] = (to[at / 64] & bits_low(at % 64)) | bits << (at % 64);
    }
    at += head;
    start += head;
    count -= head;
    if (start % 64)
        kernels->shift(to + at / 64, from + start / 64, start % 64, bits_words(count));
    else
        memcpy(to + at / 64, from + start / 64, bits_words(count) * sizeof *to);
    if (count % 64)
        to[(at + count) / 64] &= bits_low(count % 64);
}

static void fill_word(uint64_t *word, uint64_t bits, bool value) {
    *word = value ? *word | bits : *word & ~bits;
}

void seq_bits_fill(uint64_t *set, size_t begin, size_t end, bool value) {
    if (begin >= end)
        return;
    size_t first = begin / 64, last = (end - 1) / 64;
    uint64_t head = ~bits_low(begin % 64), tail = bits_low(end - last * 64);
    if (first == last) {
        fill_word(&set[first], head & tail, value);
        return;
    }
    fill_word(&set[first], head, value);
    memset(set + first + 1, value ? 0xff : 0, (last - first - 1) * sizeof *set);
    fill_word(&set[last], tail, value);
}

size_t seq_bits_next_clear(const uint64_t *set, size_t from, size_t end) {
    for (; from < end; from = (from / 64 + 1) * 64) {
        uint64_t clear = ~set[from / 64] >> (from % 64);
        if (clear)
            return MIN(end, from + (size_t)__builtin_ctzll(clear));
    }
    return end;
}
