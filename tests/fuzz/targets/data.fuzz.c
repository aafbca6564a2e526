/* Reads the input as the kind of data that its first byte picks, once in one piece and once in tiny
 * chunks and blocks. Both must fail, or give the same positions and planes. */
#include "sequence/data.h"
#include "base/hash.h"
#include "sequence/reader.h"

static const educe_data_options KINDS[] = {
    {.unit = EDUCE_UNIT_CHAR},    {.unit = EDUCE_UNIT_WORD},
    {.group_by = "/a(\\w*)/"},    {.continuation = "^\\s"},
    {.unit = EDUCE_UNIT_ROW},     {.format = EDUCE_DATA_CSV, .columns = "a,b", .sort_by = "b"},
    {.format = EDUCE_DATA_CONLL}, {.format = EDUCE_DATA_TRACE},
    {.unit = EDUCE_UNIT_BASE},    {.unit = EDUCE_UNIT_BASE, .reverse_strand = true}};

static educe_status digest(educe_job *job, educe_data *data, uint64_t *sum) {
    const char *column = educe_data_column_name(data, 0);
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
    }
    for (uint64_t first = 0; first < sequence_count(data); first += 64) {
        sequence_span span;
        if (sequence_read_planes(job, reader, first, 64, 0, 0, &span) != EDUCE_OK)
            abort();
        for (size_t t = 0; t < COUNT_OF(given); t++)
            *sum = hash_u64(*sum + *sequence_plane(&span, t)) + *span.starts;
    }
    return EDUCE_OK;
}

static uint64_t read_as(educe_job *job, const uint8_t *bytes, size_t size, bool tiny) {
    educe_data *data = NULL;
    uint64_t sum = 1;
    if (educe_data_from_bytes(job, bytes + 1, size - 1, &KINDS[bytes[0] % COUNT_OF(KINDS)], &data))
        return 0;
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
