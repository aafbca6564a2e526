/* Planes of words, lines and rows, a column at a time.
 *
 * The tests run on the bytes as they stand: literals are searched for across the whole piece, and
 * PCRE2 sees only the items that have one. The few irregular items, whose value is not their bytes
 * (stray bytes, doubled quotes, CRLF inside), are then judged again one by one. */
#include "sequence/letters/utf8.h"
#include "sequence/planes/tests.h"
#include "sequence/split/splitters.h"

enum {
    HITS_PER_MATCH = 4,   /* following up that many hits costs what a call of PCRE2 does */
    FEW_TEXTS = 4,        /* comparing with each is cheaper than hashing */
    LINES_PER_SEARCH = 48 /* listing that many costs what finding one does */
};

static bool has_byte(sequence_text text, char byte) {
    return memchr(text.bytes, byte, text.size);
}

static educe_status plan_for_column(educe_job *job, sequence_tests *tests, const char *name,
                                    seq_column_plan **plan) {
    size_t column = SEQUENCE_NO_COLUMN, i = 0;
    if (name)
        TRY(sequence_find_column(job, tests->data, name, &column));
    while (i < tests->columns.count && tests->columns.items[i].column != column)
        i++;
    if (i == tests->columns.count)
        TRY(VEC_PUSH(job, tests->columns, (seq_column_plan){.column = column}));
    *plan = &tests->columns.items[i];
    return EDUCE_OK;
}

/* A literal such as a space is in every line, many times over. */
static void drop_common_literals(const seq_layout *layout, sequence_text sample,
                                 seq_literals *literals) {
    size_t hits = 0;
    for (size_t i = 0; i < literals->count && !literals->anchored && layout->shape >= SEQ_LINES;
         i++)
        if (literals->items[i].size <= 2)
            hits += seq_count_occurrences(sample, literals->items[i]);
    sequence_text newline = {(const char *)&layout->newline, 1};
    if (hits && hits > HITS_PER_MATCH * (seq_count_occurrences(sample, newline) + 1))
        *literals = (seq_literals){0};
}

static educe_status plan_regex(educe_job *job, sequence_tests *tests, seq_column_plan *plan,
                               uint32_t t) {
    const seq_regex *regex = &tests->checkers[t].regex;
    seq_literals *literals = &tests->literals[t];
    sequence_text sample;
    TRY(seq_sample_text(job, &tests->sample, &sample));
    TRY(seq_literals_find(job, &tests->pool, (sequence_text){regex->text, regex->size}, sample,
                          literals));
    drop_common_literals(&tests->data->files->layout, sample, literals);
    for (size_t i = 0; i < literals->count && !literals->anchored; i++)
        TRY(seq_needles_add(job, &plan->needles, literals->items[i], literals->caseless, t));
    return EDUCE_OK;
}

/* Only two letters outside ASCII have another case inside. The items that hold one are marked in
 * the plane after the tests'. */
static educe_status plan_lookalikes(educe_job *job, sequence_tests *tests, seq_column_plan *plan) {
    static const struct {
        char letter;
        const char *lookalike;
    } PAIRS[] = {{'k', "\u212a"}, {'s', "\u017f"}};
    for (size_t p = 0; p < COUNT_OF(PAIRS); p++) {
        bool used = false;
        for (size_t i = 0; i < plan->tests.count; i++) {
            const seq_literals *literals = &tests->literals[plan->tests.items[i]];
            for (size_t l = 0; l < literals->count && literals->caseless; l++)
                used |= has_byte(literals->items[l], PAIRS[p].letter);
        }
        if (used)
            TRY(seq_needles_add(job, &plan->lookalikes, seq_text_of(PAIRS[p].lookalike), false,
                                (uint32_t)tests->count));
    }
    return seq_needles_finish(job, &plan->lookalikes, &tests->sample);
}

static educe_status plan_text(educe_job *job, sequence_tests *tests, seq_column_plan *plan,
                              sequence_text text, uint32_t test) {
    uint32_t number;
    TRY(seq_pad_text(job, &tests->pool, &text));
    TRY(seq_dictionary_add(job, &plan->texts, text, &number));
    TRY(VEC_RESIZE(job, plan->last_uses, plan->texts.count));
    TRY(VEC_PUSH(job, plan->uses, (seq_text_use){test, plan->last_uses.items[number]}));
    plan->last_uses.items[number] = (uint32_t)plan->uses.count;
    return EDUCE_OK;
}

