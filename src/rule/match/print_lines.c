/* Lines and rows as grep shows them, and tuples of any unit. */
#include "rule/match/printer.h"

static educe_status add_header(educe_job *job, match_printer *printer, size_t file) {
    bool has_own = printer->unit == EDUCE_UNIT_ROW && !printer->fields.count;
    sequence_text header = has_own ? sequence_header(printer->data, file) : (sequence_text){"", 0};
    if (!printer->style.header || !(header.size || printer->fields.count))
        return EDUCE_OK;
    printer_colour(printer, COLOUR_FAINT);
    printer_add_text(printer, header.bytes, header.size);
    for (size_t i = 0; i < printer->fields.count; i++) {
        const char *name = printer->fields.items[i].name;
        text_add(&printer->out, "\t", i > 0);
        printer_add_field(printer, name, strlen(name));
    }
    printer_colour(printer, NULL);
    return printer_end_line(job, printer);
}

static educe_status add_divider(educe_job *job, match_printer *printer) {
    printer_colour(printer, COLOUR_FAINT);
    text_add_string(&printer->out, "--");
    printer_colour(printer, NULL);
    return printer_end_line(job, printer);
}

static bool has_context(const match_printer *printer) {
    return printer->style.before || printer->style.after;
}

static educe_status add_fields(educe_job *job, match_printer *printer, sequence_reader *reader) {
    for (size_t i = 0; i < printer->fields.count; i++) {
        sequence_text cell;
        TRY(sequence_read_cell(job, reader, printer->fields.items[i].column, &cell));
        text_add(&printer->out, "\t", i > 0);
        printer_add_field(printer, cell.bytes, cell.size);
    }
    return EDUCE_OK;
}

/* `item` is what the reader gave last. */
static educe_status add_line(educe_job *job, match_printer *printer, sequence_reader *reader,
                             const sequence_item *item, bool matched) {
    bool named = educe_data_file_count(printer->data) > 1;
    char mark = matched ? ':' : '-';
    if (named) {
        const char *name = educe_data_file_name(printer->data, item->position.file);
        printer_colour(printer, COLOUR_PLACE);
        printer_add_text(printer, name, strlen(name));
        printer_colour(printer, NULL);
        text_add_char(&printer->out, mark);
    }
    if (printer->style.numbered) {
        printer_colour(printer, COLOUR_PLACE);
        printer_add_number(printer, educe_data_get_format(printer->data) == EDUCE_DATA_XES
                                        ? item->position.number
                                        : item->line);
        printer_colour(printer, NULL);
        text_add_char(&printer->out, mark);
    }
    bool stressed = matched && has_context(printer);
    if (stressed)
        printer_colour(printer, COLOUR_MATCH);
    if (printer->fields.count)
        TRY(add_fields(job, printer, reader));
    else
        printer_add_text(printer, item->text.bytes, item->text.size);
    if (stressed)
        printer_colour(printer, NULL);
    return printer_end_line(job, printer);
}

/* The context after the last match, as far as it lies before `end`. */
static educe_status add_following(educe_job *job, match_printer *printer, const match_batch *batch,
                                  uint64_t end) {
    for (; printer->shown < MIN(end, printer->context_end); printer->shown++) {
        sequence_item item;
        TRY(sequence_read(job, batch->reader, printer->shown, &item));
        if (item.position.file != printer->file) {
            printer->context_end = 0;
            break;
        }
        TRY(add_line(job, printer, batch->reader, &item, false));
    }
    return EDUCE_OK;
}

static educe_status add_match(educe_job *job, match_printer *printer, const match_batch *batch,
                              uint64_t place) {
    sequence_item item;
    TRY(add_following(job, printer, batch, place));
    TRY(sequence_read(job, batch->reader, place, &item));
    size_t file = item.position.file;
    uint64_t from = MAX(printer->shown, place - MIN(place, printer->style.before));
    if (!printer->shown)
        TRY(add_header(job, printer, file));
    else if (has_context(printer) && (from > printer->shown || file != printer->file))
        TRY(add_divider(job, printer));
    for (uint64_t at = from; at < place; at++) {
        TRY(sequence_read(job, batch->reader, at, &item));
        if (item.position.file == file)
            TRY(add_line(job, printer, batch->reader, &item, false));
    }
    if (from < place)
        TRY(sequence_read(job, batch->reader, place, &item));
    TRY(add_line(job, printer, batch->reader, &item, true));
    printer->file = file;
    printer->shown = place + 1;
    printer->context_end = printer->shown + printer->style.after;
    return printer_add_reasons(job, printer, batch, place);
}

static educe_status add_bare_matches(educe_job *job, match_printer *printer,
                                     const match_batch *batch) {
    for (size_t done = 0, added; done < batch->count; done += added) {
        TRY(sequence_read_lines(job, batch->reader, batch->places + done, batch->count - done,
                                &printer->out, &added));
        TRY(printer_flush(job, printer, false));
    }
    return EDUCE_OK;
}

educe_status match_print_lines(educe_job *job, match_printer *printer, const match_batch *batch) {
    const educe_match_style *style = &printer->style;
    if (!has_context(printer) && !style->numbered && !style->printable && !style->header &&
        !style->fields && educe_data_file_count(printer->data) <= 1)
        return add_bare_matches(job, printer, batch);
    for (size_t i = 0; i < batch->count; i++)
        TRY(add_match(job, printer, batch, batch->places[i]));
    printer->needed -= MIN(printer->needed, printer->style.before);
    return add_following(job, printer, batch, batch->decided);
}

/* Lines stand one under the other, and letters or words side by side. */
educe_status match_print_tuples(educe_job *job, match_printer *printer, const match_batch *batch) {
    bool lines = printer_has_lines(printer);
    for (size_t i = 0; i < batch->count * batch->arity; i++) {
        sequence_item item;
        TRY(sequence_read(job, batch->reader, batch->places[i], &item));
        if (lines && i % batch->arity == 0)
            TRY(i || printer->matches ? add_divider(job, printer)
                                      : add_header(job, printer, item.position.file));
        if (lines) {
            TRY(add_line(job, printer, batch->reader, &item, true));
            continue;
        }
        printer_colour(printer, COLOUR_PLACE);
        printer_add_position(printer, &item.position);
        printer_colour(printer, NULL);
        text_add_char(&printer->out, '\t');
        printer_add_field(printer, item.text.bytes, item.text.size);
        if ((i + 1) % batch->arity)
            text_add_char(&printer->out, '\t');
        else
            TRY(printer_end_line(job, printer));
    }
    return EDUCE_OK;
}
