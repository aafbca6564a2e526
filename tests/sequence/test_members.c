/* The reader of JSON Lines against Jansson, with every kernel, on threads and in small chunks; and
 * failing allocations in the formats that have fields. */
#include "support/testing.h"

#include "base/random.h"
#include "rule/sequence/data/data.h"
#include "rule/sequence/map.h"
#include "rule/sequence/reader.h"
#include "rule/sequence/values.h"

#include <jansson.h>

#define STEP SEQUENCE_PATH_STEP

enum {
    LINES = 400,
    SHAPES = 4
};

static const char *const PATHS[] = {"a", "b",   "a" STEP "b", "a.b", "b" STEP "a" STEP "b",
                                    "é", "long"};
static const letter_test TESTS[] = {{LETTER_TEXT, .text = "abc", .size = 3},
                                    {LETTER_TEXT, .text = "true", .size = 4},
                                    {LETTER_TEXT, .text = "", .size = 0},
                                    {LETTER_REGEX, .text = "bc/|é\\b", .size = 8},
                                    {LETTER_REGEX, .text = "abc", .size = 3},
                                    {LETTER_NUMBER, .comparison = LETTER_GREATER, .number = 10}};

#define PICK(random, ...)                                                                          \
    ((const char *const[]){                                                                        \
        __VA_ARGS__})[rng_below(random, COUNT_OF(((const char *const[]){__VA_ARGS__})))]

/* Lines that share `shape` differ only in their values. */
static void write_value(rng *shape, rng *values, int depth, text_buffer *out) {
    static const char *const KEYS[][2] = {
        {"a", "\\u0061"},
        {"b", "b"},
        {"a.b", "a.b"},
        {"é", "\\u00e9"},
        {"", ""},
        {"long", "long"},
        {"longer than one vector of thirty-two bytes", "\\\"a\\\":"}};
    uint64_t kind = !depth ? 0 : depth > 3 ? 2 + rng_below(shape, 4) : rng_below(shape, 6);
    text_add_string(out, PICK(shape, "", "", "", " ", "\t"));
    if (kind <= 1) {
        text_add_char(out, kind ? '[' : '{');
        size_t first = rng_below(shape, COUNT_OF(KEYS));
        for (size_t i = 0, count = rng_below(kind ? values : shape, depth ? 4 : 8); i < count;
             i++) {
            rng element = {rng_below(values, 50)};
            text_add_string(out, i ? PICK(shape, ",", ", ", " ,") : "");
            if (!kind)
                text_format(out, "\"%s\"%s",
                            KEYS[(first + i) % COUNT_OF(KEYS)][!rng_below(shape, 5)],
                            PICK(shape, ":", " :"));
            write_value(kind ? &element : shape, values, depth + 1, out);
        }
        text_add_char(out, kind ? ']' : '}');
    } else if (kind == 2) {
        text_add_string(out, PICK(values, "0", "7", "-12", "11", "123456789012", "10.5", "1e3",
                                  "2E-2", "true", "false", "null"));
    } else {
        text_format(out, "\"%s\"",
                    PICK(values, "", "abc", "abc", "\\u0061bc", "abc\\/", "é",
                         "\\u00e9 \\ud83d\\ude00", "true", "11", "\\\"b\\\": \\\"abc\\\"", "\\\\",
                         "} and a tail that is longer than two vectors of thirty-two bytes each"));
    }
}

static void write_line(rng *random, uint64_t seed, text_buffer *out) {
    size_t begin = out->size;
    rng shape = {rng_below(random, 4) ? seed * SHAPES + rng_below(random, SHAPES)
                                      : rng_below(random, 1000)};
    write_value(&shape, random, 0, out);
    size_t at = begin + rng_below(random, out->size - begin);
    if (!rng_below(random, 6) && (uint8_t)out->bytes[at] < 0x80) {
        if (rng_below(random, 4))
            out->bytes[at] =
                *PICK(random, "\"", "\\", "{", "}", "[", "]", ",", ":", "0", " ", "\t", "-", "e");
        else
            out->size = at;
    }
    text_add_string(out, PICK(random, "\n", "\n", "\n", "\r\n", " \n"));
}

/* The values at a path, with arrays taken apart. `whole` is cleared if there was one. */
static void collect(json_t *value, const char *path, json_t *found, bool *whole) {
    if (json_is_array(value)) {
        *whole = false;
        for (size_t i = 0; i < json_array_size(value); i++)
            collect(json_array_get(value, i), path, found, whole);
    } else if (path && json_is_object(value)) {
        size_t size = strcspn(path, STEP);
        collect(json_object_getn(value, path, size), path[size] ? path + size + 1 : NULL, found,
                whole);
    } else if (!path && value && !json_is_null(value)) {
        json_array_append(found, value);
    }
}