static educe_status plan_texts(educe_job *job, sequence_tests *tests, seq_column_plan *plan) {
    size_t count = 0;
    bool has_others = false;
    for (size_t i = 0; i < plan->tests.count; i++) {
        count += tests->checkers[plan->tests.items[i]].text_count;
        has_others |= tests->checkers[plan->tests.items[i]].text_count > 1;
    }
    for (size_t i = 0; i < plan->tests.count && (count > FEW_TEXTS || has_others); i++) {
        const seq_checker *checker = &tests->checkers[plan->tests.items[i]];
        for (size_t t = 0; t < checker->text_count; t++)
            TRY(plan_text(job, tests, plan, checker->texts[t], plan->tests.items[i]));
    }
    return EDUCE_OK;
}

/* Such a test has the same outcome whatever the bytes outside ASCII stand for. */
static bool compares_ascii(const sequence_tests *tests, size_t t) {
    const seq_checker *checker = &tests->checkers[t];
    const seq_literals *literals = &tests->literals[t];
    return checker->test.kind == LETTER_TEXT
               ? seq_are_ascii(checker->texts, checker->text_count)
               : literals->exact && seq_are_ascii(literals->items, literals->count);
}

educe_status seq_plan_items(educe_job *job, sequence_tests *tests, const letter_test *given) {
    TRY(ARENA_ALLOCATE(job, &tests->pool, tests->literals, tests->count));
    for (uint32_t t = 0; t < tests->count; t++) {
        if (!seq_test_reads_text(&given[t]))
            continue;
        seq_column_plan *plan;
        TRY(plan_for_column(job, tests, given[t].column, &plan));
        TRY(VEC_PUSH(job, plan->tests, t));
        plan->has_numbers |= given[t].kind == LETTER_NUMBER;
        plan->has_classes |= given[t].kind == LETTER_CLASS;
        if (given[t].kind == LETTER_REGEX)
            TRY(plan_regex(job, tests, plan, t));
        tests->looks_past_ascii |= !compares_ascii(tests, t);
        plan->reads_every_item |= !tests->literals[t].count || tests->literals[t].anchored;
    }
    for (size_t i = 0; i < tests->columns.count; i++) {
        TRY(plan_texts(job, tests, &tests->columns.items[i]));
        seq_needles *needles = &tests->columns.items[i].needles;
        TRY(seq_needles_finish(job, needles, &tests->sample));
        if (!tests->first_sieve)
            tests->first_sieve = seq_needles_first_sieve(needles);
        TRY(plan_lookalikes(job, tests, &tests->columns.items[i]));
    }
    return EDUCE_OK;
}

