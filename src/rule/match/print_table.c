/* Every position, with one more column. A table's rows stay exactly as they were written. Any other
 * data becomes CSV, in which its text can be taken neither for more cells nor for a formula. */
#include "rule/match/printer.h"

static bool keeps_rows(const match_printer *printer) {
    return printer->unit == EDUCE_UNIT_ROW &&
           educe_data_get_format(printer->data) != EDUCE_DATA_TRACE &&
           educe_data_get_format(printer->data) != EDUCE_DATA_XES;
}

static bool needs_quotes(sequence_text text, char separator) {
    const char special[] = {separator, '"', '\r', '\n', '\0'};
    for (size_t i = 0; i < sizeof special && text.size; i++)
        if (memchr(text.bytes, special[i], text.size))
            return true;
    return false;
}

static void add_csv_cell(match_printer *printer, sequence_text text, char separator) {
    bool is_formula = text.size && text.bytes[0] && strchr("=+-@\t\r", text.bytes[0]);
    bool quoted = is_formula || needs_quotes(text, separator);
    text_add(&printer->out, "\"'", quoted + is_formula);
    for (const char *quote; quoted && (quote = memchr(text.bytes, '"', text.size));) {
        size_t size = (size_t)(quote - text.bytes) + 1;
        printer_add_text(printer, text.bytes, size);
        text_add_char(&printer->out, '"');
        text = (sequence_text){quote + 1, text.size - size};
    }
    printer_add_text(printer, text.bytes, text.size);
    text_add(&printer->out, "\"", quoted);
}

static bool is_plain_and_whole(sequence_text row, char separator, size_t columns) {
    uint32_t cells = 1, quotes = 0;
    for (size_t i = 0; i < row.size; i++) {
        cells += row.bytes[i] == separator;
        quotes |= row.bytes[i] == '"';
    }
    return !quotes && cells == columns;
}

/* The offset of the separator that ends the cell at `start`, or the row's size. In TSV, quotes
 * count only if they enclose the whole cell. */
static size_t cell_end(sequence_text row, size_t start, char separator, educe_data_format format) {
    size_t at = start;
    while (at < row.size && row.bytes[at] == ' ' && separator != ' ')
        at++;
    for (const char *close; at < row.size && row.bytes[at] == '"';
         at = (size_t)(close - row.bytes) + 1)
        if (!(close = memchr(row.bytes + at + 1, '"', row.size - at - 1)))
            break;
    if (format != EDUCE_DATA_CSV && at < row.size && row.bytes[at] != separator)
        at = start;
    const char *end = memchr(row.bytes + at, separator, row.size - at);
    return end ? (size_t)(end - row.bytes) : row.size;
}

/* Adds a row up to the end of the header's columns, filling up one that is short, and then a
 * separator. Returns the rest of a row that is too long. */
static sequence_text add_cells(match_printer *printer, sequence_text row, char separator) {
    educe_data_format format = educe_data_get_format(printer->data);
    size_t missing = educe_data_column_count(printer->data), size = 0;
    if (format == EDUCE_DATA_CONLL || is_plain_and_whole(row, separator, missing)) {
        missing = 1;
        size = row.size;
    }
    while ((size = cell_end(row, size, separator, format)) < row.size && missing > 1) {
        missing--;
        size++;
    }
    printer_add_text(printer, row.bytes, size);
    for (; missing > 0; missing--)
        text_add_char(&printer->out, separator);
    return (sequence_text){row.bytes + size, row.size - size};
}

static bool same_layout(const educe_data *data, size_t file) {
    sequence_text first = sequence_header(data, 0), other = sequence_header(data, file);
    return sequence_separator(data, file) == sequence_separator(data, 0) &&
           first.size == other.size &&
           (!first.size || !memcmp(first.bytes, other.bytes, first.size));
}

static educe_status check_table(educe_job *job, const educe_data *data, const char *name) {
    for (size_t column = 0; column < educe_data_column_count(data); column++)
        if (strcmp(educe_data_column_name(data, column), name) == 0)
            return job_fail(job, EDUCE_BAD_INPUT,
                            "the table already has a column '%s'; name the new one with --column",
                            name);
    for (size_t file = 1; file < educe_data_file_count(data); file++)
        if (!same_layout(data, file))
            return job_fail_at(job, EDUCE_BAD_INPUT, educe_data_file_name(data, file), 0, 0,
                               "its header differs from that of %s, so they cannot be printed as "
                               "one table",
                               educe_data_file_name(data, 0));
    return EDUCE_OK;
}

educe_status match_print_table_header(educe_job *job, match_printer *printer) {
    const char *name = printer->style.column ? printer->style.column : "match";
    char separator = ',';
    if (keeps_rows(printer)) {
        TRY(check_table(job, printer->data, name));
        sequence_text header = sequence_header(printer->data, 0);
        if (!header.size)
            return EDUCE_OK;
        separator = sequence_separator(printer->data, 0);
        printer_add_text(printer, header.bytes, header.size);
    } else {
        text_add_string(&printer->out, "position,text");
    }
    text_add_char(&printer->out, separator);
    if (educe_data_get_format(printer->data) == EDUCE_DATA_TSV)
        printer_add_field(printer, name, strlen(name));
    else
        add_csv_cell(printer, (sequence_text){name, strlen(name)}, separator);
    return printer_end_line(job, printer);
}

static educe_status add_row(educe_job *job, match_printer *printer, const match_batch *batch,
                            bool matched) {
    sequence_item item;
    sequence_text rest = {"", 0};
    TRY(sequence_read(job, batch->reader, printer->shown, &item));
    if (keeps_rows(printer)) {
        if (educe_data_get_format(printer->data) == EDUCE_DATA_CONLL && item.starts_record &&
            printer->shown)
            text_add_char(&printer->out, '\n');
        rest = add_cells(printer, item.text, sequence_separator(printer->data, item.position.file));
    } else {
        add_csv_cell(printer, printer_spell(printer, &item.position), ',');
        text_add_char(&printer->out, ',');
        add_csv_cell(printer, item.text, ',');
        text_add_char(&printer->out, ',');
    }
    text_add_char(&printer->out, matched ? '1' : '0');
    printer_add_text(printer, rest.bytes, rest.size);
    printer->shown++;
    return printer_end_line(job, printer);
}

educe_status match_print_table(educe_job *job, match_printer *printer, const match_batch *batch) {
    for (size_t next = 0; printer->shown < batch->decided;) {
        bool matched = next < batch->count && batch->places[next] == printer->shown;
        next += matched;
        TRY(add_row(job, printer, batch, matched));
    }
    return EDUCE_OK;
}
