#include "rule/sequence/planes/tests.h"

#include "rule/sequence/kernels/bit_ranges.h"
#include "rule/sequence/values/block.h"

enum {
    PLANE_BYTES_PER_CHUNK = 128 << 10,
    ITEMS_PER_SPAN = 16 << 10
};

static bool has_items(const sequence_tests *tests) {
    return seq_has_items(&tests->data->files->layout);
}

educe_status sequence_tests_new(educe_job *job, educe_data *data, const letter_test *given,
                                size_t count, sequence_tests **out) {
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    TRY(ALLOCATE(job, tests, 1));
    tests->data = data;
    tests->sample.source = &data->files->source;
    TRY(ARENA_ALLOCATE(job, &tests->pool, tests->checkers, count));
    tests->count = count;
    for (size_t t = 0; t < count; t++) {
        size_t column;
        if (given[t].column)
            TRY(sequence_find_column(job, data, given[t].column, &column));
        TRY(seq_checker_init(job, &tests->pool, &given[t], data->unit, &tests->checkers[t]));
    }
    TRY(has_items(tests) ? seq_plan_items(job, tests, given) : seq_plan_letters(job, tests));
    seq_sample_release(&tests->sample);
    *out = TAKE(tests);
    return EDUCE_OK;
}

educe_status sequence_tests_want_field(educe_job *job, sequence_tests *tests, const char *name,
                                       size_t *column) {
    *column = SEQ_GROUP_COLUMN;
    if (tests->data->live_group && strcmp(name, SEQUENCE_GROUP_FIELD) == 0)
        return EDUCE_OK;
    return sequence_find_column(job, tests->data, name, column);
}

educe_status sequence_tests_want_times(educe_job *job, sequence_tests *tests) {
    return seq_clock_find(job, tests->data, NULL);
}

educe_status sequence_check_test(educe_job *job, educe_data *data, const letter_test *test) {
    const seq_layout *layout = &data->files->layout;
    size_t column = SEQUENCE_NO_COLUMN;
    if (test->column)
        TRY(sequence_find_column(job, data, test->column, &column));
    if (test->kind == LETTER_NUMBER && seq_has_items(layout))
        return seq_expect_number(job, data, column);
    bool words = layout->shape == SEQ_WORDS, needs = false;
    if (!words && (test->column || !seq_has_plain_lines(layout)))
        return EDUCE_OK;
    sequence_text text = {test->text, test->size};
    const char *absent = words ? " \t\n" : "\n";
    if (test->kind == LETTER_REGEX)
        TRY(seq_literals_need(job, text, absent, &needs));
    else if (test->kind == LETTER_TEXT && !test->other_count)
        needs = seq_text_has_any(text, absent);
    if (!needs)
        return EDUCE_OK;
    return job_fail(
        job, EDUCE_BAD_INPUT, "the test for '%.*s' can never hold, as %s", SEQ_EXCERPT(text),
        words ? "no word has white space; test x and x + 1, or use --unit line"
              : "no line has a line break; test x and x + 1, or join lines with --continuation");
}

void sequence_tests_release(sequence_tests **slot) {
    sequence_tests *tests = TAKE(*slot);
    if (!tests)
        return;
    for (size_t t = 0; t < tests->count; t++)
        seq_checker_release(&tests->checkers[t]);
    for (size_t i = 0; i < tests->columns.count; i++) {
        seq_column_plan *plan = &tests->columns.items[i];
        free(plan->tests.items);
        free(plan->last_uses.items);
        free(plan->uses.items);
        free(plan->ladder.items);
        seq_needles_release(&plan->lookalikes);
        seq_needles_release(&plan->needles);
        seq_needles_release(&plan->telltales);
        seq_dictionary_release(&plan->texts);
    }
    free(tests->columns.items);
    map_release(&tests->plan_of_column);
    seq_needles_release(&tests->starts);
    seq_sample_release(&tests->sample);
    spool_release(&tests->store);
    arena_release(&tests->pool);
    free(tests);
}

size_t seq_chunk_bytes(const sequence_tests *tests) {
    size_t chunk = tests->data->chunk_bytes, bytes_per_position = has_items(tests) ? 8 : 1;
    /* A copy of the bases, or the offsets of the words, takes as much of the cache as the bytes. */
    const seq_layout *layout = &tests->data->files->layout;
    if (chunk > SEQ_HASH_PAGE && (seq_has_bases(layout) || layout->shape == SEQ_WORDS))
        chunk /= 2;
    while (chunk > SEQ_HASH_PAGE &&
           chunk / bytes_per_position / 8 * (tests->count + 2) > PLANE_BYTES_PER_CHUNK)
        chunk /= 2;
    return chunk;
}

size_t sequence_span_size(const sequence_tests *tests, size_t before, size_t after,
                          size_t alignment) {
    size_t size = MAX(64, seq_chunk_bytes(tests));
    if (has_items(tests))
        size = MIN(size, ITEMS_PER_SPAN);
    while (size < alignment || size < before + after)
        size *= 2;
    return size;
}

educe_status seq_evaluate(educe_job *job, const sequence_tests *tests, seq_piece *piece,
                          seq_evaluator *evaluator) {
    if (!tests->count || !piece->count)
        return EDUCE_OK;
    TRY(seq_buffer_reserve(job, &evaluator->planes, tests->count, piece->count));
    return has_items(tests) ? seq_evaluate_items(job, tests, piece, evaluator)
                            : seq_evaluate_letters(job, tests, piece, evaluator);
}

void seq_evaluator_copy(const seq_evaluator *evaluator, const sequence_tests *tests,
                        const seq_piece *piece, size_t start, size_t count, const seq_buffer *to,
                        size_t at) {
    for (size_t t = 0; t < tests->count; t++)
        if (seq_test_reads_text(&tests->checkers[t].test))
            seq_bits_append(piece->kernels, seq_buffer_plane(to, t), at,
                            seq_buffer_plane(&evaluator->planes, t), start, count);
    seq_bits_append(piece->kernels, seq_buffer_plane(to, tests->count), at, piece->starts.items,
                    start, count);
}

void seq_evaluator_release(seq_evaluator *evaluator) {
    seq_buffer_release(&evaluator->planes);
    seq_matcher_release(&evaluator->matcher);
    map_release(&evaluator->characters);
    seq_texts_release(&evaluator->texts);
    void *arrays[] = {
        evaluator->letters.items,   evaluator->outcomes.items,     evaluator->stray.items,
        evaluator->irregular.items, evaluator->numbers.items,      evaluator->value.items,
        evaluator->on_rung.items,   evaluator->next_on_rung.items, evaluator->standings.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
}
