#include "base/text.h"
#include "support/testing.h"

#include <educe/samples.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <utf8proc.h>

static void release(educe_samples **samples) {
    educe_samples_free(*samples);
}

static void write_text(const char *path, const char *text) {
    testing_write_file(path, text, strlen(text));
}

/* Lists each sample as FILE:LINE<TEXT>. */
static educe_status list(educe_job *job, const char *path, educe_sample_format format,
                         educe_encoding encoding, text_buffer *listing) {
    AUTO(release) educe_samples *samples = NULL;
    TRY(educe_samples_new(job, encoding, &samples));
    TRY(educe_samples_read(job, samples, path, format));
    for (size_t i = 0; i < educe_samples_count(samples); i++) {
        educe_sample_origin origin = educe_samples_origin(samples, i);
        text_format(listing, "%s:%" PRIu64 "<%s>", origin.file, origin.line,
                    educe_samples_get(samples, i).bytes);
    }
    return text_finish(job, listing);
}

typedef struct {
    const char *content, *expected;
    educe_sample_format format;
    educe_encoding encoding;
} file_case;

static void files_are_read_as_people_save_them(void **state) {
    educe_job *job = *state;
    const file_case cases[] = {
        {"a\n\nb\n", "f:1<a>f:2<>f:3<b>", EDUCE_SAMPLES_LINES, EDUCE_ENCODING_TEXT},
        {"\ufeffa\r\n\r\nb", "f:1<a>f:2<>f:3<b>", EDUCE_SAMPLES_LINES, EDUCE_ENCODING_TEXT},
        {"a\r\rb\r", "f:1<a>f:2<>f:3<b>", EDUCE_SAMPLES_LINES, EDUCE_ENCODING_TEXT},
        {"", "", EDUCE_SAMPLES_LINES, EDUCE_ENCODING_TEXT},
        {"\ufeff\"a\\n\"\r\n \r\n\"é\"", "f:1<a\n>f:3<é>", EDUCE_SAMPLES_JSONL,
         EDUCE_ENCODING_TEXT},
        {"\"é\\u00ff\"", "f:1<\xe9\xff>", EDUCE_SAMPLES_JSONL, EDUCE_ENCODING_BYTES},
        {"\ufeffa\r\n", "f:0<a\r\n>", EDUCE_SAMPLES_FILES, EDUCE_ENCODING_TEXT},
        {"\ufeff\xff", "f:0<\ufeff\xff>", EDUCE_SAMPLES_FILES, EDUCE_ENCODING_BYTES}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("f", cases[i].content);
        AUTO_FREE text_buffer listing = {0};
        assert_ok(job, list(job, "f", cases[i].format, cases[i].encoding, &listing));
        assert_string_equal(listing.bytes, cases[i].expected);
    }
}

static void errors_name_the_place_and_the_cause(void **state) {
    educe_job *job = *state;
    const file_case cases[] = {
        {"a\né\xe9", "f:2:2: the byte \\xe9 is not", EDUCE_SAMPLES_LINES, EDUCE_ENCODING_TEXT},
        {"a\né\xe9", "f:2:2: the byte \\xe9 is not", EDUCE_SAMPLES_FILES, EDUCE_ENCODING_TEXT},
        {"\xff\xfex", "UTF-16", EDUCE_SAMPLES_LINES, EDUCE_ENCODING_TEXT},
        {"\x1f\x8b", "compressed", EDUCE_SAMPLES_JSONL, EDUCE_ENCODING_BYTES},
        {"\"a\"\n\"b", "f:2:", EDUCE_SAMPLES_JSONL, EDUCE_ENCODING_TEXT},
        {"{}", "f:1: expected a JSON string", EDUCE_SAMPLES_JSONL, EDUCE_ENCODING_TEXT},
        {"\"\\u0100\"", "U+0100 is no byte", EDUCE_SAMPLES_JSONL, EDUCE_ENCODING_BYTES}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("f", cases[i].content);
        AUTO_FREE text_buffer listing = {0};
        assert_fails(job, list(job, "f", cases[i].format, cases[i].encoding, &listing),
                     EDUCE_BAD_INPUT, cases[i].expected);
    }
}

static educe_status list_folder(educe_job *job) {
    AUTO_FREE text_buffer listing = {0};
    TRY(list(job, "d", EDUCE_SAMPLES_JSONL, EDUCE_ENCODING_BYTES, &listing));
    assert_string_equal(listing.bytes, "d/a:1<1>d/b/c:1<2>d/z:1<3>");
    return EDUCE_OK;
}

static void folders_are_read_in_order_without_hidden_files(void **state) {
    educe_job *job = *state;
    assert_int_equal(mkdir("d", 0700) | mkdir("d/b", 0700) | mkdir("d/.git", 0700), 0);
    write_text("d/.DS_Store", "junk");
    write_text("d/.git/HEAD", "junk");
    assert_fails(job, list_folder(job), EDUCE_BAD_INPUT, "holds no files");
    write_text("d/z", "\"3\"");
    write_text("d/a", "\"1\"");
    write_text("d/b/c", "\"2\"");
    testing_fail_each_allocation(job, list_folder);
}

static void check_round_trip(educe_job *job, educe_encoding encoding) {
    AUTO_FREE text_buffer original = {0}, json = {0};
    for (utf8proc_int32_t code = 0; code < 0x11000; code++) {
        uint8_t bytes[4] = {(uint8_t)code};
        if (encoding == EDUCE_ENCODING_BYTES)
            text_add(&original, bytes, 1);
        else if (utf8proc_codepoint_valid(code))
            text_add(&original, bytes, (size_t)utf8proc_encode_char(code, bytes));
    }
    assert_true(
        educe_write_json_string(text_writer(&json), encoding, original.bytes, original.size));
    for (size_t i = 0; i < json.size; i++)
        assert_true((uint8_t)json.bytes[i] >= ' ');
    testing_write_file("f", json.bytes, json.size);
    AUTO(release) educe_samples *samples = NULL;
    assert_ok(job, educe_samples_new(job, encoding, &samples));
    assert_ok(job, educe_samples_read(job, samples, "f", EDUCE_SAMPLES_JSONL));
    assert_int_equal(educe_samples_get(samples, 0).size, original.size);
    assert_memory_equal(educe_samples_get(samples, 0).bytes, original.bytes, original.size);
}

static void every_character_survives_json(void **state) {
    check_round_trip(*state, EDUCE_ENCODING_TEXT);
    check_round_trip(*state, EDUCE_ENCODING_BYTES);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(files_are_read_as_people_save_them),
                                       JOB_TEST(errors_name_the_place_and_the_cause),
                                       JOB_TEST(folders_are_read_in_order_without_hidden_files),
                                       JOB_TEST(every_character_survives_json)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
