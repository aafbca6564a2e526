/* Scans, readers and maps against data whose positions are known, in tiny chunks and blocks, on
 * every kernel and with threads. */
#include "random_data.h"
#include "support/testing.h"

#include "base/bits.h"
#include "rule/sequence/data/data.h"
#include "rule/sequence/letters/characters.h"
#include "rule/sequence/letters/checker.h"
#include "rule/sequence/map.h"
#include "rule/sequence/reader.h"

#include <stdio.h>

enum {
    MAX_TESTS = 64,
    ROUNDS = 60
};

static const char *const PATHS[DRAWN_FILES] = {"one", "two", "three"};
static const char *const COLUMNS[DRAWN_COLUMNS] = {"c1", "c2", "c3"};

typedef struct {
    educe_job *job;
    rng random;
    uint64_t seed;
    drawn_data drawn;
    size_t count;
    size_t chunk_bytes, mark_bytes;
    letter_test tests[MAX_TESTS];
    size_t test_count;
    size_t *place_of, *rank_of; /* by ordinal */
    bool *starts;               /* by ordinal */
    bool *truth;                /* by ordinal and test */

    /* Of the scan in hand. */
    sequence_scan_request request;
    uint64_t next, read_up_to;
    bool saw_last;
    atomic_size_t wrong;
} trial;

static uint64_t below(trial *t, uint64_t bound) {
    return rng_below(&t->random, bound);
}

/* Enough literals to be searched for by hashing. */
static const char MANY_SHORT[] = "a|b|k|17|ab|or|ng|é|on|-3|4|5\"|ca|RO|wa|1e|R |n |g |r |ca|fé|a "
                                 "|b |k |ti|io|ec|ne|nn|co|in|ni|rn|ar|rr|er|ER|RR|OR| a| b";
static const char MANY_LONG[] =
    "warning error|error connection|connection a|connection b|warning 17|warning 4|ERROR "
    "error|error error|ab warning|k connection|17 connection|4 warning";

static letter_test draw_test(trial *t) {
    static const char *const TEXTS[] = {"a",         "b",        "A",  "T", "1",     "é",
                                        "\xe9",      "café",     "日", "",  "error", "connection",
                                        "say \"a\"", "error\nb", "\"", "\n"};
    static const char *const REGEXES[] = {
        "a",
        "^a",
        "b$",
        "error|warning",
        "(?i)error",
        "(?i)K",
        "^conn",
        "connection\\s+\\d",
        "caf.$",
        "é",
        "\\d\\.\\d",
        "^$",
        "a b",
        "(?:ab|17) (error|k)",
        "\"a\"",
        "r\\nb",
        "[CG]",
        "5\"",
        "(?i)^WARNING",
        "warning connection|connection error|error warning|ERROR warning",
        MANY_SHORT,
        MANY_LONG,
        "error|ERROR|warn|conn|tion|café|日本|ning|rror|nect|a b |b ab"};
    static const letter_range RANGES[] = {{'a', 'c'}, {'0', '5'}, {0xe0, 0x65e5}};
    letter_test test = {.kind = (letter_kind) "\0\0\0\1\2\2\2\2\3\5\6\7"[below(t, 12)]};
    if (test.kind == LETTER_TEXT || test.kind == LETTER_REGEX) {
        test.text = test.kind == LETTER_TEXT ? TEXTS[below(t, COUNT_OF(TEXTS))]
                                             : REGEXES[below(t, COUNT_OF(REGEXES))];
        test.size = strlen(test.text);
    }
    if (t->drawn.kind <= DRAW_CHARS && t->drawn.file_count == 1 && below(t, 3) == 0)
        return (letter_test){
            .kind = LETTER_STARTS, .text = &"abababkab"[below(t, 7)], .size = 1 + below(t, 3)};
    if (test.kind == LETTER_CLASS) {
        test.ranges = RANGES;
        test.range_count = 1 + below(t, COUNT_OF(RANGES));
        test.negated = below(t, 2);
    }
    test.comparison = (letter_comparison)(1 + below(t, 6));
    test.number = below(t, 2) ? 4.5 : 1;
    test.rank = below(t, t->count + 2);
    bool has_cells = t->drawn.kind >= DRAW_CSV && t->drawn.kind <= DRAW_TRACE;
    if (has_cells && seq_test_reads_text(&test) && below(t, 5))
        test.column = COLUMNS[below(t, DRAWN_COLUMNS)];
    return test;
}

static const drawn_position *at_place(const trial *t, size_t place) {
    return &t->drawn.positions.items[place];
}