/* One column of one piece. */
typedef struct {
    educe_job *job;
    const sequence_tests *tests;
    const seq_column_plan *plan;
    seq_piece *piece;
    seq_evaluator *evaluator;
    size_t cell, words;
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

static educe_status view_cells(column_run *run) {
    seq_piece *piece = run->piece;
    seq_evaluator *evaluator = run->evaluator;
    TRY(VEC_RESERVE(run->job, evaluator->begins, piece->count));
    TRY(VEC_RESERVE(run->job, evaluator->ends, piece->count));
    uint32_t *restrict begins = evaluator->begins.items, *restrict ends = evaluator->ends.items;
    for (size_t item = 0, count = piece->count, column = run->cell; item < count; item++) {
        bool quoted;
        sequence_text cell = seq_piece_cell(piece, item, column, &quoted);
        begins[item] = (uint32_t)((const uint8_t *)cell.bytes - piece->bytes);
        ends[item] = begins[item] + (uint32_t)cell.size;
        if (piece->escapes && quoted && (has_byte(cell, '"') || has_byte(cell, '\r')))
            bits_set(evaluator->irregular.items, item);
    }
    run->view = (seq_view){piece, begins, ends};
    if (piece->layout->shape == SEQ_TRACE && run->cell == piece->layout->width)
        seq_bits_fill(evaluator->irregular.items, 0, piece->count, true);
    return EDUCE_OK;
}

static educe_status view_items(column_run *run) {
    TRY(seq_piece_list(run->job, run->piece));
    run->view = (seq_view){run->piece, run->piece->begins.items, run->piece->ends.items};
    return EDUCE_OK;
}

static educe_status view_column(column_run *run) {
    const seq_piece *piece = run->piece;
    vec_u64 *irregular = &run->evaluator->irregular;
    irregular->count = 0;
    TRY(VEC_APPEND(run->job, *irregular, run->evaluator->stray.items, run->words));
    if (run->cell != SEQUENCE_NO_COLUMN)
        return view_cells(run);
    if (piece->listed || run->plan->reads_every_item)
        TRY(view_items(run));
    for (size_t item = 0; item < piece->count && piece->escapes; item++)
        if (has_byte(text_at(run, item), '\r'))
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
    if (seq_check(run->job, &run->tests->checkers[test], &run->evaluator->matcher, text,
                  run->piece->layout->decimal_comma, &holds) != EDUCE_OK)
        return seq_piece_blame(run->job, run->piece, seq_piece_offset_of(run->piece, item));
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
        }
    }
    return job_check(run->job);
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
    TRY(VEC_RESERVE(run->job, run->evaluator->numbers, run->piece->count));
    double *numbers = run->evaluator->numbers.items;
    bool decimal_comma = run->piece->layout->decimal_comma;
    for (size_t item = 0; item < run->piece->count; item++) {
        sequence_text text = text_at(run, item);
        if (!letter_parse_number(text.bytes, text.size, decimal_comma, &numbers[item]))
            numbers[item] = __builtin_nan("");
    }
    return EDUCE_OK;
}

static void compare_numbers(const column_run *run, const letter_test *test, uint64_t *plane) {
    const double *numbers = run->evaluator->numbers.items;
    for (size_t w = 0; w < run->words; w++) {
        uint64_t bits = 0;
        for (size_t item = MIN(run->piece->count, w * 64 + 64); item-- > w * 64;)
            bits = bits * 2 + seq_number_passes(test, numbers[item]);
        plane[w] = bits;
    }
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

static educe_status check_irregular(const column_run *run) {
    seq_evaluator *evaluator = run->evaluator;
    for (EACH_BIT(item, evaluator->irregular.items, run->piece->count)) {
        sequence_text value;
        TRY(seq_piece_list(run->job, run->piece));
        TRY(seq_piece_value(run->job, run->piece, item, run->cell, &evaluator->value, &value));
        TRY(seq_mend(run->job, &value, &evaluator->matcher.mended));
        for (size_t i = 0; i < run->plan->tests.count; i++)
            TRY(check(run, run->plan->tests.items[i], item, value));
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
    else if (test->kind == LETTER_NUMBER)
        compare_numbers(run, test, plane);
    else
        memset(plane, 0, run->words * sizeof *plane);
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
    if (plan->uses.count)
        look_up_texts(run);
    if (plan->has_classes)
        TRY(check_single_characters(run));
    TRY(seq_needles_search(run->job, &plan->needles, &run->view, &run->evaluator->planes));
    for (size_t i = 0; i < plan->tests.count; i++)
        if (run->tests->checkers[plan->tests.items[i]].test.kind == LETTER_REGEX)
            TRY(confirm_regex(run, plan->tests.items[i]));
    return check_irregular(run);
}

educe_status seq_evaluate_items(educe_job *job, const sequence_tests *tests, const seq_file *file,
                                seq_piece *piece, seq_evaluator *evaluator) {
    TRY(find_stray_items(job, tests, piece, evaluator));
    for (size_t i = 0; i < tests->columns.count; i++) {
        const seq_column_plan *plan = &tests->columns.items[i];
        column_run run = {.job = job,
                          .tests = tests,
                          .plan = plan,
                          .piece = piece,
                          .evaluator = evaluator,
                          .cell = seq_cell_of(file, plan->column),
                          .words = bits_words(piece->count),
                          .view.piece = piece};
        TRY(evaluate_column(&run));
    }
    return EDUCE_OK;
}
