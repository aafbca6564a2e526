/* Which outcomes of letter tests can occur together. Each group of tests is run on witnesses that
 * stand for all texts: the texts that are tested for, a character from each stretch between the
 * bounds of the classes, a number from each stretch between the constants, and a text that is none
 * of these. What a regex says about a text that is not spelled out is left open. */
#include "base/intern.h"
#include "rule/sequence/letters/characters.h"
#include "rule/sequence/letters/checker.h"

#include <math.h>

enum {
    LAST_CODE = 0x10ffff,
    FIRST_SURROGATE = 0xd800,
    LAST_SURROGATE = 0xdfff
};

typedef struct {
    educe_job *job;
    educe_unit unit;
    arena pool;
    VEC(seq_checker) checkers;
    seq_matcher matcher;
    letter_cases *cases;
    vec_u32 members; /* the tests of the group in hand */
    vec_u8 outcomes; /* of the members, on the witness in hand */
    interner seen;
} case_search;

static void search_release(case_search *search) {
    for (size_t i = 0; i < search->checkers.count; i++)
        seq_checker_release(&search->checkers.items[i]);
    free(search->checkers.items);
    free(search->members.items);
    free(search->outcomes.items);
    seq_matcher_release(&search->matcher);
    interner_release(&search->seen);
    arena_release(&search->pool);
}

static const seq_checker *checker_of(const case_search *search, size_t i) {
    return &search->checkers.items[search->members.items[i]];
}

static const letter_test *member(const case_search *search, size_t i) {
    return &checker_of(search, i)->test;
}

static educe_status add_case(case_search *search) {
    educe_job *job = search->job;
    letter_cases *cases = search->cases;
    size_t known = search->seen.keys.count, count = search->checkers.count;
    uint32_t number;
    TRY(intern(job, &search->seen, search->outcomes.items, search->members.count, &number));
    if (number < known)
        return job_check(job);
    TRY(VEC_PUSH(job, cases->group_of_case, cases->group_of_test.items[search->members.items[0]]));
    TRY(VEC_RESIZE(job, cases->outcomes, cases->outcomes.count + count));
    uint8_t *row = cases->outcomes.items + cases->outcomes.count - count;
    memset(row, LETTER_EITHER, count);
    for (size_t i = 0; i < search->members.count; i++)
        row[search->members.items[i]] = search->outcomes.items[i];
    return EDUCE_OK;
}

/* `alone`: the text stands only for itself. */
static educe_status add_text(case_search *search, sequence_text text, bool alone) {
    TRY(seq_normalise(search->job, search->unit, &text, &search->matcher.mended));
    /* The number in 1,234 or 1.234 depends on the file. */
    for (int decimal_comma = 0; decimal_comma <= (text.size > 4); decimal_comma++) {
        for (size_t i = 0; i < search->members.count; i++) {
            bool holds;
            TRY(seq_check(search->job, checker_of(search, i), &search->matcher, text, decimal_comma,
                          &holds));
            bool open = !alone && member(search, i)->kind == LETTER_REGEX;
            search->outcomes.items[i] = open ? LETTER_EITHER : holds;
        }
        TRY(add_case(search));
    }
    return EDUCE_OK;
}

/* A longer text that is tested for by nobody. NAN makes it no number. */
static educe_status add_other(case_search *search, letter_number number) {
    for (size_t i = 0; i < search->members.count; i++) {
        const letter_test *test = member(search, i);
        search->outcomes.items[i] = test->kind == LETTER_REGEX ? LETTER_EITHER
                                    : test->kind == LETTER_NUMBER
                                        ? seq_check_number(checker_of(search, i), number)
                                        : LETTER_FAILS;
    }
    return add_case(search);
}

static educe_status add_bytes(case_search *search) {
    for (int value = 0; value < 256; value++)
        TRY(add_text(search, (sequence_text){&(char){(char)value}, 1}, true));
    return EDUCE_OK;
}