/* For tables the key is the first cell; for lines, a first word in lower case. */
static sequence_text group_key(const trial *t, size_t place) {
    sequence_text key = at_place(t, place)->cells[0];
    if (t->drawn.kind >= DRAW_CSV)
        return strcmp(key.bytes, "caf\xe9") ? key : seq_text_of("café");
    key = at_place(t, place)->value;
    key.size = MIN(key.size, strspn(key.bytes, "abcdefghijklmnopqrstuvwxyz"));
    return key;
}

static double sort_key(const trial *t, size_t place) {
    return strtod(at_place(t, place)->cells[2].bytes, NULL);
}

static void arrange_slowly(trial *t) {
    const educe_data_options *options = &t->drawn.options;
    AUTO_FREE size_t *by_rank = calloc(t->count + 1, sizeof *by_rank);
    AUTO_FREE bool *taken = calloc(t->count + 1, 1);
    for (size_t place = 0, first = 0; place < t->count; place++) {
        first = at_place(t, place)->starts_record ? place : first;
        size_t rank = place;
        for (; options->reverse_strand ? rank > first
                                       : rank && options->sort_by &&
                                             sort_key(t, by_rank[rank - 1]) > sort_key(t, place);
             rank--)
            by_rank[rank] = by_rank[rank - 1];
        by_rank[rank] = place;
    }
    for (size_t first = 0, ordinal = 0; first < t->count; first++) {
        if (taken[first])
            continue;
        t->starts[ordinal] = options->group_by || at_place(t, first)->starts_record;
        for (size_t rank = first; rank < (options->group_by ? t->count : first + 1); rank++)
            if (rank == first ||
                seq_text_equal(group_key(t, by_rank[rank]), group_key(t, by_rank[first]))) {
                taken[rank] = true;
                t->rank_of[ordinal] = rank;
                t->place_of[ordinal++] = by_rank[rank];
            }
    }
}

static sequence_text on_strand(const trial *t, sequence_text text) {
    if (t->drawn.options.reverse_strand)
        text.bytes = &"TGCANY"[strchr("ACGTNR", text.bytes[0]) - "ACGTNR"];
    return text;
}

static bool spells(const trial *t, size_t place, const letter_test *test) {
    for (size_t i = 0; i < test->size; i++)
        if (place + i == t->count ||
            !seq_text_equal(at_place(t, place + i)->text, (sequence_text){test->text + i, 1}))
            return false;
    return true;
}

static void judge_slowly(trial *t, educe_unit unit, size_t index) {
    const letter_test *test = &t->tests[index];
    AUTO(arena_release) arena pool = {0};
    AUTO(seq_checker_release) seq_checker checker = {0};
    AUTO(seq_matcher_release) seq_matcher matcher = {0};
    assert_ok(t->job, seq_checker_init(t->job, &pool, test, unit, &checker));
    for (size_t ordinal = 0; ordinal < t->count; ordinal++) {
        const drawn_position *position = at_place(t, t->place_of[ordinal]);
        sequence_text text =
            test->column ? position->cells[test->column[1] - '1'] : position->value;
        bool *holds = &t->truth[ordinal * MAX_TESTS + index];
        text = on_strand(t, text);
        assert_ok(t->job, seq_normalise(t->job, unit, &text, &matcher.mended));
        assert_ok(t->job, seq_check(t->job, &checker, &matcher, text, false, holds));
        *holds |= (test->kind == LETTER_STARTS && spells(t, ordinal, test)) ||
                  (test->kind == LETTER_RECORD_START && t->starts[ordinal]) ||
                  (test->kind == LETTER_RANK_BELOW && t->rank_of[ordinal] < test->rank) ||
                  (test->kind == LETTER_RANK_EQUAL && t->rank_of[ordinal] == test->rank);
    }
}

static educe_data *open_data(trial *t) {
    educe_data *data;
    assert_ok(t->job,
              educe_data_open(t->job, PATHS, t->drawn.file_count, &t->drawn.options, &data));
    data->chunk_bytes = t->chunk_bytes;
    data->mark_bytes = t->mark_bytes;
    return data;
}

static void draw_arrangement(trial *t) {
    drawn_kind kind = t->drawn.kind;
    educe_data_options *options = &t->drawn.options;
    bool table = kind == DRAW_CSV || kind == DRAW_TSV;
    options->reverse_strand = kind >= DRAW_FASTA && below(t, 3) == 0;
    if (table && below(t, 3) == 0)
        options->sort_by = "c3";
    if ((table || (kind >= DRAW_WORDS && kind <= DRAW_EVENTS)) && below(t, 3) == 0)
        options->group_by = table ? "c1" : "/^([a-z]+)/";
}