typedef struct {
    educe_job *job;
    sequence_reader *reader;
    letter_test test;
    size_t column, compared;
    const char *path;
} trial;

static bool holds_for(const trial *t, const json_t *value) {
    if (json_is_number(value))
        return t->test.kind == LETTER_NUMBER && json_number_value(value) > t->test.number;
    const char *text = json_is_string(value) ? json_string_value(value)
                       : !value              ? ""
                       : json_is_true(value) ? "true"
                                             : "false";
    bool holds;
    assert_ok(t->job,
              letter_test_holds(t->job, &t->test, EDUCE_UNIT_LINE, text, strlen(text), &holds));
    return holds;
}

/* Jansson drops the earlier of two equal keys with all that is inside, and refuses huge numbers and
 * half a surrogate pair. */
static bool is_comparable(const json_error_t *error) {
    return json_error_code(error) != json_error_duplicate_key &&
           json_error_code(error) != json_error_numeric_overflow &&
           json_error_code(error) != json_error_null_character && !strstr(error->text, "Unicode");
}

static void compare_line(trial *t, uint64_t place) {
    sequence_span span;
    sequence_item item;
    sequence_text cell;
    assert_ok(t->job, sequence_read_planes(t->job, t->reader, place, 1, 0, 0, &span));
    bool held = span.planes[0] & 1, whole = true, expected = false, has_object = false;
    assert_ok(t->job, sequence_read(t->job, t->reader, place, &item));
    assert_ok(t->job, sequence_read_cell(t->job, t->reader, t->column, &cell));
    json_error_t error;
    json_t *line = json_loadb(item.text.bytes, item.text.size, JSON_REJECT_DUPLICATES, &error),
           *found = json_array();
    if (json_is_object(line))
        collect(line, t->path, found, &whole);
    for (size_t i = 0; i < MAX(json_array_size(found), 1); i++) {
        has_object |= json_is_object(json_array_get(found, i));
        expected |= holds_for(t, json_array_get(found, i));
    }
    json_t *value = json_array_get(found, 0),
           *reread = json_loadb(cell.bytes, cell.size, JSON_DECODE_ANY, NULL);
    bool agrees = !whole || (json_is_string(value)
                                 ? seq_text_equal(cell, seq_text_of(json_string_value(value)))
                             : value ? json_equal(value, reread)
                                     : !cell.size);
    if ((line || is_comparable(&error)) && (!agrees || (held != expected && !has_object)))
        fail_msg("%s is '%.*s' and test %d gives %d in %.*s", t->path, (int)cell.size, cell.bytes,
                 t->test.kind, held, (int)item.text.size, item.text.bytes);
    t->compared += value != NULL;
    json_decref(line);
    json_decref(found);
    json_decref(reread);
}

static void test_json_agrees_with_jansson(void **state) {
    educe_job *job = *state;
    size_t compared = 0;
    for (uint64_t seed = 0; seed < 168; seed++) {
        rng random = {seed};
        AUTO_FREE text_buffer text = {0};
        for (size_t i = 0; i < LINES; i++)
            write_line(&random, seed, &text);
        job->kernels = (cpu_kernels)rng_below(&random, cpu_best_kernels() + 1);
        educe_data *data;
        assert_ok(job,
                  educe_data_from_bytes(job, text.bytes, text.size - seed % 2,
                                        &(educe_data_options){.format = EDUCE_DATA_JSONL}, &data));
        data->chunk_bytes = (size_t)64 << rng_below(&random, 10);
        data->mark_bytes = data->chunk_bytes / 2;
        trial t = {job, .test = TESTS[seed % COUNT_OF(TESTS)],
                   .path = PATHS[seed % COUNT_OF(PATHS)]};
        t.test.column = t.path;
        if (sequence_find_column(job, data, t.path, &t.column) == EDUCE_OK) {
            AUTO(sequence_tests_release) sequence_tests *tests = NULL;
            t.path = sequence_column_path(data, t.column);
            assert_ok(job, sequence_tests_new(job, data, &t.test, 1, &tests));
            assert_ok(job, sequence_reader_new(job, data, tests, &t.reader));
            for (uint64_t place = 0; place < sequence_count(data); place++)
                compare_line(&t, place);
            sequence_reader_release(&t.reader);
        }
        compared += t.compared;
        educe_data_free(data);
    }
    job->kernels = cpu_best_kernels();
    assert_true(compared > 8000);
}

typedef struct {
    const char *text;
    educe_data_options options;
} sample;

static const sample *subject;

