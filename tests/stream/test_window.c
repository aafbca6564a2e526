/* Windows evaluated span by span, from their margins alone, against the definition of the logic. */
#include "rule/stream/window.h"
#include "support/naive_logic.h"
#include "support/testing.h"

#include "base/random.h"

enum {
    LENGTH = 1500
};

static const char *const WINDOWS[] = {
    "x is 'A'",
    "true",
    "not x - 200 is 'C' <-> x + 65 is 'G'",
    "no 'G' within 70 before x since 'C'",
    "at least 30 'A' within 100 after x until 'G' or end",
    "exactly 4 'C' within 90 around x in steps of 3",
    "count of 'C' within 130 before x mod 3 = 1",
    "count of 'A' within 20 around x between 'G' or ends mod 2 = 0",
    "at most 5 (at least 2 'C' within 9 after it) within 64 at or before x - 1"};

typedef struct {
    const formula *formulas[COUNT_OF(WINDOWS)];
    window_program program;
    window_scratch scratch;
    naive_word word;
} fixture;

static educe_status check_span(educe_job *job, void *context, unsigned worker,
                               const sequence_span *span) {
    (void)worker;
    fixture *test = context;
    TRY(window_run(job, &test->program, span, &test->scratch));
    for (size_t i = 0; i < COUNT_OF(WINDOWS); i++)
        for (size_t x = span->first; x < span->first + span->count; x++)
            if (bits_get(test->scratch.planes.items[i], x - span->first) !=
                naive_holds(test->formulas[i], &test->word, &x, 1, NULL))
                return job_fail(job, EDUCE_BAD_INPUT, "%s differs at %zu", WINDOWS[i], x);
    return EDUCE_OK;
}

static void check_data(educe_job *job, fixture *test, rng *random, uint64_t record_length) {
    char letters[LENGTH];
    uint32_t records[LENGTH], record = 0;
    AUTO_FREE text_buffer fasta = {0};
    for (size_t i = 0; i < LENGTH; i++) {
        if (!i || !rng_below(random, record_length))
            text_format(&fasta, "%s>r%u\n", i ? "\n" : "", ++record);
        records[i] = record;
        letters[i] = rng_below(random, 60) ? "AAAAAAC"[rng_below(random, 7)] : 'G';
        text_add_char(&fasta, letters[i]);
    }
    test->word = (naive_word){.length = LENGTH, .letters = letters, .records = records};
    educe_data *data;
    sequence_scan_request request = {.before = test->program.before,
                                     .after = test->program.after,
                                     .span_size = 128,
                                     .commit = check_span,
                                     .context = test};
    assert_ok(job, educe_data_from_bytes(job, fasta.bytes, fasta.size,
                                         &(educe_data_options){.unit = EDUCE_UNIT_BASE}, &data));
    assert_ok(job, sequence_tests_new(job, data, test->program.tests, test->program.test_count,
                                      &request.tests));
    assert_ok(job, sequence_scan(job, data, &request, NULL));
    sequence_tests_release(&request.tests);
    educe_data_free(data);
}

static const formula *parse(formula_store *store, const char *text) {
    const formula *parsed;
    assert_ok(store->job, formula_parse_letter(store, text, strlen(text), &parsed));
    assert_true(parsed->bounded);
    return parsed;
}

static void windows_need_only_their_margins(void **state) {
    educe_job *job = *state;
    AUTO(formula_store_release) formula_store store = {.job = job};
    fixture test = {0};
    for (size_t i = 0; i < COUNT_OF(WINDOWS); i++)
        test.formulas[i] = parse(&store, WINDOWS[i]);
    assert_ok(job, window_compile(job, test.formulas, COUNT_OF(WINDOWS), &test.program));
    rng random = {1};
    for (uint64_t record_length = 10; record_length <= 100000; record_length *= 10)
        check_data(job, &test, &random, record_length);
    window_scratch_release(&test.scratch);
    window_program_release(&test.program);
}

static void margins_have_a_limit(void **state) {
    educe_job *job = *state;
    AUTO(formula_store_release) formula_store store = {.job = job};
    const formula *widest = parse(&store, "x - 1000000 is 'A' and x + 1000000 is 'A'");
    const formula *too_wide = parse(&store, "some 'A' within 1000000 before x - 1");
    AUTO(window_program_release) window_program accepted = {0};
    AUTO(window_program_release) window_program refused = {0};
    assert_ok(job, window_compile(job, &widest, 1, &accepted));
    assert_int_equal(accepted.before, SEQUENCE_MAX_MARGIN);
    assert_fails(job, window_compile(job, &too_wide, 1, &refused), EDUCE_LIMIT, "1000001");
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(windows_need_only_their_margins),
                                       JOB_TEST(margins_have_a_limit)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