/* A plain trial has one uncompressed file, in file order. */
static void trial_begin(trial *t, educe_job *job, uint64_t seed, bool plain) {
    *t = (trial){.job = job, .random = {seed}, .seed = seed};
    job->threads = 1 + (unsigned)below(t, 3);
    job->kernels = (cpu_kernels)below(t, cpu_best_kernels() + 1);
    bool large = seed < DRAW_KINDS; /* in chunks and blocks of the usual order */
    t->chunk_bytes = large ? 32 << 10 : (size_t)16 << below(t, 10);
    t->mark_bytes = large ? 8 << 10 : (size_t)4 << below(t, 8);
    draw_data(job, &t->random, (drawn_kind)(seed % DRAW_KINDS),
              plain ? 1 : 1 + below(t, DRAWN_FILES), large ? 40000 : (size_t)1 << below(t, 10),
              &t->drawn);
    if (!plain && !large)
        draw_arrangement(t);
    for (size_t i = 0; i < t->drawn.file_count; i++)
        save_as(PATHS[i], t->drawn.files[i].bytes, t->drawn.files[i].size,
                plain || below(t, 2) ? SAVE_PLAIN : (save_form)below(t, 3));
    t->count = t->drawn.positions.count;
    assert_ok(job, ALLOCATE(job, t->place_of, t->count));
    assert_ok(job, ALLOCATE(job, t->rank_of, t->count));
    assert_ok(job, ALLOCATE(job, t->starts, t->count));
    assert_ok(job, ALLOCATE(job, t->truth, t->count * MAX_TESTS));
    arrange_slowly(t);
    educe_data *data = open_data(t);
    t->test_count = below(t, large || below(t, 5) ? 8 : MAX_TESTS);
    for (size_t i = 0; i < t->test_count; i++) {
        t->tests[i] = draw_test(t);
        judge_slowly(t, educe_data_get_unit(data), i);
    }
    educe_data_free(data);
}

static void trial_end(trial *t) {
    if (t->wrong)
        fail_msg("seed %llu: %zu things are wrong", (unsigned long long)t->seed, (size_t)t->wrong);
    drawn_data_release(&t->drawn);
    free(t->place_of);
    free(t->rank_of);
    free(t->starts);
    free(t->truth);
}

