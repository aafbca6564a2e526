#include "rule/exact/sample.h"

void exact_sample_release(exact_sample *sample) {
    free(sample->positions.items);
    free(sample->letters.items);
    free(sample->weights.items);
    interner_release(&sample->alphabet);
    free(sample->word.items);
    free(sample->record_starts.items);
}

const formula *exact_letter_test(formula_store *store, const exact_sample *sample,
                                 uint32_t variable, uint32_t letter) {
    const interned *text = &sample->alphabet.keys.items[letter];
    letter_test test = {
        .kind = LETTER_TEXT, .column = sample->column, .text = text->bytes, .size = text->size};
    return formula_test(store, term_at(variable, 0), &test);
}

educe_status exact_sample_points(educe_job *job, const exact_sample *sample, vec_u64 *points) {
    TRY(VEC_APPEND(job, *points, sample->positions.items, sample->positions.count));
    vec_u64_sort_unique(points);
    return EDUCE_OK;
}

uint32_t exact_points_before(const vec_u64 *points, uint64_t position) {
    size_t low = 0, high = points->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (points->items[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}
