#include "rule/match/printer.h"

enum {
    FLUSH_BYTES = 128 << 10
};

void printer_release(match_printer *printer) {
    free(printer->out.bytes);
    free(printer->scratch.bytes);
    match_numbering_release(&printer->numbering);
    free(printer->witnesses.items);
    free(printer->intervals.items);
}

educe_status printer_flush(educe_job *job, match_printer *printer) {
    if (printer->out.failed || printer->scratch.failed)
        return job_no_memory(job);
    size_t size = printer->out.size;
    printer->out.size = 0;
    return size ? job_write(job, printer->writer, printer->out.bytes, size) : EDUCE_OK;
}

educe_status printer_end_line(educe_job *job, match_printer *printer) {
    text_add_char(&printer->out, '\n');
    return printer->out.size < FLUSH_BYTES ? EDUCE_OK : printer_flush(job, printer);
}

void printer_add_number(match_printer *printer, uint64_t number) {
    char digits[20], *first = digits + sizeof digits;
    do {
        *--first = (char)('0' + number % 10);
    } while (number /= 10);
    text_add(&printer->out, first, (size_t)(digits + sizeof digits - first));
}

void printer_add_text(match_printer *printer, const char *bytes, size_t size) {
    if (!printer->style.printable) {
        text_add(&printer->out, bytes, size);
        return;
    }
    /* An event or a row may have several lines. */
    for (const char *line_end; size && (line_end = memchr(bytes, '\n', size));) {
        size_t length = (size_t)(line_end - bytes);
        educe_write_printable(text_writer(&printer->out), bytes,
                              length - (length && line_end[-1] == '\r'));
        text_add_char(&printer->out, '\n');
        bytes += length + 1;
        size -= length + 1;
    }
    educe_write_printable(text_writer(&printer->out), bytes, size);
}

void printer_add_field(match_printer *printer, const char *bytes, size_t size) {
    static const char ESCAPES[] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r', ['\\'] = '\\'};
    size_t added = 0;
    for (size_t at = 0; at < size; at++) {
        uint8_t byte = (uint8_t)bytes[at];
        if (byte >= sizeof ESCAPES || !ESCAPES[byte])
            continue;
        printer_add_text(printer, bytes + added, at - added);
        text_add(&printer->out, (char[]){'\\', ESCAPES[byte]}, 2);
        added = at + 1;
    }
    if (added < size)
        printer_add_text(printer, bytes + added, size - added);
}

void printer_colour(match_printer *printer, const char *colour) {
    if (printer->style.colour)
        text_add_string(&printer->out, colour ? colour : "\033[0m");
}

sequence_text printer_spell(match_printer *printer, const educe_position *position) {
    printer->scratch.size = 0;
    educe_position_write(printer->data, position, text_writer(&printer->scratch));
    return (sequence_text){printer->scratch.bytes ? printer->scratch.bytes : "",
                           printer->scratch.size};
}

void printer_add_position(match_printer *printer, const educe_position *position) {
    if (!position->record && educe_data_file_count(printer->data) <= 1) {
        printer_add_number(printer, position->number);
        return;
    }
    sequence_text spelled = printer_spell(printer, position);
    printer_add_text(printer, spelled.bytes, spelled.size);
}

educe_status printer_add_reasons(educe_job *job, match_printer *printer, const match_batch *batch,
                                 uint64_t place) {
    if (!batch->explainer)
        return EDUCE_OK;
    bool lines = printer_has_lines(printer);
    TRY(explain_match(job, batch->explainer, place, &printer->witnesses));
    for (size_t i = 0; i < printer->witnesses.count; i++) {
        sequence_item item;
        TRY(sequence_read(job, batch->reader, printer->witnesses.items[i], &item));
        printer_colour(printer, COLOUR_FAINT);
        text_add_string(&printer->out, lines ? "  because of line " : "  because of ");
        printer_add_position(printer, &item.position);
        text_add_string(&printer->out, ": ");
        printer_colour(printer, NULL);
        (lines ? printer_add_text : printer_add_field)(printer, item.text.bytes, item.text.size);
        TRY(printer_end_line(job, printer));
    }
    return EDUCE_OK;
}