/* Workers cannot fail a test themselves. */
#define EXPECT(t, condition)                                                                       \
    (void)((condition) || (t)->wrong++ || fprintf(stderr, "line %d: %s\n", __LINE__, #condition))

static bool bit_at(const uint64_t *plane, int64_t bit) {
    return plane[bit >> 6] >> (bit & 63) & 1;
}

static void check_span(trial *t, const sequence_span *span, size_t before, size_t after) {
    for (int64_t bit = -(int64_t)before; bit < (int64_t)(bits_words(span->count) * 64 + after);
         bit++) {
        uint64_t ordinal = span->first + (uint64_t)bit;
        bool exists = ordinal < t->count;
        EXPECT(t, bit_at(span->exists, bit) == exists);
        EXPECT(t, bit_at(span->starts, bit) == (exists && t->starts[ordinal]));
        for (size_t i = 0; i < t->test_count; i++)
            EXPECT(t, bit_at(sequence_plane(span, i), bit) ==
                          (exists && t->truth[ordinal * MAX_TESTS + i]));
    }
}

static educe_status check_item(educe_job *job, trial *t, sequence_reader *reader, size_t place) {
    const drawn_position *expected = at_place(t, place);
    sequence_item item;
    TRY(sequence_read(job, reader, place, &item));
    EXPECT(t, seq_text_equal(item.text, on_strand(t, expected->text)));
    EXPECT(t, item.position.file == expected->position.file);
    EXPECT(t, item.position.number == expected->position.number);
    EXPECT(t, item.starts_record == expected->starts_record);
    EXPECT(t, expected->position.record ? !strcmp(item.position.record, expected->position.record)
                                        : !item.position.record);
    for (size_t column = 0; column < DRAWN_COLUMNS && expected->cells[0].bytes; column++) {
        sequence_text cell;
        TRY(sequence_read_cell(job, reader, column, &cell));
        EXPECT(t, seq_text_equal(cell, expected->cells[column]));
    }
    return EDUCE_OK;
}

static educe_status work(educe_job *job, void *context, unsigned worker,
                         const sequence_span *span) {
    (void)job, (void)worker;
    trial *t = context;
    check_span(t, span, t->request.before, t->request.after);
    return EDUCE_OK;
}

/* Reads the text some way behind the scan, as a rule that looks ahead does. */
static educe_status commit(educe_job *job, void *context, unsigned worker,
                           const sequence_span *span) {
    (void)worker;
    trial *t = context;
    EXPECT(t, span->first == t->next && !t->saw_last && span->count);
    size_t step = t->request.span_step;
    EXPECT(t, span->count <= t->request.span_size);
    EXPECT(t, span->last || span->count % (step ? step : t->request.span_size) == 0);
    t->next += span->count;
    t->saw_last = span->last;
    if (!t->request.reader)
        return EDUCE_OK;
    for (uint64_t end = t->next - below(t, t->next + 1) / 2; t->read_up_to < end; t->read_up_to++)
        TRY(check_item(job, t, t->request.reader, t->read_up_to));
    return sequence_reader_forget(job, t->request.reader, t->read_up_to);
}

static void check_scan(trial *t, educe_data *data, sequence_scan_request request) {
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    assert_ok(t->job, sequence_tests_new(t->job, data, t->tests, t->test_count, &tests));
    request.tests = tests;
    request.before = below(t, 2) * below(t, 700);
    request.after = below(t, 2) * below(t, 700);
    request.span_size = (size_t)64 << below(t, 7);
    request.span_step = below(t, 2) * MAX(request.span_size >> 3, 64);
    request.work = work;
    request.commit = commit;
    request.context = t;
    t->request = request;
    t->next = request.start;
    t->read_up_to = t->saw_last = 0;
    uint64_t count;
    assert_ok(t->job, sequence_scan(t->job, data, &request, &count));
    EXPECT(t, count == t->count && t->next == count && t->saw_last == (count > request.start));
    for (; request.reader && t->read_up_to < t->count; t->read_up_to++)
        assert_ok(t->job, check_item(t->job, t, request.reader, t->read_up_to));
}

static void check_position(trial *t, educe_data *data, sequence_reader *reader, size_t ordinal) {
    educe_job *job = t->job;
    size_t place = t->place_of[ordinal];
    EXPECT(t, sequence_place_of(data, ordinal) == place &&
                  sequence_ordinal_at_place(data, place) == ordinal);
    EXPECT(t, sequence_rank_of(data, ordinal) == t->rank_of[ordinal]);
    EXPECT(t, sequence_ordinal_at_rank(data, t->rank_of[ordinal]) == ordinal);
    assert_ok(job, check_item(job, t, reader, place));
    AUTO_FREE text_buffer written = {0};
    AUTO_FREE text_buffer letters = {0};
    AUTO_FREE text_buffer expected = {0};
    uint64_t parsed;
    assert_ok(job, sequence_format_position(job, reader, ordinal, &written));
    assert_ok(job, sequence_parse_position(job, reader, seq_text_of(written.bytes), &parsed));
    EXPECT(t, parsed == ordinal);
    size_t count = below(t, MIN(t->count - place, 200) + 1);
    assert_ok(job, sequence_read_letters(job, reader, place, count, &letters));
    for (size_t i = place; i < place + count; i++)
        text_add(&expected, on_strand(t, at_place(t, i)->text).bytes, at_place(t, i)->text.size);
    EXPECT(t, seq_text_equal((sequence_text){letters.bytes, letters.size},
                             (sequence_text){expected.bytes, expected.size}));
}

static void check_random_access(trial *t, educe_data *data) {
    educe_job *job = t->job;
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    assert_ok(job, sequence_tests_new(job, data, t->tests, t->test_count, &tests));
    assert_ok(job, sequence_reader_new(job, data, tests, &reader));
    EXPECT(t, sequence_count(data) == t->count);
    for (size_t i = 0, first = 0; i < 12; i++) {
        first = below(t, 2) ? below(t, t->count + 70) : first + below(t, 30);
        size_t count = below(t, 200), before = below(t, 70), after = below(t, 70);
        sequence_span span;
        assert_ok(job, sequence_read_planes(job, reader, first, count, before, after, &span));
        check_span(t, &span, before, after);
        if (first < t->count)
            check_position(t, data, reader, first);
    }
}

static void test_scans_and_reads(void **state) {
    for (uint64_t seed = 0; seed < ROUNDS * DRAW_KINDS; seed++) {
        trial t;
        trial_begin(&t, *state, seed, false);
        educe_data *data = open_data(&t);
        sequence_scan_request request = {.map = below(&t, 3) == 0};
        if (!request.map && below(&t, 2))
            assert_ok(t.job, sequence_reader_new(t.job, data, NULL, &request.reader));
        check_scan(&t, data, request);
        sequence_reader_release(&request.reader);
        check_random_access(&t, data);
        check_scan(&t, data, (sequence_scan_request){0});
        educe_data_free(data);
        trial_end(&t);
    }
}

static region store_map(trial *t, educe_data *data, size_t part, spool *store) {
    void *bytes;
    assert_ok(t->job, sequence_map_write(t->job, data, part, store));
    assert_ok(t->job, spool_view(t->job, store, &bytes));
    return (region){bytes, store->size, NULL};
}

static sequence_map_verdict attach(trial *t, educe_data *data, size_t part, const region *map) {
    sequence_map_verdict verdict;
    assert_ok(t->job, sequence_map_attach(t->job, data, part, map, &verdict));
    return verdict;
}

static void test_maps_stand_in_for_a_pass(void **state) {
    for (uint64_t seed = 0; seed < ROUNDS / 3 * DRAW_KINDS; seed++) {
        trial t;
        trial_begin(&t, *state, seed, false);
        educe_data *mapped = open_data(&t), *data = open_data(&t);
        if (below(&t, 2))
            check_scan(&t, mapped, (sequence_scan_request){.stamp = true});
        spool stores[DRAWN_FILES] = {0};
        uint64_t stable = 0;
        for (size_t part = 0; part < sequence_part_count(data); part++) {
            region map = store_map(&t, mapped, part, &stores[part]);
            sequence_map_verdict verdict = attach(&t, data, part, &map);
            EXPECT(&t, verdict.state == SEQUENCE_MAP_SAME);
            stable += verdict.stable;
        }
        EXPECT(&t, stable == t.count);
        check_random_access(&t, data);
        check_scan(&t, data, (sequence_scan_request){0});
        educe_data_free(mapped);
        educe_data_free(data);
        for (size_t part = 0; part < DRAWN_FILES; part++)
            spool_release(&stores[part]);
        trial_end(&t);
    }
}

/* Maps the start of the file, cut anywhere, unless that is not valid data. */
static bool map_a_prefix(trial *t, spool *store, region *map) {
    const text_buffer *file = t->drawn.files;
    testing_write_file(PATHS[0], file->bytes, below(t, file->size));
    educe_data *data = NULL;
    bool valid = educe_data_open(t->job, PATHS, 1, &t->drawn.options, &data) == EDUCE_OK;
    if (valid) {
        data->chunk_bytes = t->chunk_bytes;
        data->mark_bytes = t->mark_bytes;
        valid = sequence_prepare(t->job, data) == EDUCE_OK;
    }
    if (valid)
        *map = store_map(t, data, 0, store);
    educe_data_free(data);
    testing_write_file(PATHS[0], file->bytes, file->size);
    return valid && file->size;
}

static void test_a_grown_file_is_scanned_from_its_old_end(void **state) {
    size_t resumed = 0;
    for (uint64_t seed = 0; seed < ROUNDS / 2 * DRAW_KINDS; seed++) {
        trial t;
        trial_begin(&t, *state, seed, true);
        AUTO(spool_release) spool old_store = {0};
        AUTO(spool_release) spool new_store = {0};
        region map;
        bool mapped = map_a_prefix(&t, &old_store, &map);
        educe_data *data = open_data(&t), *again = open_data(&t);
        sequence_map_verdict verdict = {.state = SEQUENCE_MAP_STALE};
        if (mapped)
            verdict = attach(&t, data, 0, &map);
        EXPECT(&t, verdict.state != SEQUENCE_MAP_SAME);
        if (verdict.state == SEQUENCE_MAP_GROWN) {
            resumed += verdict.stable >= 64;
            check_scan(&t, data,
                       (sequence_scan_request){
                           .stamp = true, .one_part = true, .start = verdict.stable / 64 * 64});
            map = store_map(&t, data, 0, &new_store);
            again->files->source.stamp.changed++; /* so that the hashes are checked too */
            verdict = attach(&t, again, 0, &map);
            EXPECT(&t, verdict.state == SEQUENCE_MAP_SAME && verdict.hashed);
            check_random_access(&t, again);
        }
        educe_data_free(data);
        educe_data_free(again);
        trial_end(&t);
    }
    assert_true(resumed > ROUNDS / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(test_scans_and_reads),
                                       JOB_TEST(test_maps_stand_in_for_a_pass),
                                       JOB_TEST(test_a_grown_file_is_scanned_from_its_old_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