static educe_status add_characters(case_search *search) {
    educe_job *job = search->job;
    AUTO_FREE vec_u32 bounds = {0};
    for (uint32_t code = 0; code <= 0x80; code++)
        TRY(VEC_PUSH(job, bounds, code));
    TRY(VEC_APPEND(job, bounds, ((uint32_t[]){FIRST_SURROGATE, LAST_SURROGATE + 1}), 2));
    for (size_t i = 0; i < search->members.count; i++) {
        const letter_test *test = member(search, i);
        uint32_t code;
        if (test->kind == LETTER_TEXT && test->size &&
            seq_decode(test->text, test->size, &code) == test->size)
            TRY(VEC_APPEND(job, bounds, ((uint32_t[]){code, code + 1}), 2));
        for (size_t r = 0; r < test->range_count; r++) {
            TRY(VEC_PUSH(job, bounds, test->ranges[r].first));
            TRY(VEC_PUSH(job, bounds, test->ranges[r].last + 1));
        }
    }
    TRY(VEC_PUSH(job, bounds, LAST_CODE + 1));
    VEC_SORT(bounds, compare_u32);
    for (const uint32_t *at = bounds.items; *at <= LAST_CODE; at++) {
        if (at[0] == at[1] || (*at >= FIRST_SURROGATE && *at <= LAST_SURROGATE))
            continue;
        uint8_t bytes[4];
        size_t size = (size_t)utf8proc_encode_char((utf8proc_int32_t)*at, bytes);
        TRY(add_text(search, (sequence_text){(char *)bytes, size}, at[1] == at[0] + 1));
    }
    return EDUCE_OK;
}

static educe_status add_longer_texts(case_search *search) {
    for (size_t i = 0; i < search->members.count; i++) {
        const letter_test *test = member(search, i);
        if (test->kind == LETTER_TEXT)
            TRY(add_text(search, (sequence_text){test->text, test->size}, true));
        /* The excess also stands for numbers a hair below and above. */
        for (int64_t step = -1; step <= 1 && test->kind == LETTER_NUMBER; step++) {
            letter_number near = checker_of(search, i)->numbers[0];
            near.excess = (int64_t)((uint64_t)near.excess + (uint64_t)step);
            TRY(add_other(search, near));
        }
    }
    return add_other(search, (letter_number){NAN, 0});
}

static educe_status add_rank(case_search *search, uint64_t rank) {
    for (size_t i = 0; i < search->members.count; i++) {
        const letter_test *test = member(search, i);
        search->outcomes.items[i] =
            test->kind == LETTER_RANK_BELOW ? rank < test->rank : rank == test->rank;
    }
    return add_case(search);
}

static educe_status add_group(case_search *search) {
    const letter_test *first = member(search, 0);
    if (first->kind == LETTER_RECORD_START) {
        memset(search->outcomes.items, LETTER_FAILS, search->members.count);
        TRY(add_case(search));
        memset(search->outcomes.items, LETTER_HOLDS, search->members.count);
        return add_case(search);
    }
    if (!seq_test_reads_text(first)) {
        for (size_t i = 0; i < search->members.count; i++) {
            TRY(add_rank(search, member(search, i)->rank));
            TRY(add_rank(search, member(search, i)->rank + 1));
        }
        return add_rank(search, 0);
    }
    if (search->unit == EDUCE_UNIT_BYTE || search->unit == EDUCE_UNIT_BASE)
        return add_bytes(search);
    TRY(add_characters(search));
    return search->unit == EDUCE_UNIT_CHAR ? EDUCE_OK : add_longer_texts(search);
}

static bool same_group(const letter_test *a, const letter_test *b) {
    if (seq_test_reads_text(a) != seq_test_reads_text(b))
        return false;
    if (!seq_test_reads_text(a))
        return (a->kind == LETTER_RECORD_START) == (b->kind == LETTER_RECORD_START);
    return a->column && b->column ? strcmp(a->column, b->column) == 0 : a->column == b->column;
}

educe_status letter_cases_find(educe_job *job, const letter_test *tests, size_t count,
                               educe_unit unit, letter_cases *cases) {
    AUTO(search_release) case_search search = {.job = job, .unit = unit, .cases = cases};
    TRY(VEC_RESIZE(job, search.checkers, count));
    TRY(VEC_RESIZE(job, search.outcomes, count));
    for (size_t t = 0; t < count; t++) {
        TRY(seq_checker_init(job, &search.pool, &tests[t], unit, &search.checkers.items[t]));
        TRY(VEC_PUSH(job, cases->group_of_test, UINT32_MAX));
    }
    for (size_t first = 0; first < count; first++) {
        if (cases->group_of_test.items[first] != UINT32_MAX)
            continue;
        search.members.count = 0;
        for (size_t t = first; t < count; t++)
            if (same_group(&tests[first], &tests[t])) {
                cases->group_of_test.items[t] = (uint32_t)cases->group_count;
                TRY(VEC_PUSH(job, search.members, (uint32_t)t));
            }
        cases->group_count++;
        interner_release(&search.seen);
        TRY(add_group(&search));
    }
    return EDUCE_OK;
}

void letter_cases_release(letter_cases *cases) {
    free(cases->group_of_test.items);
    free(cases->group_of_case.items);
    free(cases->outcomes.items);
    *cases = (letter_cases){0};
}
