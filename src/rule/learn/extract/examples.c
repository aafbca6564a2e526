/* Reads the examples, and in one pass over the data their lines and a sample of the others. The
 * lines are cut from the data's characters, so they are just what the rule will see. */
#include "rule/learn/extract/extract.h"

#include "base/random.h"
#include "rule/sequence/letters/characters.h"

#include <inttypes.h>

enum {
    MOST_EXAMPLES = 100000,
    SAMPLED_LINES = 1000,
    CHUNK = 1 << 16 /* characters */
};

void extract_corpus_release(extract_corpus *corpus) {
    free(corpus->examples.items);
    free(corpus->others.items);
    arena_release(&corpus->pool);
}

void extract_add_codes(text_buffer *text, code_text codes) {
    for (int32_t i = 0; i < codes.length; i++) {
        utf8proc_uint8_t bytes[4];
        text_add(text, bytes,
                 (size_t)utf8proc_encode_char((utf8proc_int32_t)codes.codes[i], bytes));
    }
}

typedef struct {
    uint64_t number, row; /* of the line in the data, and in the examples */
    sequence_text wanted;
} written_example;

typedef struct {
    educe_job *job;
    const char *name;
    extract_corpus *corpus;
    VEC(written_example) written;
    size_t next; /* of those */
    uint64_t lines, others;
    text_buffer line;
    rng random;
} corpus_reader;

static void release_reader(corpus_reader *in) {
    free(in->written.items);
    free(in->line.bytes);
}

/* Of a longer line only the start is kept. */
static educe_status decode(corpus_reader *in, sequence_text text, code_text *decoded) {
    uint32_t *codes;
    int32_t length = 0;
    TRY(ARENA_ALLOCATE(in->job, &in->corpus->pool, codes,
                       MIN(text.size, EXTRACT_LONGEST_LINE) + 1));
    for (size_t at = 0; at < text.size && length < EXTRACT_LONGEST_LINE;)
        at += seq_decode(text.bytes + at, text.size - at, &codes[length++]);
    *decoded = (code_text){codes, length};
    return EDUCE_OK;
}

/* An editor may have turned the tab into spaces, or dropped it at the end of a line. */
static educe_status parse_row(corpus_reader *in, sequence_text row, uint64_t row_number) {
    written_example example = {.row = row_number};
    size_t digits = 0;
    row = seq_trim(row);
    if (!row.size || *row.bytes == '#')
        return EDUCE_OK;
    for (; digits < MIN(row.size, 18) && seq_is_digit(row.bytes[digits]); digits++)
        example.number = example.number * 10 + (uint64_t)(row.bytes[digits] - '0');
    if (!digits && row_number == 1 && memchr(row.bytes, '\t', row.size))
        return EDUCE_OK; /* a header */
    if (!example.number || (digits < row.size && !seq_is_blank(row.bytes[digits])))
        return job_fail_at(
            in->job, EDUCE_BAD_INPUT, in->name, row_number, 0,
            "an example is a line's number from 1, a tab, and the text that is wanted");
    if (in->written.count == MOST_EXAMPLES)
        return job_fail_at(in->job, EDUCE_LIMIT, in->name, row_number, 0,
                           "there are more than %d examples", MOST_EXAMPLES);
    example.wanted = seq_trim((sequence_text){row.bytes + digits, row.size - digits});
    return VEC_PUSH(in->job, in->written, example);
}

static int by_number(const void *a, const void *b) {
    const written_example *first = a, *second = b;
    return first->number != second->number ? COMPARE(first->number, second->number)
                                           : COMPARE(first->row, second->row);
}

