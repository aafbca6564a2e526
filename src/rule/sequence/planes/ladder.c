/* Many comparisons of one column with numbers, as in a list of ranges. Each item is placed among
 * the sorted bounds by bisection. Going up the bounds then only adds items to those that are less,
 * so a test costs a word for 64 items. */
#include "rule/sequence/planes/tests.h"

/* The first rung that is not below the number, or their count. */
static size_t find_rung(const seq_column_plan *plan, letter_number number) {
    size_t low = 0, high = plan->ladder.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (letter_number_compare(plan->ladder.items[middle].bound, number) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static educe_status place_items(educe_job *job, const seq_column_plan *plan, size_t count,
                                seq_evaluator *evaluator, uint64_t *numeric) {
    evaluator->on_rung.count = 0;
    TRY(VEC_RESIZE(job, evaluator->on_rung, plan->ladder.count + 1));
    TRY(VEC_RESERVE(job, evaluator->next_on_rung, count));
    for (size_t item = 0; item < count; item++) {
        letter_number number = evaluator->numbers.items[item];
        if (__builtin_isnan(number.value))
            continue;
        uint32_t *first = &evaluator->on_rung.items[find_rung(plan, number)];
        evaluator->next_on_rung.items[item] = *first;
        *first = (uint32_t)item + 1;
        bits_set(numeric, item);
    }
    return EDUCE_OK;
}

educe_status seq_climb_ladder(educe_job *job, const sequence_tests *tests,
                              const seq_column_plan *plan, size_t count, seq_evaluator *evaluator) {
    size_t words = bits_words(count);
    evaluator->standings.count = 0;
    TRY(VEC_RESIZE(job, evaluator->standings, 3 * words));
    uint64_t *numeric = evaluator->standings.items, *less = numeric + words,
             *at_most = less + words;
    TRY(place_items(job, plan, count, evaluator, numeric));
    for (size_t i = 0; i < plan->ladder.count; i++) {
        const seq_rung *rung = &plan->ladder.items[i];
        if (i && letter_number_compare(rung[-1].bound, rung->bound) < 0)
            memcpy(less, at_most, words * sizeof *less);
        for (uint32_t next = evaluator->on_rung.items[i]; next;
             next = evaluator->next_on_rung.items[next - 1]) {
            bits_set(at_most, next - 1);
            if (letter_number_compare(evaluator->numbers.items[next - 1], rung->bound) < 0)
                bits_set(less, next - 1);
        }
        letter_comparison passing = tests->checkers[rung->test].test.comparison;
        uint64_t *plane = seq_buffer_plane(&evaluator->planes, rung->test);
        for (size_t w = 0; w < words; w++)
            plane[w] = (passing & LETTER_LESS ? less[w] : 0) |
                       (passing & LETTER_EQUAL ? at_most[w] & ~less[w] : 0) |
                       (passing & LETTER_GREATER ? numeric[w] & ~at_most[w] : 0);
    }
    return EDUCE_OK;
}
