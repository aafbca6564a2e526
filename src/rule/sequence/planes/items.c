/* Planes of words, lines and rows, a column at a time.
 *
 * The tests run on the bytes as they stand: literals are searched for across the whole piece, and
 * PCRE2 sees only the items that have one. The few irregular items, whose value is not their bytes
 * (stray bytes, doubled quotes, CRLF inside), are then judged again one by one. */
#include "rule/sequence/letters/utf8.h"
#include "rule/sequence/planes/tests.h"
#include "rule/sequence/split/splitters.h"

#include <math.h>

enum {
    LINES_PER_SEARCH = 48 /* listing that many costs what finding one does */
};

/* One column of one piece. */
typedef struct {
    educe_job *job;
    const sequence_tests *tests;
    const seq_column_plan *plan;
    seq_piece *piece;
    seq_evaluator *evaluator;
    size_t words;
    seq_view view;
} column_run;

static sequence_text text_at(const column_run *run, size_t item) {
    if (!run->piece->listed)
        return seq_piece_find_line(run->piece, item);
    return seq_piece_text(run->piece, run->view.begins[item], run->view.ends[item]);
}

static uint64_t *plane_of(const column_run *run, size_t test) {
    return seq_buffer_plane(&run->evaluator->planes, test);
}

static educe_status find_stray_items(educe_job *job, const sequence_tests *tests, seq_piece *piece,
                                     seq_evaluator *evaluator) {
    evaluator->stray.count = 0;
    TRY(VEC_RESIZE(job, evaluator->stray, bits_words(piece->count)));
    if (!piece->wide || !tests->looks_past_ascii ||
        seq_is_utf8(job->kernels, seq_piece_text(piece, 0, piece->size)))
        return EDUCE_OK;
    TRY(seq_piece_list(job, piece));
    TRY(seq_mask_probe(job, piece, (seq_probe){0xff, 0x7f}, &piece->scratch));
    const uint64_t *high = piece->scratch.bits.items;
    size_t at = 0;
    for (size_t item = 0; item < piece->count; item++) {
        size_t end = piece->ends.items[item];
        at = bits_next(high, MAX(at, piece->begins.items[item]), piece->size);
        for (size_t size; at < end; at = bits_next(high, at + size, piece->size)) {
            uint32_t code;
            size = seq_decode(piece->bytes + at, end - at, &code);
            if (size == 1)
                bits_set(evaluator->stray.items, item);
        }
    }
    return EDUCE_OK;
}

static educe_status find_telling_lines(const column_run *run) {
    seq_piece *piece = run->piece;
    uint64_t *found = plane_of(run, run->tests->count);
    memset(found, 0, run->words * sizeof *found);
    TRY(seq_needles_search(run->job, &run->plan->telltales, &(seq_view){.piece = piece},
                           &run->evaluator->planes));
    const uint8_t *end = piece->bytes + piece->size;
    for (const uint8_t *at = piece->bytes; (at = memchr(at, '\\', (size_t)(end - at)));) {
        size_t offset = (size_t)(at - piece->bytes);
        bits_set(found, seq_mask_rank(&piece->newlines, offset));
        at = piece->bytes + bits_next(piece->newlines.bits.items, offset, piece->size);
    }
    return EDUCE_OK;
}

static educe_status view_cells(column_run *run) {
    seq_evaluator *evaluator = run->evaluator;
    const seq_cells *cells = &evaluator->texts.cells;
    const uint64_t *wanted =
        run->plan->telltales.all.count ? plane_of(run, run->tests->count) : NULL;
    if (wanted)
        TRY(find_telling_lines(run));
    TRY(run->plan->has_numbers
            ? seq_texts_find(run->job, run->piece, run->plan->column, NULL, &evaluator->texts)
            : seq_cells_find(run->job, run->piece, run->plan->column, wanted,
                             &evaluator->texts.cells));
    for (size_t w = 0; w < run->words; w++)
        evaluator->irregular.items[w] |= cells->irregular.items[w];
    run->view = (seq_view){run->piece, cells->begins.items, cells->ends.items, true};
    return EDUCE_OK;
}

static educe_status view_items(column_run *run) {
    TRY(seq_piece_list(run->job, run->piece));
    run->view = (seq_view){run->piece, run->piece->begins.items, run->piece->ends.items, false};
    return EDUCE_OK;
}

static educe_status view_column(column_run *run) {
    const seq_piece *piece = run->piece;
    vec_u64 *irregular = &run->evaluator->irregular;
    irregular->count = 0;
    TRY(VEC_APPEND(run->job, *irregular, run->evaluator->stray.items, run->words));
    if (run->plan->column != SEQUENCE_NO_COLUMN)
        return view_cells(run);
    if (piece->listed || run->plan->reads_every_item)
        TRY(view_items(run));
    for (size_t item = 0; item < piece->count && piece->escapes; item++)
        if (seq_text_has_any(text_at(run, item), "\r"))
            bits_set(irregular->items, item);
    return EDUCE_OK;
}

