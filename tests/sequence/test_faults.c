/* Damaged archives and maps, files that change, pipes, huge positions and failing allocations. */
#include "random_data.h"
#include "support/testing.h"

#include "base/file.h"
#include "rule/sequence/data/data.h"
#include "rule/sequence/map.h"
#include "rule/sequence/reader.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static const letter_test IS_A = {.kind = LETTER_TEXT, .text = "a", .size = 1};

static void release_data(educe_data **data) {
    educe_data_free(*data);
}

static educe_data *open_file(educe_job *job, const char *path, educe_unit unit) {
    educe_data *data;
    assert_ok(job, educe_data_open(job, &path, 1, &(educe_data_options){.unit = unit}, &data));
    return data;
}

static educe_status count_positions(educe_job *job, const char *path, uint64_t *count) {
    AUTO(release_data) educe_data *data = NULL;
    TRY(educe_data_open(job, &path, 1, NULL, &data));
    return educe_data_count(job, data, count);
}

static void write_numbers(const char *path, size_t count, save_form form) {
    AUTO_FREE text_buffer text = {0};
    for (size_t i = 1; i <= count; i++)
        text_format(&text, "line %zu\n", i);
    save_as(path, text.bytes, text.size, form);
}

static void test_a_damaged_archive_is_never_a_shorter_answer(void **state) {
    educe_job *job = *state;
    for (save_form form = SAVE_GZIP; form <= SAVE_ZSTD; form++) {
        const char *path = form == SAVE_GZIP ? "log.gz" : "log.zst";
        AUTO_FREE text_buffer whole = {0};
        write_numbers(path, 200, form);
        assert_ok(job, file_read_all(job, path, SIZE_MAX, &whole));
        size_t accepted = 0;
        uint64_t count;
        for (size_t size = 0; size < whole.size; size++) {
            testing_write_file(path, whole.bytes, size);
            if (count_positions(job, path, &count) == EDUCE_OK)
                accepted++;
            else
                assert_non_null(strstr(job->error.message, "truncated"));
        }
        assert_int_equal(accepted, 1); /* between the two members */
        whole.bytes[form == SAVE_GZIP ? whole.size - 6 : 4] ^= 0x08;
        testing_write_file(path, whole.bytes, whole.size);
        assert_fails(job, count_positions(job, path, &count), EDUCE_BAD_INPUT, "corrupt");
    }
}

static void test_a_file_that_changes_is_an_error(void **state) {
    educe_job *job = *state;
    write_numbers("log", 50000, SAVE_PLAIN);
    AUTO(release_data) educe_data *shrunk = open_file(job, "log", EDUCE_UNIT_LINE);
    AUTO(release_data) educe_data *rewritten = open_file(job, "log", EDUCE_UNIT_LINE);
    uint64_t count;
    educe_position position;
    assert_ok(job, educe_data_count(job, rewritten, &count));
    assert_int_equal(truncate("log", 300000), 0);
    assert_fails(job, educe_data_count(job, shrunk, &count), EDUCE_IO_ERROR, "shrank");
    assert_int_equal(truncate("log", 900000), 0);
    assert_fails(job, educe_data_position(job, rewritten, 45000, &position), EDUCE_IO_ERROR,
                 "changed");
}

static region map_file(educe_job *job, const char *path, spool *store) {
    AUTO(release_data) educe_data *data = open_file(job, path, EDUCE_UNIT_AUTO);
    void *bytes;
    assert_ok(job, sequence_map_write(job, data, 0, store));
    assert_ok(job, spool_view(job, store, &bytes));
    return (region){bytes, store->size, NULL};
}

static sequence_map_verdict judge(educe_job *job, const char *path, educe_unit unit,
                                  const region *map) {
    AUTO(release_data) educe_data *data = open_file(job, path, unit);
    sequence_map_verdict verdict;
    assert_ok(job, sequence_map_attach(job, data, 0, map, &verdict));
    return verdict;
}

