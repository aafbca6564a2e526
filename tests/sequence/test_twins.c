/* The table and sequence splitters against libcsv and htslib's kseq.h. */
#include "random_data.h"
#include "support/testing.h"

#include "rule/sequence/data/data.h"
#include "rule/sequence/reader.h"

#include <csv.h>
#include <htslib/kseq.h>

static educe_data *open_bytes(educe_job *job, rng *random, const text_buffer *file,
                              educe_data_options options) {
    educe_data *data;
    assert_ok(job, educe_data_from_bytes(job, file->bytes, file->size, &options, &data));
    data->chunk_bytes = (size_t)16 << rng_below(random, 8);
    data->mark_bytes = 64;
    assert_ok(job, sequence_prepare(job, data));
    return data;
}

static void add_cell(void *bytes, size_t size, void *cells) {
    text_add(cells, bytes ? bytes : "", size);
    text_add_char(cells, '|');
}

static void end_row(int terminator, void *cells) {
    (void)terminator;
    text_add_char(cells, '$');
}

static int never(unsigned char c) {
    (void)c;
    return 0;
}

/* Two cells a row, thick with quotes: doubled ones, and stray ones in unquoted cells. */
static void draw_table(rng *random, text_buffer *file) {
    static const char *const INSIDE[] = {"a", "\"\"", ",", "\n", "bbbbbbbbbbbbbbb"};
    for (uint64_t cell = 0, cells = 2 * rng_below(random, 60); cell < cells; cell++) {
        bool quoted = rng_below(random, 2);
        text_add_string(file, quoted ? "\"" : "x");
        for (uint64_t i = rng_below(random, 6); i > 0; i--)
            text_add_string(file, quoted ? INSIDE[rng_below(random, COUNT_OF(INSIDE))]
                                  : rng_below(random, 2) ? "\""
                                                         : "c");
        text_add_string(file, quoted ? (cell % 2 ? "y\"" : "\"") : "");
        text_add_string(file, cell % 2 ? "\n" : ",");
    }
}

static void test_tables_agree_with_libcsv(void **state) {
    educe_job *job = *state;
    for (uint64_t seed = 0; seed < 500; seed++) {
        rng random = {seed};
        AUTO_FREE text_buffer file = {0};
        AUTO_FREE text_buffer theirs = {0};
        AUTO_FREE text_buffer ours = {0};
        draw_table(&random, &file);
        struct csv_parser parser;
        assert_int_equal(csv_init(&parser, 0), 0);
        csv_set_space_func(&parser, never);
        assert_int_equal(csv_parse(&parser, file.bytes, file.size, add_cell, end_row, &theirs),
                         file.size);
        csv_free(&parser);

        educe_data *data = open_bytes(
            job, &random, &file, (educe_data_options){.format = EDUCE_DATA_CSV, .columns = "a,b"});
        AUTO(sequence_reader_release) sequence_reader *reader = NULL;
        assert_ok(job, sequence_reader_new(job, data, NULL, &reader));
        for (uint64_t place = 0; place < sequence_count(data); place++) {
            sequence_item item;
            assert_ok(job, sequence_read(job, reader, place, &item));
            for (size_t column = 0; column < 2; column++) {
                assert_ok(job, sequence_read_cell(job, reader, column, &item.text));
                add_cell((void *)item.text.bytes, item.text.size, &ours);
            }
            end_row(0, &ours);
        }
        assert_ok(job, text_finish(job, &ours));
        assert_ok(job, text_finish(job, &theirs));
        assert_string_equal(ours.bytes, theirs.bytes);
        educe_data_free(data);
    }
}

static int read_text(sequence_text *text, void *bytes, int size) {
    size_t taken = MIN(text->size, (size_t)size);
    memcpy(bytes, text->bytes, taken);
    *text = (sequence_text){text->bytes + taken, text->size - taken};
    return (int)taken;
}

KSEQ_INIT(sequence_text *, read_text) /* NOLINT */

static void check_record(educe_job *job, sequence_reader *reader, const kseq_t *record,
                         uint64_t *place) {
    AUTO_FREE text_buffer expected = {0};
    AUTO_FREE text_buffer bases = {0};
    for (size_t i = 0; i < record->seq.l; i++)
        if (record->seq.s[i] != '\r') /* kseq keeps the CR of a blank first line */
            text_add_char(&expected, (char)seq_upper((uint8_t)record->seq.s[i]));
    sequence_text name = seq_text_of(record->name.s);
    uint64_t begin, end;
    assert_fails(job, sequence_resolve(job, reader, name, expected.size + 1, &end), EDUCE_BAD_INPUT,
                 "out of range");
    if (!expected.size)
        return;
    assert_ok(job, sequence_resolve_range(job, reader, name, 1, expected.size, &begin, &end));
    assert_int_equal(begin, *place);
    assert_ok(job, sequence_read_letters(job, reader, begin, end - begin, &bases));
    assert_string_equal(bases.bytes, expected.bytes);
    *place = end;
}

static void test_sequences_agree_with_kseq(void **state) {
    educe_job *job = *state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        rng random = {seed};
        AUTO(drawn_data_release) drawn_data drawn = {0};
        draw_data(job, &random, seed % 2 ? DRAW_FASTA : DRAW_FASTQ, 1, 400, &drawn);
        educe_data *data = open_bytes(job, &random, drawn.files, drawn.options);
        AUTO(sequence_reader_release) sequence_reader *reader = NULL;
        assert_ok(job, sequence_reader_new(job, data, NULL, &reader));
        sequence_text text = {drawn.files->bytes, drawn.files->size};
        kseq_t *record = kseq_init(&text);
        uint64_t place = 0;
        while (kseq_read(record) >= 0)
            check_record(job, reader, record, &place);
        assert_int_equal(place, sequence_count(data));
        kseq_destroy(record);
        educe_data_free(data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {JOB_TEST(test_tables_agree_with_libcsv),
                                       JOB_TEST(test_sequences_agree_with_kseq)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
