/* Planes of bytes, characters and bases. Every test becomes a set of bytes, whose mask is then
 * packed down to the bytes that begin a letter. A character outside ASCII is judged once, when it
 * is first met. */
#include "sequence/bit_ranges.h"
#include "sequence/planes/tests.h"

/* One comparison does for a set that is one byte with some bits left free. */
static bool find_probe(const seq_byte_set *set, seq_probe *probe) {
    unsigned count = 0, any = 0, all = UINT8_MAX;
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++)
        if (seq_byte_set_has(set, (uint8_t)byte)) {
            count++;
            any |= byte;
            all &= byte;
        }
    *probe = (seq_probe){(uint8_t)any, (uint8_t)(any ^ all)};
    return count == 1U << __builtin_popcount(probe->ignored);
}

educe_status seq_plan_letters(educe_job *job, sequence_tests *tests) {
    const educe_data *data = tests->data;
    AUTO(seq_matcher_release) seq_matcher matcher = {0};
    TRY(ARENA_ALLOCATE(job, &tests->pool, tests->letters, tests->count));
    unsigned bytes = data->unit == EDUCE_UNIT_CHAR ? 0x80 : 0x100;
    for (size_t t = 0; t < tests->count; t++) {
        seq_letter_plan *plan = &tests->letters[t];
        for (unsigned byte = 0; byte < bytes; byte++) {
            char letter =
                (char)(data->unit == EDUCE_UNIT_BASE ? seq_base((uint8_t)byte, data->reverse_strand)
                                                     : byte);
            bool holds;
            TRY(seq_check(job, &tests->checkers[t], &matcher, (sequence_text){&letter, 1}, false,
                          &holds));
            if (holds)
                seq_byte_set_add(&plan->set, (uint8_t)byte);
        }
        plan->is_probe = find_probe(&plan->set, &plan->probe);
    }
    return EDUCE_OK;
}

static educe_status judge_character(educe_job *job, const sequence_tests *tests, uint32_t code,
                                    seq_evaluator *evaluator, uint32_t *index) {
    *index = (uint32_t)evaluator->outcomes.count;
    TRY(VEC_RESIZE(job, evaluator->outcomes, *index + bits_words(tests->count)));
    uint8_t bytes[4];
    sequence_text text = {(const char *)bytes,
                          (size_t)utf8proc_encode_char((utf8proc_int32_t)code, bytes)};
    for (size_t t = 0; t < tests->count; t++) {
        bool holds;
        TRY(seq_check(job, &tests->checkers[t], &evaluator->matcher, text, false, &holds));
        if (holds)
            bits_set(evaluator->outcomes.items + *index, t);
    }
    return map_put(job, &evaluator->characters, code, *index);
}

static educe_status add_wide_characters(educe_job *job, const sequence_tests *tests,
                                        const seq_piece *piece, seq_evaluator *evaluator) {
    size_t continuations = 0;
    for (size_t i = 0; i < piece->wides.count; i++) {
        size_t offset = piece->wides.items[i], position = offset - continuations;
        uint32_t code;
        continuations += seq_decode(piece->bytes + offset, piece->size - offset, &code) - 1;
        uint32_t index = map_get(&evaluator->characters, code);
        if (index == MAP_NONE)
            TRY(judge_character(job, tests, code, evaluator, &index));
        for (EACH_BIT(t, evaluator->outcomes.items + index, tests->count))
            bits_set(seq_buffer_plane(&evaluator->planes, t), position);
    }
    return EDUCE_OK;
}

educe_status seq_evaluate_letters(educe_job *job, const sequence_tests *tests,
                                  const seq_piece *piece, seq_evaluator *evaluator) {
    const seq_kernels *kernels = piece->kernels;
    size_t words = bits_words(piece->size);
    if (!piece->dense)
        TRY(VEC_RESERVE(job, evaluator->mask, words));
    for (size_t t = 0; t < tests->count; t++) {
        if (!seq_test_reads_text(&tests->checkers[t].test))
            continue;
        const seq_letter_plan *plan = &tests->letters[t];
        uint64_t *plane = seq_buffer_plane(&evaluator->planes, t);
        uint64_t *mask = piece->dense ? plane : evaluator->mask.items;
        if (plan->is_probe)
            kernels->mark_probe(piece->bytes, words, plan->probe, mask);
        else
            kernels->mark_set(piece->bytes, words, &plan->set, mask);
        if (!piece->dense)
            kernels->pack(mask, piece->keep.bits.items, piece->keep.ranks.items, words, plane);
    }
    return add_wide_characters(job, tests, piece, evaluator);
}