/* The change comes within microseconds of the mapping, and keeps the size and modification time. */
static void test_no_change_is_missed(void **state) {
    educe_job *job = *state;
    for (int round = 0; round < 10; round++) {
        write_numbers("log", 1000, SAVE_PLAIN);
        AUTO(spool_release) spool store = {0};
        region map = map_file(job, "log", &store);
        assert_int_equal(judge(job, "log", EDUCE_UNIT_LINE, &map).state, SEQUENCE_MAP_SAME);
        assert_int_equal(judge(job, "log", EDUCE_UNIT_WORD, &map).state, SEQUENCE_MAP_STALE);
        AUTO(file_close) int fd = open("log", O_WRONLY);
        struct stat before;
        assert_int_equal(fstat(fd, &before), 0);
        assert_int_equal(pwrite(fd, "x", 1, before.st_size - 2), 1);
        assert_int_equal(futimens(fd, (struct timespec[]){before.st_atim, before.st_mtim}), 0);
        assert_int_equal(judge(job, "log", EDUCE_UNIT_LINE, &map).state, SEQUENCE_MAP_STALE);
    }
}

static void test_a_fresh_file_gets_a_trusted_stamp(void **state) {
    educe_job *job = *state;
    write_numbers("log", 1000, SAVE_PLAIN);
    struct stat status;
    assert_int_equal(stat("log", &status), 0);
    AUTO(spool_release) spool store = {0};
    region map = map_file(job, "log", &store);
    bool has_fine_times = status.st_ctim.tv_nsec % 100000000;
    assert_false(has_fine_times && judge(job, "log", EDUCE_UNIT_LINE, &map).hashed);
    write_numbers("copy", 1000, SAVE_PLAIN);
    sequence_map_verdict verdict = judge(job, "copy", EDUCE_UNIT_LINE, &map);
    assert_true(verdict.state == SEQUENCE_MAP_SAME && verdict.hashed);

    AUTO(spool_release) spool renewed = {0};
    AUTO(release_data) educe_data *copy = open_file(job, "copy", EDUCE_UNIT_LINE);
    void *bytes;
    assert_ok(job, sequence_map_attach(job, copy, 0, &map, &verdict));
    assert_ok(job, sequence_map_write(job, copy, 0, &renewed));
    assert_ok(job, spool_view(job, &renewed, &bytes));
    assert_false(has_fine_times &&
                 judge(job, "copy", EDUCE_UNIT_LINE, &(region){bytes, renewed.size, NULL}).hashed);
}

static educe_status use_all(educe_job *job, educe_data *data, const letter_test *given,
                            size_t count) {
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    TRY(sequence_tests_new(job, data, given, count, &tests));
    TRY(sequence_reader_new(job, data, tests, &reader));
    sequence_span span;
    TRY(sequence_read_planes(job, reader, 3, 200, 10, 10, &span));
    AUTO_FREE text_buffer written = {0};
    AUTO_FREE text_buffer text = {0};
    educe_position position;
    TRY(educe_data_position(job, data, sequence_count(data) / 2, &position));
    educe_position_write(data, &position, text_writer(&written));
    TRY(text_finish(job, &written));
    TRY(educe_position_parse(job, data, written.bytes, &position));
    educe_status status = educe_data_write_text(job, data, &position, text_writer(&text));
    return text.failed ? text_finish(job, &text) : status;
}

/* Checksums catch damage first. This is what is behind them. */
static void test_a_damaged_map_does_not_crash(void **state) {
    educe_job *job = *state;
    static const char *const PATHS[] = {"a.fa", "a.csv", "a.fq.gz"};
    static const drawn_kind KINDS[] = {DRAW_FASTA, DRAW_CSV, DRAW_FASTQ};
    rng random = {5};
    for (size_t k = 0; k < COUNT_OF(PATHS); k++) {
        AUTO(drawn_data_release) drawn_data drawn = {0};
        AUTO(spool_release) spool store = {0};
        draw_data(job, &random, KINDS[k], 1, 6000, &drawn);
        save_as(PATHS[k], drawn.files->bytes, drawn.files->size, k == 2 ? SAVE_GZIP : SAVE_PLAIN);
        region map = map_file(job, PATHS[k], &store);
        size_t refused = 0;
        for (size_t at = 0; at < MIN(map.size, 400); at++) {
            AUTO(release_data) educe_data *data = open_file(job, PATHS[k], EDUCE_UNIT_AUTO);
            uint8_t *byte = (uint8_t *)map.bytes + at,
                    flipped = (uint8_t)(1 << rng_below(&random, 8));
            sequence_map_verdict verdict;
            *byte ^= flipped;
            refused +=
                sequence_map_attach(job, data, 0, &map, &verdict) || use_all(job, data, &IS_A, 1);
            *byte ^= flipped;
        }
        assert_true(refused > 0);
    }
}

