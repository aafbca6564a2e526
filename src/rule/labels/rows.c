#include "rule/labels/rows.h"

#include <csv.h>

void label_row_release(label_row *row) {
    free(row->fields.items);
    free(row->unquoted.bytes);
}

/* A quote counts only at the start of a field. */
static bool separates(sequence_text line, char separator) {
    bool quoted = false, was_quoted = false;
    for (size_t i = 0; i < line.size; i++) {
        char c = line.bytes[i];
        if (c == '"' && (quoted || was_quoted || !i || strchr("\t;,| ", line.bytes[i - 1])))
            quoted = !quoted;
        was_quoted = c == '"' && !quoted;
        /* Bars are also common in the names of sequences, which a colon follows. */
        if (c == separator && !quoted && (c != '|' || !memchr(line.bytes + i, ':', line.size - i)))
            return true;
    }
    return false;
}

char label_separator_of(sequence_text line) {
    line = seq_trim(line);
    for (const char *separator = "\t;,|"; *separator; separator++)
        if (separates(line, *separator))
            return *separator;
    return ' ';
}

static void count_fields(label_row *row) {
    row->count = row->fields.count;
    while (row->count && !row->fields.items[row->count - 1].size)
        row->count--;
}

educe_status label_split_plain(educe_job *job, sequence_text line, char separator, label_row *row) {
    row->fields.count = 0;
    for (size_t start = 0, stop = 0; start <= line.size; start = ++stop) {
        while (stop < line.size && line.bytes[stop] != separator &&
               !(separator == ' ' && line.bytes[stop] == '\t'))
            stop++;
        sequence_text field = seq_trim((sequence_text){line.bytes + start, stop - start});
        if (field.size || separator != ' ')
            TRY(VEC_PUSH(job, row->fields, field));
    }
    count_fields(row);
    return EDUCE_OK;
}

typedef struct {
    educe_job *job;
    struct csv_parser parser;
    label_row *row;
    char separator;
    bool ended;
    educe_status status;
} row_parser;

static void row_parser_release(row_parser *reading) {
    csv_free(&reading->parser);
}

/* The fields get their addresses at the end, since the text may move. */
static void take_field(void *bytes, size_t size, void *context) {
    row_parser *reading = context;
    sequence_text field = seq_trim((sequence_text){bytes, size});
    if (reading->status != EDUCE_OK || (!field.size && reading->separator == ' '))
        return;
    text_add(&reading->row->unquoted, field.bytes, field.size);
    reading->status = VEC_PUSH(reading->job, reading->row->fields, (sequence_text){0, field.size});
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((row_parser *)context)->ended = true;
}

static int is_line_feed(unsigned char c) {
    return c == '\n';
}

static int is_padding(unsigned char c) {
    return seq_is_blank((char)c);
}

static bool feed_line(row_parser *reading, sequence_text line) {
    struct csv_parser *parser = &reading->parser;
    bool fed =
        csv_parse(parser, line.bytes, line.size, take_field, end_row, reading) == line.size &&
        csv_parse(parser, "\n", 1, take_field, end_row, reading) == 1;
    if (!fed && csv_error(parser) != CSV_EPARSE)
        reading->status = job_no_memory(reading->job);
    return fed;
}

/* Between tabs a quote is often just a character, so there a field does not go on over a line that
 * is a row itself. */
static void feed_row(row_parser *reading, label_lines *lines, sequence_text first) {
    static const sequence_text TAB = {"\t", 1};
    size_t tabs = reading->separator == '\t' ? seq_count_occurrences(first, TAB) : 0;
    bool fed = feed_line(reading, first);
    csv_set_opts(&reading->parser, CSV_STRICT);
    for (sequence_text line; fed && !reading->ended && label_next_raw_line(lines, &line);)
        fed = (!tabs || seq_count_occurrences(line, TAB) != tabs) && feed_line(reading, line);
}

educe_status label_split(educe_job *job, label_lines *lines, sequence_text line, char separator,
                         label_row *row) {
    if (!memchr(line.bytes, '"', line.size))
        return label_split_plain(job, line, separator, row);
    AUTO(row_parser_release) row_parser reading = {.job = job, .row = row, .separator = separator};
    csv_init(&reading.parser, 0);
    csv_set_delim(&reading.parser, (unsigned char)separator);
    csv_set_space_func(&reading.parser, is_padding);
    csv_set_term_func(&reading.parser, is_line_feed);
    /* The buffer grows by this much at a time. */
    csv_set_blk_size(&reading.parser, line.size + 4096);
    row->fields.count = row->unquoted.size = 0;
    label_lines ahead = *lines;
    feed_row(&reading, &ahead, line);
    TRY(reading.status);
    if (!reading.ended)
        return label_split_plain(job, line, separator, row);
    TRY(text_finish(job, &row->unquoted));
    *lines = ahead;
    const char *at = row->unquoted.bytes;
    for (size_t i = 0; i < row->fields.count; at += row->fields.items[i++].size)
        row->fields.items[i].bytes = at;
    count_fields(row);
    return EDUCE_OK;
}

void label_write_field(text_buffer *text, sequence_text field, char separator, bool always_quoted) {
    bool quoted = always_quoted || seq_text_starts(field, "#") || (!field.size && separator == ' ');
    for (size_t i = 0; i < field.size; i++)
        quoted |= field.bytes[i] == separator || strchr("\t;,|\"\r\n", field.bytes[i]);
    if (!quoted) {
        text_add(text, field.bytes, field.size);
        return;
    }
    size_t size = csv_write(NULL, 0, field.bytes, field.size);
    char *room = text_room(text, size);
    if (room)
        text_end_at(text, room + csv_write(room, size, field.bytes, field.size));
}