static educe_status read_block(educe_job *job, void *context, unsigned worker,
                               sequence_block *block) {
    (void)worker;
    const letter_number *numbers;
    TRY(sequence_block_numbers(job, block, *(const size_t *)context, NULL, &numbers));
    assert_true(numbers[block->count - 1].value == 1.25);
    return sequence_block_read_times(job, block, NULL);
}

static void release_data(educe_data **data) {
    educe_data_free(*data);
}

static educe_status read_fields(educe_job *job) {
    const letter_test given[] = {{LETTER_TEXT, "k", "abc", 3, .negated = false},
                                 {LETTER_NUMBER, "n", .comparison = LETTER_LESS}};
    AUTO(release_data) educe_data *data = NULL;
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    TRY(educe_data_from_bytes(job, subject->text, strlen(subject->text), &subject->options, &data));
    TRY(sequence_adopt(job, &data,
                       (sequence_setting[]){{"group-by", "k"}, {"group-by", "/(1)(.)/"}}, 2));
    TRY(educe_data_find_fields(job, data));
    TRY(sequence_check_test(job, data, &given[1]));
    TRY(sequence_tests_new(job, data, given, COUNT_OF(given), &tests));
    size_t column;
    TRY(sequence_tests_want_field(job, tests, "n", &column));
    TRY(sequence_tests_want_times(job, tests));
    TRY(sequence_scan(job, data,
                      &(sequence_scan_request){tests, .span_size = 64, .examine_block = read_block,
                                               .context = &column},
                      NULL));
    const int64_t *times;
    TRY(sequence_times(job, data, &times, &column));
    assert_int_equal(times[1] - times[0], 86400000000000);
    return EDUCE_OK;
}

static void test_failing_allocations(void **state) {
    const sample SAMPLES[] = {
        {"{\"t\":\"2024-01-30T00:00\",\"k\":[\"a\\u0062c\"]}\n{\"t\":\"2024-01-31T00:00\",\"n\":1."
         "25}",
         {0}},
        {"Jan 30 00:00:00 \033[1mk\033[0m=\"a\\\"\"\nJan 31 00:00:00 n=1.250",
         {.format = EDUCE_DATA_LOGFMT}},
        {"30/1/24 a 2,5\n31/1/24 \xe9 1,250",
         {.fields = (const char *[]){" (?<k>.) (?<n>.*)", NULL}, .time = "/^(\\S+)/"}},
        {"t\tk\tn\n1/30/2024\t\"a\n\"\t2,5\n1/31/2024\tb\t1,250\n",
         {.format = EDUCE_DATA_TSV, .sort_by = "t"}},
        {"<log><trace><event><date key='t' value='2024-01-30'/><id key='k' value='a'/></event>"
         "<event><date key='t' value='2024-01-31'/><float key='n' "
         "value='1.25'/></event></trace></log>",
         {.format = EDUCE_DATA_XES}}};
    for (subject = SAMPLES; subject < SAMPLES + COUNT_OF(SAMPLES); subject++)
        testing_fail_each_allocation(*state, read_fields);
}

/* The memory is changed behind the data's back, so any second look would find nothing. */
static void test_a_map_keeps_what_was_found(void **state) {
    educe_job *job = *state;
    AUTO_FREE text_buffer text = {0};
    for (int i = 0; i < 20000; i++)
        text_add_string(&text, "n=1.250\n");
    text_add_string(&text, "n=2,5 late=1\n");
    AUTO(spool_release) spool store = {0};
    for (int round = 0; round < 2; round++) {
        AUTO(release_data) educe_data *data = NULL;
        assert_ok(job,
                  educe_data_from_bytes(job, text.bytes, text.size,
                                        &(educe_data_options){.format = EDUCE_DATA_LOGFMT}, &data));
        if (round) {
            void *bytes;
            sequence_map_verdict verdict;
            assert_ok(job, spool_view(job, &store, &bytes));
            assert_ok(job, sequence_map_attach(job, data, 0, &(region){bytes, store.size, NULL},
                                               &verdict));
            memset(text.bytes, '\n', text.size);
        }
        bool decimal_comma;
        letter_number number;
        assert_ok(job, educe_data_find_fields(job, data));
        assert_ok(job, sequence_column_has_decimal_comma(job, data, 0, &decimal_comma));
        assert_ok(job, sequence_parse_number(job, data, 0, seq_text_of("1.250"), &number));
        assert_true(decimal_comma && number.value == 1250);
        assert_string_equal(educe_data_column_name(data, 1), "late");
        if (!round)
            assert_ok(job, sequence_map_write(job, data, 0, &store));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(test_json_agrees_with_jansson),
                                       JOB_TEST(test_a_map_keeps_what_was_found),
                                       JOB_TEST(test_failing_allocations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