static void test_a_pipe_is_scanned_once_or_kept(void **state) {
    educe_job *job = *state;
    for (int keeps = 0; keeps <= 1; keeps++) {
        FILE *pipe = popen("seq 2000000", "r"); /* more than a backlog holds in memory */
        char path[32];
        snprintf(path, sizeof path, "/dev/fd/%d", fileno(pipe));
        AUTO(release_data) educe_data *data = open_file(job, path, EDUCE_UNIT_LINE);
        AUTO(sequence_tests_release) sequence_tests *tests = NULL;
        assert_ok(job, sequence_tests_new(job, data, &IS_A, 1, &tests));
        sequence_scan_request request = {.tests = tests, .span_size = 4096, .map = keeps};
        uint64_t count;
        assert_ok(job, sequence_scan(job, data, &request, &count));
        assert_int_equal(count, 2000000);
        assert_int_equal(pclose(pipe), 0);
        AUTO_FREE text_buffer text = {0};
        educe_status status = educe_data_write_text(job, data, &(educe_position){.number = 77777},
                                                    text_writer(&text));
        assert_int_equal(status, keeps ? EDUCE_OK : EDUCE_BAD_INPUT);
        assert_non_null(
            strstr(keeps ? text.bytes : job->error.message, keeps ? "77777" : "only once"));
    }
}

static void test_the_head_of_a_pipe_leaves_it_unread(void **state) {
    educe_job *job = *state;
    static const char FIRST[] = "a,b\n1,2\n3,\"4\n\"\n5,\"", REST[] = "6\"\n";
    int ends[2];
    char path[32];
    assert_int_equal(pipe(ends), 0);
    assert_ok(job, file_write_all(job, ends[1], "the pipe", FIRST, strlen(FIRST)));
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    AUTO(release_data) educe_data *data = open_file(job, path, EDUCE_UNIT_ROW);
    educe_data *head;
    uint64_t count;
    assert_ok(job, sequence_open_head(job, data, 3, &head));
    assert_ok(job, educe_data_count(job, head, &count));
    assert_int_equal(count, 2);
    educe_data_free(head);
    assert_ok(job, file_write_all(job, ends[1], "the pipe", REST, strlen(REST)));
    close(ends[0]);
    close(ends[1]);
    assert_ok(job, educe_data_count(job, data, &count));
    assert_int_equal(count, 3);
}

static void test_positions_past_4_gib(void **state) {
    educe_job *job = *state;
    const uint64_t far = (UINT64_C(5) << 30) + 7;
    AUTO(file_close) int fd = open("sparse", O_WRONLY | O_CREAT, 0600);
    assert_int_equal(pwrite(fd, "a", 1, (off_t)far), 1);
    AUTO(release_data) educe_data *data = open_file(job, "sparse", EDUCE_UNIT_BYTE);
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    assert_ok(job, sequence_tests_new(job, data, &IS_A, 1, &tests));
    assert_ok(job, sequence_reader_new(job, data, tests, &reader));
    uint64_t ordinal;
    sequence_span span;
    assert_ok(job, sequence_parse_position(job, reader, seq_text_of("5368709128"), &ordinal));
    assert_ok(job, sequence_read_planes(job, reader, ordinal - 3, 64, 0, 0, &span));
    assert_int_equal(ordinal, far);
    assert_int_equal(span.planes[0], 8);
    assert_int_equal(span.exists[0], 15);
}

