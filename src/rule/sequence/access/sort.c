#include "rule/sequence/access/sort.h"

#include "rule/sequence/letters/checker.h"

#include <math.h>

enum {
    HAS_YEARS = 1 << 12
};

educe_status seq_sorter_init(educe_job *job, educe_data *data, seq_sorter *sorter) {
    const seq_key *key = &data->sort;
    TRY(seq_clock_init_lenient(job, data, key, &sorter->clock));
    sorter->clock.counts = true; /* 20240131 sorts the same as a number */
    sorter->last = (letter_number){-INFINITY, 0};
    if (key->parts.count == 1 && !key->parts.items->regex.code)
        sorter->numbers = seq_numbers_of(data, key->parts.items->column);
    else
        sorter->numbers =
            (seq_number_column){data, SEQUENCE_NO_COLUMN, &sorter->clock.plan, &sorter->style};
    return EDUCE_OK;
}

void seq_sorter_release(seq_sorter *sorter) {
    seq_clock_release(&sorter->clock);
    spool_release(&sorter->keys);
}

void seq_sort_keys_release(seq_sort_keys *keys) {
    free(keys->all.items);
    free(keys->others.items);
    seq_stamps_release(&keys->stamps);
}

static int twelfth_of(int64_t yearless_seconds) {
    int64_t day = yearless_seconds / SEQ_DAY - seq_days_to(SEQ_LEAP_YEAR, 1, 1);
    return (int)MAX(MIN(day * 12 / 366, 11), 0);
}

/* A line of a log that lacks the field, as a stack trace does, may stay with the line before. */
static educe_status check_missing(educe_job *job, const educe_data *data, seq_piece *piece,
                                  size_t item, sequence_text text) {
    if (text.bytes && data->unit != EDUCE_UNIT_ROW && !seq_trim(text).size)
        return EDUCE_OK;
    if (text.bytes)
        job_fail(
            job, EDUCE_BAD_INPUT,
            "cannot sort by '%.*s' in %.200s: it is no number, and no time or date that exists",
            SEQ_EXCERPT(text), data->sort.text);
    else
        job_fail(job, EDUCE_BAD_INPUT, "%s finds nothing to sort by here", data->sort.text);
    return seq_piece_blame_item(job, piece, item);
}

/* As seconds since 1970, with a fraction that a double would round. */
static bool may_be_seconds(double number) {
    return number >= 1e9 && number < 1e11;
}

educe_status seq_sorter_read(educe_job *job, seq_sorter *sorter, seq_piece *piece,
                             seq_sort_keys *keys) {
    TRY(seq_clock_read(job, &sorter->clock, piece, NULL, &keys->stamps));
    const seq_timestamp *stamps = keys->stamps.all.items;
    const sequence_text *texts = keys->stamps.keys.texts.all.items;
    keys->others.count = 0;
    TRY(VEC_RESIZE(job, keys->others, bits_words(piece->count)));
    for (size_t item = 0; item < piece->count; item++)
        if (!stamps[item].form || stamps[item].form == SEQ_EPOCH)
            bits_set(keys->others.items, item);
    TRY(seq_read_numbers(job, sorter->numbers, piece, texts, keys->others.items, &keys->all));
    keys->all.count = piece->count;
    unsigned twelfths = 0;
    for (size_t item = 0; item < piece->count; item++) {
        const seq_timestamp *stamp = &stamps[item];
        letter_number *key = &keys->all.items[item];
        if (stamp->form && (stamp->form != SEQ_EPOCH || may_be_seconds(key->value)))
            *key = (letter_number){(double)stamp->seconds, stamp->nanoseconds};
        if (isnan(key->value))
            TRY(check_missing(job, sorter->clock.data, piece, item, texts[item]));
        else
            twelfths |= stamp->yearless ? 1U << twelfth_of(stamp->seconds) : HAS_YEARS;
    }
    atomic_fetch_or(&sorter->twelfths, twelfths);
    return EDUCE_OK;
}

educe_status seq_sorter_add(educe_job *job, seq_sorter *sorter, seq_sort_keys *keys) {
    for (size_t i = 0; i < keys->all.count; sorter->last = keys->all.items[i++])
        if (isnan(keys->all.items[i].value))
            keys->all.items[i] = sorter->last;
    return spool_append(job, &sorter->keys, keys->all.items, keys->all.count * sizeof sorter->last);
}

/* Dates without a year that leave half of it empty in the middle run over its end, as from
 * November to February. */
static void roll_year_over(unsigned twelfths, letter_number *keys, size_t count) {
    for (int gap = 1; gap <= 5 && !(twelfths & HAS_YEARS); gap++) {
        if (twelfths >> gap & bits_low(6))
            continue;
        for (size_t i = 0; i < count; i++)
            if (isfinite(keys[i].value) && twelfth_of((int64_t)keys[i].value) < gap)
                keys[i].value += 366 * SEQ_DAY;
        return;
    }
}

static inline bool is_less(letter_number a, letter_number b) {
    return seq_number_passes(LETTER_LESS, a, b);
}

/* The two runs of `width` from `begin`. Progress counts each round of merging as 2^32 steps. */
static educe_status merge(educe_job *job, const letter_number *keys, const uint32_t *from,
                          uint32_t *to, size_t begin, size_t width, size_t count) {
    size_t middle = MIN(begin + width, count), end = MIN(middle + width, count);
    size_t left = begin, right = middle;
    uint64_t done = (uint64_t)__builtin_ctzll(width) << 32;
    uint64_t all = (uint64_t)(64 - __builtin_clzll(count)) << 32;
    TRY(seq_check_now_and_then(job, "sorting", done + begin, all));
    if (middle < end && is_less(keys[from[middle]], keys[from[middle - 1]]))
        while (left < middle && right < end) {
            to[begin++] =
                is_less(keys[from[right]], keys[from[left]]) ? from[right++] : from[left++];
            TRY(seq_check_now_and_then(job, "sorting", done + begin, all));
        }
    memcpy(to + begin, from + left, (middle - left) * sizeof *to);
    memcpy(to + right, from + right, (end - right) * sizeof *to);
    return EDUCE_OK;
}

educe_status seq_sorter_finish(educe_job *job, seq_sorter *sorter, seq_permutation *sorting) {
    size_t count = sorter->keys.size / sizeof sorter->last;
    void *keys;
    TRY(spool_view(job, &sorter->keys, &keys));
    roll_year_over(atomic_load(&sorter->twelfths), keys, count);
    uint32_t *places, *spare;
    TRY(seq_allocate_numbers(job, &sorting->stores[0], count, &places));
    TRY(seq_allocate_numbers(job, &sorting->stores[1], count, &spare));
    for (uint32_t place = 0; place < count; place++)
        places[place] = place;
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t begin = 0; begin < count; begin += 2 * width)
            TRY(merge(job, keys, places, spare, begin, width, count));
        uint32_t *merged = spare;
        spare = places;
        places = merged;
    }
    for (uint32_t rank = 0; rank < count; rank++) {
        spare[places[rank]] = rank;
        TRY(seq_check_now_and_then(job, "sorting", rank, count));
    }
    sorting->before_of = places;
    sorting->after_of = spare;
    return EDUCE_OK;
}
