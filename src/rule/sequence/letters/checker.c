#include "rule/sequence/letters/checker.h"

#include "rule/sequence/letters/characters.h"
#include "rule/sequence/letters/number.h"

educe_status seq_normalise(educe_job *job, educe_unit unit, sequence_text *text, vec_u8 *scratch) {
    if (unit == EDUCE_UNIT_BYTE || !text->size) {
        text->bytes = text->size ? text->bytes : "";
        return EDUCE_OK;
    }
    if (unit != EDUCE_UNIT_BASE)
        return seq_mend(job, text, scratch);
    TRY(VEC_RESERVE(job, *scratch, text->size));
    for (size_t i = 0; i < text->size; i++)
        scratch->items[i] = seq_upper((uint8_t)text->bytes[i]);
    text->bytes = (const char *)scratch->items;
    return EDUCE_OK;
}

static int compare_numbers(const void *a, const void *b) {
    return letter_number_compare(*(const letter_number *)a, *(const letter_number *)b);
}

static int compare_texts(const void *left, const void *right) {
    const sequence_text *a = left, *b = right;
    return a->size != b->size ? COMPARE(a->size, b->size)
           : a->size          ? memcmp(a->bytes, b->bytes, a->size)
                              : 0;
}

static educe_status take_numbers(educe_job *job, arena *pool, const letter_test *test,
                                 seq_checker *checker) {
    TRY(ARENA_ALLOCATE(job, pool, checker->numbers, 1 + test->other_count));
    checker->numbers[checker->number_count++] = seq_number_of_test(test);
    for (size_t i = 0; i < test->other_count; i++)
        if (seq_parse_number(test->others[i], false, &checker->numbers[checker->number_count]))
            checker->number_count++;
    qsort(checker->numbers, checker->number_count, sizeof *checker->numbers, compare_numbers);
    return EDUCE_OK;
}

bool seq_check_number(const seq_checker *checker, letter_number value) {
    const letter_number *nearest = checker->numbers;
    for (size_t count = checker->number_count; count > 1; count -= count / 2)
        if (seq_number_passes(LETTER_AT_LEAST, value, nearest[count / 2]))
            nearest += count / 2;
    return seq_number_passes(checker->test.comparison, value, *nearest);
}

educe_status seq_checker_init(educe_job *job, arena *pool, const letter_test *test, educe_unit unit,
                              seq_checker *checker) {
    *checker = (seq_checker){.test = *test, .unit = unit};
    letter_test *own = &checker->test;
    own->column = own->text = NULL;
    own->others = NULL;
    if (test->kind == LETTER_REGEX)
        return seq_regex_compile(job, (sequence_text){test->text, test->size}, unit,
                                 &checker->regex, NULL);
    if (test->kind == LETTER_CLASS && test->range_count)
        return ARENA_DUPLICATE(job, pool, own->ranges, test->ranges, test->range_count);
    if (test->kind == LETTER_NUMBER)
        return take_numbers(job, pool, test, checker);
    if (test->kind != LETTER_TEXT && test->kind != LETTER_STARTS)
        return EDUCE_OK;
    AUTO_FREE vec_u8 scratch = {0};
    TRY(ARENA_ALLOCATE(job, pool, checker->texts, 1 + test->other_count));
    for (size_t i = 0; i <= test->other_count; i++) {
        sequence_text text = i ? test->others[i - 1] : (sequence_text){test->text, test->size};
        TRY(seq_normalise(job, unit, &text, &scratch));
        checker->texts[i].size = text.size;
        TRY(ARENA_DUPLICATE(job, pool, checker->texts[i].bytes, text.bytes, text.size));
    }
    checker->text_count = 1 + test->other_count;
    if (test->kind == LETTER_TEXT)
        qsort(checker->texts, checker->text_count, sizeof *checker->texts, compare_texts);
    own->text = checker->texts->bytes;
    own->size = checker->texts->size;
    return EDUCE_OK;
}

void seq_checker_release(seq_checker *checker) {
    seq_regex_release(&checker->regex);
}

static bool in_ranges(const letter_test *test, uint32_t code) {
    for (size_t i = 0; i < test->range_count; i++)
        if (code >= test->ranges[i].first && code <= test->ranges[i].last)
            return true;
    return false;
}

static bool in_class(const seq_checker *checker, sequence_text text) {
    if (!text.size)
        return false;
    uint32_t code = (uint8_t)text.bytes[0];
    bool bytewise = checker->unit == EDUCE_UNIT_BYTE || checker->unit == EDUCE_UNIT_BASE;
    if (text.size != (bytewise ? 1 : seq_decode(text.bytes, text.size, &code)))
        return false;
    const letter_test *test = &checker->test;
    bool listed = in_ranges(test, code) ||
                  (checker->unit == EDUCE_UNIT_BASE && in_ranges(test, seq_lower((uint8_t)code)));
    return listed != test->negated;
}

educe_status seq_check(educe_job *job, const seq_checker *checker, seq_matcher *matcher,
                       sequence_text text, bool decimal_comma, bool *holds) {
    const letter_test *test = &checker->test;
    letter_number number;
    switch (test->kind) {
    case LETTER_REGEX:
        return seq_regex_match(job, &checker->regex, matcher, text, holds);
    case LETTER_TEXT:
        *holds = bsearch(&text, checker->texts, checker->text_count, sizeof text, compare_texts);
        break;
    case LETTER_CLASS:
        *holds = in_class(checker, text);
        break;
    case LETTER_NUMBER:
        *holds =
            seq_parse_number(text, decimal_comma, &number) && seq_check_number(checker, number);
        break;
    default:
        *holds = false;
    }
    return EDUCE_OK;
}

educe_status letter_test_check(educe_job *job, const letter_test *test, size_t *offset) {
    if (test->kind != LETTER_REGEX)
        return EDUCE_OK;
    AUTO(seq_regex_release) seq_regex regex = {0};
    return seq_regex_compile(job, (sequence_text){test->text, test->size}, EDUCE_UNIT_LINE, &regex,
                             offset);
}

educe_status letter_test_holds(educe_job *job, const letter_test *test, educe_unit unit,
                               const char *text, size_t size, bool *holds) {
    AUTO(arena_release) arena pool = {0};
    AUTO(seq_checker_release) seq_checker checker = {0};
    AUTO(seq_matcher_release) seq_matcher matcher = {0};
    sequence_text subject = {text, size};
    TRY(seq_checker_init(job, &pool, test, unit, &checker));
    TRY(seq_normalise(job, unit, &subject, &matcher.mended));
    return seq_check(job, &checker, &matcher, subject, false, holds);
}