static educe_status parse_examples(corpus_reader *in, sequence_text text) {
    size_t at = text.size >= 3 && memcmp(text.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    for (uint64_t row = 1; at < text.size; row++) {
        size_t end = at;
        while (end < text.size && text.bytes[end] != '\n' && text.bytes[end] != '\r')
            end++;
        TRY(parse_row(in, (sequence_text){text.bytes + at, end - at}, row));
        at = end + 1 +
             (end + 1 < text.size && text.bytes[end] == '\r' && text.bytes[end + 1] == '\n');
    }
    VEC_SORT(in->written, by_number);
    size_t kept = 0;
    bool wants_some = false;
    for (written_example *each = in->written.items; each < in->written.items + in->written.count;
         each++) {
        const written_example *last = kept ? &in->written.items[kept - 1] : NULL;
        wants_some |= each->wanted.size > 0;
        if (!last || last->number != each->number)
            in->written.items[kept++] = *each;
        else if (!seq_text_equal(last->wanted, each->wanted))
            return job_fail_at(in->job, EDUCE_BAD_INPUT, in->name, each->row, 0,
                               "line %" PRIu64
                               " has another example; a rule extracts one piece of a line",
                               each->number);
    }
    in->written.count = kept;
    return wants_some
               ? EDUCE_OK
               : job_fail_at(in->job, EDUCE_BAD_INPUT, in->name, 0, 0, "no example wants any text");
}

static bool contains(code_text line, code_text part) {
    for (int32_t at = 0; at <= line.length; at++)
        if (extract_spells(line, at, part))
            return true;
    return false;
}

static educe_status take_example(corpus_reader *in, sequence_text text) {
    written_example written = in->written.items[in->next++];
    extract_line line = {.number = written.number};
    TRY(decode(in, text, &line.text));
    TRY(decode(in, written.wanted, &line.wanted));
    if (!contains(line.text, line.wanted))
        return job_fail_at(
            in->job, EDUCE_BAD_INPUT, in->name, written.row, 0,
            "line %" PRIu64 " of the data does not hold '%.*s'%s", written.number,
            (int)MIN(written.wanted.size, 100), written.wanted.bytes,
            line.text.length == EXTRACT_LONGEST_LINE ? " in its first 16,383 characters" : "");
    return VEC_PUSH(in->job, in->corpus->examples, line);
}

/* The others go through a reservoir. */
static educe_status take_line(corpus_reader *in) {
    extract_lines *others = &in->corpus->others;
    TRY(text_finish(in->job, &in->line));
    sequence_text text = {in->line.bytes, in->line.size};
    text.size -= text.size && text.bytes[text.size - 1] == '\r';
    in->line.size = 0;
    extract_line line = {.number = ++in->lines};
    if (in->next < in->written.count && in->written.items[in->next].number == line.number)
        return take_example(in, text);
    uint64_t place =
        others->count < SAMPLED_LINES ? others->count : rng_below(&in->random, in->others + 1);
    in->others++;
    if (place >= SAMPLED_LINES)
        return EDUCE_OK;
    TRY(VEC_RESIZE(in->job, *others, MAX(others->count, place + 1)));
    TRY(decode(in, text, &line.text));
    others->items[place] = line;
    return EDUCE_OK;
}

static educe_status read_lines(corpus_reader *in, educe_data *data) {
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    AUTO_FREE text_buffer chunk = {0};
    TRY(sequence_prepare(in->job, data));
    TRY(sequence_reader_new(in->job, data, NULL, &reader));
    for (uint64_t place = 0, total = sequence_count(data); place < total; place += CHUNK) {
        chunk.size = 0;
        TRY(sequence_read_letters(in->job, reader, place, MIN(CHUNK, total - place), &chunk));
        TRY(text_finish(in->job, &chunk));
        for (const char *at = chunk.bytes, *end = at + chunk.size; at < end; at++) {
            const char *line_end = memchr(at, '\n', (size_t)(end - at)) ?: end;
            if (in->line.size < 4 * EXTRACT_LONGEST_LINE)
                text_add(&in->line, at, (size_t)(line_end - at));
            if (line_end < end)
                TRY(take_line(in));
            at = line_end;
        }
        TRY(job_progress(in->job, "reading", place, total));
    }
    return in->line.size || in->line.failed ? take_line(in) : EDUCE_OK;
}

static int in_file_order(const void *a, const void *b) {
    return COMPARE(((const extract_line *)a)->number, ((const extract_line *)b)->number);
}

educe_status extract_corpus_read(educe_job *job, educe_data *data, sequence_text examples,
                                 const char *name, extract_corpus *corpus) {
    AUTO(release_reader) corpus_reader in = {job, name ? name : "the examples", .corpus = corpus};
    if (educe_data_get_unit(data) != EDUCE_UNIT_CHAR || educe_data_file_count(data) > 1)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "extraction is learned from one file, in the unit char");
    TRY(parse_examples(&in, examples));
    TRY(read_lines(&in, data));
    if (in.next < in.written.count)
        return job_fail_at(job, EDUCE_BAD_INPUT, in.name, in.written.items[in.next].row, 0,
                           "there is no line %" PRIu64 ": the data has %" PRIu64,
                           in.written.items[in.next].number, in.lines);
    VEC_SORT(corpus->others, in_file_order);
    return EDUCE_OK;
}