static educe_status find_lookalikes(const column_run *run) {
    uint64_t *found = plane_of(run, run->tests->count);
    memset(found, 0, run->words * sizeof *found);
    TRY(seq_needles_search(run->job, &run->plan->lookalikes, &run->view, &run->evaluator->planes));
    for (size_t w = 0; w < run->words; w++)
        run->evaluator->irregular.items[w] |= found[w];
    return EDUCE_OK;
}

static educe_status check(const column_run *run, size_t test, size_t item, sequence_text text) {
    bool holds;
    if (seq_check(run->job, &run->tests->checkers[test], &run->evaluator->matcher, text, false,
                  &holds) != EDUCE_OK)
        return seq_piece_blame_item(run->job, run->piece, item);
    uint64_t *word = &plane_of(run, test)[item / 64];
    *word = (*word & ~(UINT64_C(1) << item % 64)) | (uint64_t)holds << item % 64;
    return EDUCE_OK;
}

/* The plane holds the items that have one of the regex's literals. */
static educe_status confirm_regex(column_run *run, size_t test) {
    const seq_literals *literals = &run->tests->literals[test];
    const uint64_t *plane = plane_of(run, test);
    if (!run->piece->listed && !literals->exact &&
        bits_count(plane, run->words) * LINES_PER_SEARCH > run->piece->count)
        TRY(view_items(run));
    for (size_t w = 0; w < run->words; w++) {
        uint64_t doubtful = !literals->count  ? bits_low(run->piece->count - w * 64)
                            : literals->exact ? 0
                                              : plane[w];
        doubtful &= ~run->evaluator->irregular.items[w];
        for (; doubtful; doubtful &= doubtful - 1) {
            size_t item = w * 64 + (size_t)__builtin_ctzll(doubtful);
            TRY(check(run, test, item, text_at(run, item)));
            TRY(job_check(run->job)); /* one match may backtrack for a good part of a second */
        }
    }
    return EDUCE_OK;
}

static void look_up_texts(const column_run *run) {
    const seq_column_plan *plan = run->plan;
    for (size_t first = 0; first < run->piece->count; first += SEQ_BATCH) {
        sequence_text texts[SEQ_BATCH];
        uint32_t numbers[SEQ_BATCH];
        size_t count = MIN(SEQ_BATCH, run->piece->count - first);
        for (size_t i = 0; i < count; i++)
            texts[i] = text_at(run, first + i);
        seq_dictionary_find(&plan->texts, texts, count, numbers);
        for (size_t i = 0; i < count; i++)
            for (uint32_t next = numbers[i] == SEQ_NOT_FOUND ? 0
                                                             : plan->last_uses.items[numbers[i]];
                 next; next = plan->uses.items[next - 1].earlier)
                bits_set(plane_of(run, plan->uses.items[next - 1].test), first + i);
    }
}

static educe_status parse_numbers(const column_run *run) {
    seq_evaluator *evaluator = run->evaluator;
    size_t column = run->plan->column;
    if (column == SEQUENCE_NO_COLUMN)
        TRY(seq_texts_find(run->job, run->piece, column, NULL, &evaluator->texts));
    return seq_read_numbers(run->job, seq_numbers_of(run->tests->data, column), run->piece,
                            evaluator->texts.all.items, NULL, &evaluator->numbers);
}

INLINED void compare_as(const column_run *run, letter_comparison comparison, double bound,
                        uint64_t *plane) {
    const letter_number *numbers = run->evaluator->numbers.items;
    for (size_t w = 0; w < run->words; w++) {
        uint64_t bits = 0;
        for (size_t item = MIN(run->piece->count, w * 64 + 64); item-- > w * 64;) {
            double value = numbers[item].value;
            bits = bits * 2 + (comparison == LETTER_LESS      ? value < bound
                               : comparison == LETTER_GREATER ? value > bound
                                                              : value == bound);
        }
        plane[w] |= bits;
    }
}

/* Doubles decide unless there are several numbers, or a large one. */
static void compare_numbers(const column_run *run, const seq_checker *checker, uint64_t *plane) {
    double bound = checker->numbers->value;
    memset(plane, 0, run->words * sizeof *plane);
    if (checker->number_count > 1 || fabs(bound) >= 0x1p53) {
        for (size_t item = 0; item < run->piece->count; item++)
            plane[item / 64] |=
                (uint64_t)seq_check_number(checker, run->evaluator->numbers.items[item])
                << item % 64;
        return;
    }
    if (checker->test.comparison & LETTER_LESS)
        compare_as(run, LETTER_LESS, bound, plane);
    if (checker->test.comparison & LETTER_EQUAL)
        compare_as(run, LETTER_EQUAL, bound, plane);
    if (checker->test.comparison & LETTER_GREATER)
        compare_as(run, LETTER_GREATER, bound, plane);
}

