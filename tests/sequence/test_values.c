/* Timestamps against strftime, the clock against the times that a log was written from, and numbers
 * against 128-bit integers. */
#include "support/testing.h"

#include "base/random.h"
#include "rule/sequence/data/data.h"
#include "rule/sequence/letters/number.h"
#include "rule/sequence/letters/timestamp.h"
#include "rule/sequence/values.h"

#include <stdio.h>
#include <time.h>

static const int64_t BILLION = 1000000000;

static void add_time(text_buffer *text, const char *format, time_t seconds) {
    char written[128];
    struct tm parts;
    text_add(text, written, strftime(written, sizeof written, format, gmtime_r(&seconds, &parts)));
}

static void test_spellings(void **state) {
    (void)state;
    static const struct {
        const char *format;
        int ahead, milliseconds;
    } SPELLINGS[] = {{"%FT%TZ", 0, 0},
                     {"%F %T,250", 0, 250},
                     {"%FT%T.5+01:30", 5400, 500},
                     {"%Y/%-m/%-d %-H:%M:%S -0800", -28800, 0},
                     {"%Y%m%dT%H%M%S", 0, 0},
                     {"%Y%m%d-%-H:%-M:%-S:45", 0, 45},
                     {"%F-%H.%M.%S.125000", 0, 125},
                     {"%F %I:%M:%S %p", 0, 0},
                     {"%d/%b/%Y:%T +0100", 3600, 0},
                     {"%d-%b-%Y %T.001", 0, 1},
                     {"%y%m%d %H%M%S", 0, 0},
                     {"%-d %B %Y, %T CEST", 7200, 0},
                     {"%a, %d %b %Y %T GMT", 0, 0},
                     {"%a %b %e %T %Y", 0, 0},
                     {"%a %b %d %T PST %Y", -28800, 0},
                     {"%b %d, %Y %-I:%M:%S %p", 0, 0},
                     {"%A, %B %-d, %Y at %-I:%M:%S\u202f%p", 0, 0},
                     {"%F %T +0100 CET", 3600, 0},
                     {"%a %b %d %Y %T GMT+0200", 7200, 0},
                     {"%s", 0, 0},
                     {"%s.75", 0, 750},
                     {"%s123", 0, 123},
                     {"%s123000", 0, 123},
                     {"%s123000000", 0, 123}};
    rng random = {1};
    for (size_t round = 0; round < 200 * COUNT_OF(SPELLINGS); round++) {
        size_t i = round % COUNT_OF(SPELLINGS);
        time_t seconds = (time_t)(1000100000 + rng_below(&random, 999000000));
        AUTO_FREE text_buffer line = {0};
        text_add_string(&line, "10.0.0.12 v1.2.10 - [");
        size_t begin = line.size;
        add_time(&line, SPELLINGS[i].format, seconds + SPELLINGS[i].ahead);
        size_t size = line.size - begin, found[2] = {0};
        text_add_string(&line, "] took 00:00:05 until 2030-01-01 00:00:00");
        seq_timestamp stamp;
        bool right =
            seq_timestamp_parse((sequence_text){line.bytes + begin, size}, false, &stamp) &&
            stamp.seconds == seconds &&
            stamp.nanoseconds == (uint32_t)SPELLINGS[i].milliseconds * 1000000 &&
            sequence_find_timestamp(seq_text_of(line.bytes), &found[0], &found[1]);
        if (!right || found[0] != begin || found[1] != begin + size)
            fail_msg("%s is misread", line.bytes);
    }
}

static void test_what_is_no_time(void **state) {
    (void)state;
    static const char *const TEXTS[] = {"2023-02-29",
                                        "2023-02-29T10:00:00Z",
                                        "2024-01-01 10:60:00",
                                        "2024-01-01 1x:00:00",
                                        "2100-02-29",
                                        "2024-04-31",
                                        "2024-13-01",
                                        "2024-00-10",
                                        "30.02.2024",
                                        "13/13/2024",
                                        "Feb 30 10:00:00",
                                        "2024-01-01 24:00:01",
                                        "2024-01-01 10:60",
                                        "2024-01-01 13:00 PM",
                                        "25:00",
                                        "2024-01-01 10:00 +25:00",
                                        "10.0.0.1",
                                        "Marching 5",
                                        ""};
    seq_timestamp stamp;
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        if (seq_timestamp_parse(seq_text_of(TEXTS[i]), false, &stamp))
            fail_msg("%s is taken", TEXTS[i]);
    size_t begin, end;
    assert_false(sequence_find_timestamp(
        seq_text_of("May 5 users of 1.2.10 lost 10:20 from 00:11:22:33:44:55 id=12345678901"),
        &begin, &end));
}

enum {
    LINES = 1500
};

typedef struct {
    int64_t truth[LINES], shift;
    uint64_t seed;
    bool shifted;
    uint64_t wanted[4][LINES / 64 + 1];
} timed_log;

static educe_status want_some(educe_job *job, void *context, unsigned worker,
                              sequence_block *block) {
    timed_log *log = context;
    rng random = {log->seed + block->count};
    for (size_t w = 0; w < bits_words(block->count); w++)
        log->wanted[worker][w] = hash_u64(rng_next(&random)) & rng_next(&random);
    return sequence_block_read_times(job, block, log->wanted[worker]);
}