static void test_tokens(void **state) {
    educe_job *job = *state;
    AUTO(release_data) educe_data *data = NULL;
    assert_ok(job,
              educe_data_from_tokens(job, (const char *[]){"", "a b\r\n", "c"}, 3, NULL, &data));
    uint64_t count;
    AUTO_FREE text_buffer text = {0};
    assert_ok(job, educe_data_count(job, data, &count));
    assert_ok(job,
              educe_data_write_text(job, data, &(educe_position){.number = 2}, text_writer(&text)));
    assert_int_equal(count, 3);
    assert_string_equal(text.bytes, "a b\r\n");
}

static const drawn_data *allocation_subject;

static educe_status open_map_and_read(educe_job *job) {
    static const letter_test TESTS[] = {{.kind = LETTER_REGEX, .text = "a|b c+", .size = 6},
                                        {.kind = LETTER_NUMBER, .comparison = LETTER_LESS},
                                        {.kind = LETTER_TEXT, .text = "\xe9", .size = 1}};
    const drawn_data *drawn = allocation_subject;
    const char *path = "data";
    AUTO(spool_release) spool store = {0};
    AUTO(release_data) educe_data *data = NULL;
    AUTO(release_data) educe_data *in_memory = NULL;
    AUTO(release_data) educe_data *tokens = NULL;
    AUTO(letter_cases_release) letter_cases cases = {0};
    TRY(educe_data_open(job, &path, 1, &drawn->options, &data));
    TRY(educe_data_from_bytes(job, drawn->files->bytes, drawn->files->size, &drawn->options,
                              &in_memory));
    TRY(educe_data_from_tokens(job, &path, 1, NULL, &tokens));
    if (drawn->kind == DRAW_LINES)
        TRY(letter_cases_find(job, TESTS, COUNT_OF(TESTS), EDUCE_UNIT_LINE, &cases));
    void *bytes;
    sequence_map_verdict verdict;
    TRY(sequence_map_write(job, data, 0, &store));
    TRY(spool_view(job, &store, &bytes));
    TRY(sequence_map_attach(job, data, 0, &(region){bytes, store.size, NULL}, &verdict));
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    TRY(sequence_tests_new(job, in_memory, TESTS, COUNT_OF(TESTS), &tests));
    TRY(sequence_scan(job, in_memory, &(sequence_scan_request){.tests = tests, .span_size = 64},
                      NULL));
    return use_all(job, data, TESTS, COUNT_OF(TESTS));
}

static void test_failing_allocations(void **state) {
    educe_job *job = *state;
    for (drawn_kind kind = 0; kind < DRAW_KINDS; kind++) {
        rng random = {kind};
        AUTO(drawn_data_release) drawn_data drawn = {0};
        draw_data(job, &random, kind, 1, 100, &drawn);
        drawn.options.group_by = kind == DRAW_CSV ? "c1" : kind == DRAW_WORDS ? "/(.)/" : NULL;
        drawn.options.sort_by = kind == DRAW_CSV ? "c3" : NULL;
        drawn.options.reverse_strand = kind == DRAW_FASTQ;
        save_as("data", drawn.files->bytes, drawn.files->size, (save_form)(kind % 3));
        allocation_subject = &drawn;
        testing_fail_each_allocation(job, open_map_and_read);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(test_a_damaged_archive_is_never_a_shorter_answer),
                                       JOB_TEST(test_a_file_that_changes_is_an_error),
                                       JOB_TEST(test_no_change_is_missed),
                                       JOB_TEST(test_a_fresh_file_gets_a_trusted_stamp),
                                       JOB_TEST(test_a_damaged_map_does_not_crash),
                                       JOB_TEST(test_a_pipe_is_scanned_once_or_kept),
                                       JOB_TEST(test_positions_past_4_gib),
                                       JOB_TEST(test_the_head_of_a_pipe_leaves_it_unread),
                                       JOB_TEST(test_tokens),
                                       JOB_TEST(test_failing_allocations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
