#include "rule/logic/vacuous.h"

#include "base/map.h"
#include "rule/logic/print.h"
#include "rule/sequence/letters/characters.h"
#include "rule/sequence/letters/regex.h"
#include "rule/sequence/values.h"

typedef struct {
    educe_data *data;
    educe_unit unit;
    map64 checked; /* the tests, by their addresses */
} inspection;

static educe_status least_length(educe_job *job, const letter_test *test, educe_unit unit,
                                 uint32_t *length) {
    AUTO(seq_regex_release) seq_regex regex = {0};
    TRY(seq_regex_compile(job, (sequence_text){test->text, test->size}, unit, &regex, NULL));
    pcre2_pattern_info(regex.code, PCRE2_INFO_MINLENGTH, length);
    return EDUCE_OK;
}

/* Bytes and bases are few enough to try them all. Of characters, only the length tells. */
static educe_status some_letter_passes(educe_job *job, const letter_test *test, educe_unit unit,
                                       bool *passes) {
    *passes = unit == EDUCE_UNIT_CHAR;
    if (*passes && test->kind == LETTER_TEXT)
        *passes = test->size && seq_decode(test->text, test->size, &(uint32_t){0}) == test->size;
    uint32_t length = 0;
    if (test->kind == LETTER_REGEX)
        TRY(least_length(job, test, unit, &length));
    *passes &= length <= 1;
    for (int i = 0; i < 256 && unit != EDUCE_UNIT_CHAR && length <= 1 && !*passes; i++) {
        char letter = (char)('A' + i);
        if (unit != EDUCE_UNIT_BASE || (uint8_t)letter > ' ')
            TRY(letter_test_holds(job, test, unit, &letter, 1, passes));
    }
    return EDUCE_OK;
}

static educe_status check_letter(educe_job *job, const letter_test *test, educe_unit unit) {
    bool passes;
    TRY(some_letter_passes(job, test, unit, &passes));
    if (passes)
        return EDUCE_OK;
    AUTO_FREE text_buffer written = {0};
    print_test(&written, test, false);
    TRY(text_finish(job, &written));
    const char *letter = unit == EDUCE_UNIT_BASE   ? "base"
                         : unit == EDUCE_UNIT_BYTE ? "byte"
                                                   : "character";
    return job_fail(job, EDUCE_BAD_INPUT,
                    "a position is one %s here, and no %s%.200s; several in a row are tested as in "
                    "x starts \"GAATTC\"",
                    letter, letter, written.bytes);
}

static educe_status check_test(educe_job *job, inspection *work, const letter_test *test) {
    if (map_get(&work->checked, (uintptr_t)test) != MAP_NONE)
        return EDUCE_OK;
    TRY(map_put(job, &work->checked, (uintptr_t)test, 0));
    educe_unit unit = work->unit;
    if (unit == EDUCE_UNIT_BYTE || unit == EDUCE_UNIT_CHAR || unit == EDUCE_UNIT_BASE)
        return check_letter(job, test, unit);
    return sequence_check_test(job, work->data, test);
}

static educe_status check_field(educe_job *job, const inspection *work, const char *field) {
    size_t column;
    return field ? sequence_find_column(job, work->data, field, &column) : EDUCE_OK;
}

/* Only numbers have an order. */
static educe_status check_cells(educe_job *job, const inspection *work, const formula *atom) {
    bool orders = atom->relation != RELATION_EQUAL && atom->relation != RELATION_UNEQUAL;
    for (size_t side = 0; side < 2; side++) {
        letter_test number = {LETTER_NUMBER, atom->fields[side], .comparison = LETTER_UNEQUAL};
        TRY(orders ? sequence_check_test(job, work->data, &number)
                   : check_field(job, work, atom->fields[side]));
    }
    return EDUCE_OK;
}

static const formula *check_node(formula_store *store, const formula *node, void *work) {
    educe_job *job = store->job;
    if (node->kind != FORMULA_TEST && node->kind != FORMULA_COMPARE)
        return node;
    educe_status status = node->kind == FORMULA_TEST ? check_test(job, work, node->test)
                                                     : check_cells(job, work, node);
    /* A fault of the data has a place of its own. */
    if (status == EDUCE_BAD_INPUT && !job->error.line)
        return formula_fail(store, status, "%s", job->error.message);
    formula_note(store, status);
    return node;
}

educe_status formula_check_tests(formula_store *store, const formula *prepared, educe_data *data) {
    inspection work = {data, educe_data_get_unit(data), {0}};
    formula_rewrite(store, prepared, check_node, &work);
    map_release(&work.checked);
    return formula_check(store);
}
