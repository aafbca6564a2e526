/* Planes of bytes, characters and bases. The first bytes of the letters are squeezed together, and
 * every test becomes a set of bytes. A character outside ASCII is judged once, when it is first
 * met. */
#include "rule/sequence/kernels/bit_ranges.h"
#include "rule/sequence/planes/tests.h"

enum {
    TILE_WORDS = 256 /* of 64 letters, which all tests read while they are in the first cache */
};

bool sequence_finds_starts(const educe_data *data, const char *text, size_t size) {
    return data->file_count == 1 && size && size <= SEQUENCE_LONGEST_START &&
           (data->unit == EDUCE_UNIT_BYTE ||
            (data->unit == EDUCE_UNIT_CHAR && seq_are_ascii(&(sequence_text){text, size}, 1)));
}

static educe_status plan_starts(educe_job *job, sequence_tests *tests) {
    for (uint32_t t = 0; t < tests->count; t++) {
        const seq_checker *checker = &tests->checkers[t];
        for (size_t i = 0; i < checker->text_count && checker->test.kind == LETTER_STARTS; i++)
            TRY(seq_needles_add(job, &tests->starts, checker->texts[i], false, t));
    }
    TRY(seq_needles_finish(job, &tests->starts, &tests->sample));
    tests->lookahead = tests->starts.all.count ? SEQUENCE_LONGEST_START : 0;
    tests->first_sieve = seq_needles_first_sieve(&tests->starts);
    return EDUCE_OK;
}

static bool may_pass_outside_ascii(const seq_checker *checker) {
    const letter_test *test = &checker->test;
    bool listed = test->negated;
    for (size_t i = 0; i < test->range_count; i++)
        listed |= test->ranges[i].last >= 0x80;
    return listed || test->kind == LETTER_REGEX || test->kind == LETTER_NUMBER ||
           !seq_are_ascii(checker->texts, checker->text_count);
}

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
        tests->looks_past_ascii |= may_pass_outside_ascii(&tests->checkers[t]);
        for (unsigned byte = 0; byte < bytes; byte++) {
            char letter =
                (char)(data->unit == EDUCE_UNIT_BASE ? seq_base((uint8_t)byte, data->strand)
                                                     : byte);
            bool holds;
            TRY(seq_check(job, &tests->checkers[t], &matcher, (sequence_text){&letter, 1}, false,
                          &holds));
            if (holds)
                seq_byte_set_add(&plan->set, (uint8_t)byte);
        }
        plan->is_probe = find_probe(&plan->set, &plan->probe);
    }
    return plan_starts(job, tests);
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

static void mark_tile(const sequence_tests *tests, const seq_kernels *kernels,
                      const uint8_t *letters, size_t first, size_t words,
                      const seq_buffer *planes) {
    for (size_t t = 0; t < tests->count; t++) {
        const seq_letter_plan *plan = &tests->letters[t];
        uint64_t *plane = seq_buffer_plane(planes, t) + first;
        if (tests->checkers[t].test.kind >= LETTER_STARTS)
            continue;
        if (plan->is_probe)
            kernels->mark_probe(letters + first * 64, words, plan->probe, plane);
        else
            kernels->mark_set(letters + first * 64, words, &plan->set, plane);
    }
}

educe_status seq_evaluate_letters(educe_job *job, const sequence_tests *tests, seq_piece *piece,
                                  seq_evaluator *evaluator) {
    const uint8_t *letters = piece->bytes;
    if (!piece->dense) {
        TRY(VEC_RESERVE(job, evaluator->letters, piece->count + SEQ_SLACK + 64));
        uint8_t *aligned = evaluator->letters.items + -(uintptr_t)evaluator->letters.items % 64;
        piece->kernels->squeeze(piece->bytes, piece->keep.bits.items, piece->keep.ranks.items,
                                bits_words(piece->size), aligned);
        letters = aligned;
    }
    size_t words = bits_words(piece->count);
    for (size_t first = 0; first < words; first += TILE_WORDS)
        mark_tile(tests, piece->kernels, letters, first, MIN(TILE_WORDS, words - first),
                  &evaluator->planes);
    for (size_t t = 0; t < tests->count && tests->lookahead; t++)
        if (tests->checkers[t].test.kind == LETTER_STARTS)
            memset(seq_buffer_plane(&evaluator->planes, t), 0, words * sizeof(uint64_t));
    TRY(seq_needles_search(job, &tests->starts, &(seq_view){.piece = piece}, &evaluator->planes));
    return tests->looks_past_ascii ? add_wide_characters(job, tests, piece, evaluator) : EDUCE_OK;
}