static educe_status check_single_characters(const column_run *run) {
    const vec_u32 *members = &run->plan->tests;
    for (size_t item = 0; item < run->piece->count; item++) {
        sequence_text text = text_at(run, item);
        uint32_t code;
        if (!text.size || text.size > 4 || seq_decode(text.bytes, text.size, &code) != text.size)
            continue;
        for (size_t i = 0; i < members->count; i++)
            if (run->tests->checkers[members->items[i]].test.kind == LETTER_CLASS)
                TRY(check(run, members->items[i], item, text));
    }
    return EDUCE_OK;
}

/* A test holds if it does for an element. An array without any is an empty cell. */
static educe_status check_elements(const column_run *run, size_t item) {
    seq_evaluator *evaluator = run->evaluator;
    const vec_u32 *tests = &run->plan->tests;
    const seq_spans *elements;
    TRY(seq_cell_elements(run->job, run->piece, item, run->plan->column, &elements));
    for (size_t e = 0; e < MAX(elements->count, 1); e++) {
        sequence_text value;
        TRY(seq_span_value(run->job, run->piece,
                           e < elements->count ? elements->items[e] : (seq_span){0},
                           &evaluator->value, &value));
        TRY(seq_mend(run->job, &value, &evaluator->matcher.mended));
        for (size_t i = 0; i < tests->count; i++)
            if (!e || !bits_get(plane_of(run, tests->items[i]), item))
                TRY(check(run, tests->items[i], item, value));
    }
    return EDUCE_OK;
}

static educe_status check_irregular(const column_run *run) {
    seq_evaluator *evaluator = run->evaluator;
    const vec_u32 *tests = &run->plan->tests;
    for (EACH_BIT(item, evaluator->irregular.items, run->piece->count)) {
        TRY(job_check(run->job));
        if (run->view.cells && bits_get(evaluator->texts.cells.several.items, item)) {
            TRY(check_elements(run, item));
            continue;
        }
        sequence_text value;
        TRY(seq_cell_value(run->job, run->piece, item, run->plan->column, &evaluator->value,
                           &value));
        TRY(seq_mend(run->job, &value, &evaluator->matcher.mended));
        for (size_t i = 0; i < tests->count; i++)
            if (run->tests->checkers[tests->items[i]].test.kind != LETTER_NUMBER)
                TRY(check(run, tests->items[i], item, value));
    }
    return EDUCE_OK;
}

static void begin_plane(const column_run *run, size_t t) {
    const letter_test *test = &run->tests->checkers[t].test;
    const seq_literals *literals = &run->tests->literals[t];
    uint64_t *plane = plane_of(run, t);
    if (test->kind == LETTER_TEXT && !run->plan->uses.count)
        seq_mark_prefix(&run->view, (sequence_text){test->text, test->size}, false, true, plane);
    else if (literals->anchored)
        seq_mark_prefix(&run->view, literals->items[0], literals->caseless, false, plane);
    else if (test->kind != LETTER_NUMBER)
        memset(plane, 0, run->words * sizeof *plane);
    else if (!run->plan->ladder.count || test->other_count)
        compare_numbers(run, &run->tests->checkers[t], plane);
}

static educe_status evaluate_column(column_run *run) {
    const seq_column_plan *plan = run->plan;
    TRY(view_column(run));
    if (run->piece->wide && plan->lookalikes.all.count)
        TRY(find_lookalikes(run));
    if (plan->has_numbers)
        TRY(parse_numbers(run));
    for (size_t i = 0; i < plan->tests.count; i++)
        begin_plane(run, plan->tests.items[i]);
    if (plan->ladder.count)
        TRY(seq_climb_ladder(run->job, run->tests, plan, run->piece->count, run->evaluator));
    if (plan->uses.count)
        look_up_texts(run);
    if (plan->has_classes)
        TRY(check_single_characters(run));
    TRY(seq_needles_search(run->job, &plan->needles, &run->view, &run->evaluator->planes));
    run->evaluator->matcher.ascii = !run->piece->wide;
    for (size_t i = 0; i < plan->tests.count; i++)
        if (run->tests->checkers[plan->tests.items[i]].test.kind == LETTER_REGEX)
            TRY(confirm_regex(run, plan->tests.items[i]));
    run->evaluator->matcher.ascii = false; /* an escape may stand for any character */
    return check_irregular(run);
}

educe_status seq_evaluate_items(educe_job *job, const sequence_tests *tests, seq_piece *piece,
                                seq_evaluator *evaluator) {
    seq_piece *plain, *examined = NULL;
    TRY(seq_piece_plain(job, piece, &plain));
    for (size_t i = 0; i < tests->columns.count; i++) {
        const seq_column_plan *plan = &tests->columns.items[i];
        seq_piece *read = plan->sees_colours ? piece : plain;
        if (read != examined)
            TRY(find_stray_items(job, tests, read, evaluator));
        examined = read;
        column_run run = {.job = job,
                          .tests = tests,
                          .plan = plan,
                          .piece = read,
                          .evaluator = evaluator,
                          .words = bits_words(piece->count),
                          .view.piece = read};
        TRY(evaluate_column(&run));
    }
    return EDUCE_OK;
}
