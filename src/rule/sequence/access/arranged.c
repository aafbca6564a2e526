#include "rule/sequence/access/arranged.h"
#include "rule/sequence/kernels/bit_ranges.h"
#include "rule/sequence/planes/tests.h"

/* The record that holds an ordinal. */
static uint64_t record_at(const seq_arrangement *order, uint64_t ordinal) {
    uint64_t low = 0, high = order->record_count;
    while (low + 1 < high) {
        uint64_t middle = low + (high - low) / 2;
        *(order->records[middle] <= ordinal ? &low : &high) = middle;
    }
    return low;
}

/* From a place to its ordinal on the reverse strand, and back. */
static uint64_t mirror(const seq_arrangement *order, uint64_t number) {
    const uint64_t *bounds = order->records + record_at(order, number);
    return bounds[0] + (bounds[1] - 1 - number);
}

uint64_t sequence_rank_of(const educe_data *data, uint64_t ordinal) {
    return seq_permute(data->arrangement.grouping.before_of, ordinal);
}

uint64_t sequence_ordinal_at_rank(const educe_data *data, uint64_t rank) {
    return seq_permute(data->arrangement.grouping.after_of, rank);
}

uint64_t sequence_place_of(const educe_data *data, uint64_t ordinal) {
    const seq_arrangement *order = &data->arrangement;
    if (data->strand)
        return mirror(order, ordinal);
    return seq_permute(order->sorting.before_of, seq_permute(order->grouping.before_of, ordinal));
}

uint64_t sequence_ordinal_at_place(const educe_data *data, uint64_t place) {
    const seq_arrangement *order = &data->arrangement;
    if (data->strand)
        return mirror(order, place);
    return seq_permuted(order, place);
}

static uint64_t reverse_word(uint64_t bits) {
    bits = (bits & 0x5555555555555555U) << 1 | (bits >> 1 & 0x5555555555555555U);
    bits = (bits & 0x3333333333333333U) << 2 | (bits >> 2 & 0x3333333333333333U);
    bits = (bits & 0x0f0f0f0f0f0f0f0fU) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0fU);
    return __builtin_bswap64(bits);
}

/* Each step moves the bits that share a word both in the store and in the buffer. */
static void gather_reversed(const sequence_tests *tests, const seq_buffer *buffer, uint64_t begin,
                            uint64_t end) {
    const seq_arrangement *order = &tests->data->arrangement;
    const uint64_t *bounds = order->records + record_at(order, begin);
    for (uint64_t ordinal = begin, run; ordinal < end; ordinal += run) {
        bounds += ordinal == bounds[1];
        uint64_t place = bounds[0] + (bounds[1] - 1 - ordinal),
                 bit = ordinal - (uint64_t)buffer->base;
        run = MIN(MIN(end, bounds[1]) - ordinal, MIN(place % 64 + 1, 64 - bit % 64));
        const uint64_t *stored = tests->stored_words + place / 64 * tests->count;
        for (size_t t = 0; t < tests->count; t++)
            seq_buffer_plane(buffer, t)[bit / 64] |=
                (reverse_word(stored[t]) >> (63 - place % 64) & bits_low(run)) << (bit % 64);
    }
}

static void copy_permuted(const seq_kernels *kernels, const sequence_tests *tests,
                          const seq_buffer *buffer, uint64_t begin, uint64_t end) {
    size_t words = bits_words(tests->data->arrangement.count);
    for (size_t t = 0; t < tests->count; t++)
        seq_bits_append(kernels, seq_buffer_plane(buffer, t), begin - (uint64_t)buffer->base,
                        tests->stored_words + t * words, begin, end - begin);
}

educe_status seq_arranged_planes(educe_job *job, const sequence_tests *tests, seq_buffer *buffer,
                                 size_t bits) {
    const seq_arrangement *order = &tests->data->arrangement;
    TRY(seq_buffer_reserve(job, buffer, tests->count, bits));
    for (size_t p = 0; p <= tests->count; p++)
        memset(seq_buffer_plane(buffer, p), 0, bits_words(bits) * sizeof(uint64_t));
    uint64_t begin = (uint64_t)MAX(buffer->base, 0);
    uint64_t end = MIN(order->count, (uint64_t)MAX(buffer->base + (int64_t)bits, 0));
    if (begin < end && tests->count && tests->data->strand)
        gather_reversed(tests, buffer, begin, end);
    else if (begin < end)
        copy_permuted(seq_kernels_for(job->kernels), tests, buffer, begin, end);
    for (const uint64_t *first = order->records + record_at(order, begin); *first < end; first++)
        if (*first >= begin)
            bits_set(seq_buffer_plane(buffer, tests->count), *first - (uint64_t)buffer->base);
    seq_buffer_finish(buffer, tests, bits, order->count, true);
    return EDUCE_OK;
}

educe_status seq_arrangement_write(educe_job *job, const seq_arrangement *order, spool *out) {
    TRY(spool_append(job, out, &order->record_count, sizeof order->record_count));
    TRY(spool_append(job, out, order->records, (order->record_count + 1) * sizeof *order->records));
    const uint32_t *tables[] = {order->sorting.before_of, order->sorting.after_of,
                                order->grouping.before_of, order->grouping.after_of};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (tables[i])
            TRY(spool_append(job, out, tables[i], order->count * sizeof *tables[i]));
    return EDUCE_OK;
}

/* Look-ups cannot fail, so the numbers are checked now, at the speed of memory. */
static educe_status attach_permutation(educe_job *job, const region *stored, uint64_t *at,
                                       uint64_t count, seq_permutation *permutation) {
    const uint32_t *numbers;
    TRY(region_get(job, stored, *at, 2 * count * sizeof *numbers, &numbers));
    uint32_t largest = 0;
    for (uint64_t i = 0; i < 2 * count; i++)
        largest = MAX(largest, numbers[i]);
    *at += 2 * count * sizeof *numbers;
    *permutation = (seq_permutation){.before_of = numbers, .after_of = numbers + count};
    return largest < MAX(count, 1) ? job_check(job) : region_fail(job, stored);
}

educe_status seq_arrangement_attach(educe_job *job, educe_data *data, const region *stored,
                                    uint64_t count) {
    const uint64_t *record_count;
    TRY(region_get(job, stored, 0, sizeof *record_count, &record_count));
    seq_arrangement order = {true, true, count, .record_count = *record_count};
    if (order.record_count > MIN(count, stored->size) || (count >= UINT32_MAX && !data->strand))
        return region_fail(job, stored);
    uint64_t at = (order.record_count + 2) * sizeof *order.records;
    TRY(region_get(job, stored, sizeof *record_count, at - sizeof *record_count, &order.records));
    bool ascending = order.records[0] == 0 && order.records[order.record_count] == count;
    for (uint64_t i = 0; i < order.record_count; i++)
        ascending &= order.records[i] < order.records[i + 1];
    if (!ascending)
        return region_fail(job, stored);
    if (data->sort.text)
        TRY(attach_permutation(job, stored, &at, count, &order.sorting));
    if (data->group.text)
        TRY(attach_permutation(job, stored, &at, count, &order.grouping));
    seq_arrangement_release(&data->arrangement);
    data->arrangement = order;
    return EDUCE_OK;
}

void seq_arrangement_release(seq_arrangement *arrangement) {
    for (size_t i = 0; i < 2; i++) {
        spool_release(&arrangement->sorting.stores[i]);
        spool_release(&arrangement->grouping.stores[i]);
    }
    spool_release(&arrangement->record_store);
    *arrangement = (seq_arrangement){0};
}