/* Without a year or a date, only the differences of times mean something. */
static educe_status compare_times(educe_job *job, void *context, unsigned worker,
                                  sequence_block *block) {
    timed_log *log = context;
    for (size_t i = 0; i < block->count; i++) {
        int64_t truth = log->truth[block->first + i], time = block->times[i];
        if (!bits_get(log->wanted[worker], i) || (truth == SEQUENCE_NO_TIME && time == truth))
            continue;
        if (truth != SEQUENCE_NO_TIME && time != SEQUENCE_NO_TIME && !log->shifted) {
            log->shift = time - truth;
            log->shifted = true;
        }
        if (truth == SEQUENCE_NO_TIME || time != truth + log->shift)
            return job_fail(job, EDUCE_BAD_INPUT, "seed %d: line %zu has the wrong time",
                            (int)log->seed, (size_t)block->first + i + 1);
    }
    return EDUCE_OK;
}

static void test_clocks_on_threads(void **state) {
    static const struct {
        const char *format;
        uint64_t step;
    } LOGS[] = {{"%b %e %T host", 80000},
                {"%T.000 [main]", 500},
                {"{\"msg\":\"1999-01-01 00:00:00 x\",\"ts\":%s000}", 9000},
                {"I%m%d %T.000000 1 main.go:12]", 80000},
                {"%m/%d/%Y %T", 9000},
                {"%d/%m/%y %T", 9000},
                {"%d.%m.%Y %T pm1", 9000},
                {"%b %e %T 2001:db8::1", 80000},
                {"%y/%m/%d %T INFO", 900},
                {"\033[32m%F\033[0m %T", 9000},
                {"%m-%d %T.000  17  42 D", 80000}};
    educe_job *job = *state;
    for (uint64_t seed = 0; seed < 10 * COUNT_OF(LOGS); seed++) {
        rng random = {seed};
        timed_log log = {.seed = seed};
        AUTO_FREE text_buffer text = {0};
        uint64_t step = LOGS[seed % COUNT_OF(LOGS)].step;
        time_t now = 1701388800; /* 2023-12-01, so that a leap day comes */
        for (size_t i = 0; i < LINES; i++) {
            log.truth[i] = i ? log.truth[i - 1] : SEQUENCE_NO_TIME;
            if (seed % 2 && !rng_below(&random, 5)) {
                text_add_string(&text, "  at order 1234567890");
            } else {
                now += (time_t)rng_below(&random, step);
                time_t written = now - (time_t)(rng_below(&random, 8) ? 0 : rng_below(&random, 60));
                add_time(&text, LOGS[seed % COUNT_OF(LOGS)].format, written);
                log.truth[i] = written * BILLION;
            }
            text_add_char(&text, '\n');
        }
        educe_data *data;
        educe_job_set_threads(job, 1 + seed % 3);
        assert_ok(job, educe_data_from_bytes(job, text.bytes, text.size, NULL, &data));
        data->chunk_bytes = (size_t)32 << rng_below(&random, 10);
        sequence_scan_request request = {.span_size = 64,
                                         .examine_block = want_some,
                                         .commit_block = compare_times,
                                         .context = &log};
        assert_ok(job, sequence_tests_new(job, data, NULL, 0, &request.tests));
        assert_ok(job, sequence_tests_want_times(job, request.tests));
        assert_ok(job, sequence_scan(job, data, &request, NULL));
        sequence_tests_release(&request.tests);
        educe_data_free(data);
    }
}

static letter_number number_of(__int128 value) {
    char digits[48], *first = digits + sizeof digits;
    for (__int128 rest = value < 0 ? -value : value; rest || first == digits + sizeof digits;
         rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (value < 0)
        *--first = '-';
    letter_number number;
    assert_true(seq_parse_number((sequence_text){first, (size_t)(digits + sizeof digits - first)},
                                 false, &number));
    return number;
}

static void test_integers_are_exact(void **state) {
    (void)state;
    rng random = {2};
    for (int round = 0; round < 20000; round++) {
        __int128 a = (__int128)(rng_next(&random) >> 15) << rng_below(&random, 65) |
                     rng_below(&random, 1000);
        a = round % 2 ? -a : a;
        __int128 b = a + ((__int128)rng_below(&random, 5) - 2) *
                             ((__int128)1 << rng_below(&random, round % 3 ? 1 : 62));
        assert_int_equal(letter_number_compare(number_of(a), number_of(b)), COMPARE(a, b));
    }
    letter_number one, other;
    seq_parse_number(seq_text_of("1,704,103,200,000,000,001.00"), false, &one);
    seq_parse_number(seq_text_of("17041032000000000010e-1"), false, &other);
    assert_memory_equal(&one, &other, sizeof one);
    assert_int_equal(letter_number_compare(one, number_of(1704103200000000001)), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(test_spellings), JOB_TEST(test_what_is_no_time),
                                       JOB_TEST(test_clocks_on_threads),
                                       JOB_TEST(test_integers_are_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
