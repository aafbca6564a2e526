/* Reads the input as the kind of data that its first byte picks, once in one piece and once in tiny
 * chunks and blocks. Both must fail, or give the same positions, cells, planes and times. */
#include "rule/sequence/data/data.h"
#include "base/hash.h"
#include "rule/sequence/reader.h"
#include "rule/sequence/values.h"

static const char *const CAPTURES[] = {"(?<a>\\d\\S*) (?<b>\\w*)", "(?<a>é+)", NULL};

static const educe_data_options KINDS[] = {
    {.unit = EDUCE_UNIT_CHAR},     {.unit = EDUCE_UNIT_WORD},
    {.group_by = "/a(\\w*)/"},     {.continuation = "^\\s"},
    {.unit = EDUCE_UNIT_ROW},      {.format = EDUCE_DATA_CSV, .columns = "a,b", .sort_by = "b"},
    {.format = EDUCE_DATA_CONLL},  {.format = EDUCE_DATA_TRACE},
    {.unit = EDUCE_UNIT_BASE},     {.unit = EDUCE_UNIT_BASE, .reverse_strand = true},
    {.format = EDUCE_DATA_JSONL},  {.format = EDUCE_DATA_JSONL, .group_by = "a.b", .time = "t"},
    {.format = EDUCE_DATA_LOGFMT}, {.format = EDUCE_DATA_XES},
    {.format = EDUCE_DATA_TSV},    {.fields = CAPTURES, .group_by = "a,b"},
    {.sort_by = "/(.*)/"},         {0}};

static educe_status add_cells(educe_job *job, educe_data *data, sequence_reader *reader,
                              uint64_t *sum) {
    for (size_t column = 0; column < MIN(educe_data_column_count(data), 4); column++) {
        sequence_text cell;
        TRY(sequence_read_cell(job, reader, column, &cell));
        *sum = hash_u64(*sum) + hash_bytes(cell.bytes, cell.size);
    }
    return EDUCE_OK;
}

static educe_status add_times(educe_job *job, educe_data *data, uint64_t *sum) {
    const int64_t *times;
    size_t column;
    TRY(sequence_times(job, data, &times, &column));
    *sum += times ? hash_bytes(times, sequence_count(data) * sizeof *times) : 0;
    return EDUCE_OK;
}

static educe_status digest(educe_job *job, educe_data *data, uint64_t *sum) {
    const char *column = educe_data_column_count(data) ? sequence_column_path(data, 0) : NULL;
    const letter_test given[] = {{LETTER_REGEX, column, "a\"|é.", 6, .negated = false},
                                 {LETTER_TEXT, NULL, "a", 1, .negated = false},
                                 {LETTER_NUMBER, column, .comparison = LETTER_GREATER}};
    AUTO(sequence_tests_release) sequence_tests *tests = NULL;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    TRY(sequence_tests_new(job, data, given, COUNT_OF(given), &tests));
    TRY(sequence_reader_new(job, data, tests, &reader));
    for (uint64_t place = 0; place < sequence_count(data); place++) {
        sequence_item item;
        if (sequence_read(job, reader, place, &item) != EDUCE_OK)
            abort();
        *sum = hash_u64(*sum + item.position.number) + hash_bytes(item.text.bytes, item.text.size);
        TRY(add_cells(job, data, reader, sum));
    }
    for (uint64_t first = 0; first < sequence_count(data); first += 64) {
        sequence_span span;
        TRY(sequence_read_planes(job, reader, first, 64, 0, 0, &span));
        for (size_t t = 0; t < COUNT_OF(given); t++)
            *sum = hash_u64(*sum + *sequence_plane(&span, t)) + *span.starts;
    }
    return add_times(job, data, sum);
}

static uint64_t read_as(educe_job *job, const uint8_t *bytes, size_t size, bool tiny) {
    educe_data *data = NULL;
    uint64_t sum = 1;
    if (educe_data_from_bytes(job, bytes + 1, size - 1, &KINDS[bytes[0] % COUNT_OF(KINDS)], &data))
        return 0;
    job->kernels = tiny ? KERNELS_PORTABLE : cpu_best_kernels();
    if (tiny) {
        data->chunk_bytes = 16;
        data->mark_bytes = 4;
    }
    educe_status status = digest(job, data, &sum);
    educe_data_free(data);
    return status == EDUCE_OK ? sum : 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    educe_job *job = educe_job_new();
    educe_job_set_threads(job, 1);
    if (size && read_as(job, bytes, size, false) != read_as(job, bytes, size, true))
        abort();
    educe_job_free(job);
    return 0;
}
