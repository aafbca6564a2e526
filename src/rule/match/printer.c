#include "rule/match/printer.h"

enum {
    BLOCK_BYTES = 128 << 10
};

void printer_release(match_printer *printer) {
    free(printer->out.bytes);
    free(printer->spelling.record.bytes);
    free(printer->spelling.text.bytes);
    free(printer->tails);
    free(printer->letters.bytes);
    free(printer->ends.items);
    match_numbering_release(&printer->numbering);
    free(printer->witnesses.items);
    free(printer->intervals.items);
}

educe_status printer_flush(educe_job *job, match_printer *printer, bool everything) {
    text_buffer *out = &printer->out;
    if (out->failed)
        return job_no_memory(job);
    size_t kept = everything ? 0 : (printer->written + out->size) % BLOCK_BYTES;
    if (kept >= out->size)
        return EDUCE_OK;
    size_t size = out->size - kept;
    TRY(job_write(job, printer->writer, out->bytes, size));
    memmove(out->bytes, out->bytes + size, kept);
    printer->written += size;
    out->size = kept;
    return EDUCE_OK;
}

educe_status printer_end_line(educe_job *job, match_printer *printer) {
    text_add_char(&printer->out, '\n');
    return printer->out.size < BLOCK_BYTES ? EDUCE_OK : printer_flush(job, printer, false);
}

static void add_digits(text_buffer *text, uint64_t number) {
    char digits[20], *first = digits + sizeof digits;
    for (; number >= 10; number /= 100) {
        unsigned pair = (unsigned)(number % 100);
        *--first = (char)('0' + pair % 10);
        *--first = (char)('0' + pair / 10);
    }
    if (number || first == digits + sizeof digits)
        *--first = (char)('0' + number);
    text_add(text, first, (size_t)(digits + sizeof digits - first));
}

void printer_add_number(match_printer *printer, uint64_t number) {
    add_digits(&printer->out, number);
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

/* What precedes the number is written anew only when the file or the record changes. */
sequence_text printer_spell(match_printer *printer, const educe_position *position) {
    position_spelling *last = &printer->spelling;
    const char *record = position->record ? position->record : "";
    if (!last->record.bytes || last->file != position->file ||
        strcmp(last->record.bytes, record) != 0) {
        last->file = position->file;
        last->record.size = last->text.size = 0;
        text_add_string(&last->record, record);
        educe_position_write(printer->data, &(educe_position){position->file, position->record, 0},
                             text_writer(&last->text));
        last->prefix_size = last->text.size - 1;
    }
    printer->out.failed |= last->record.failed || last->text.failed;
    if (printer->out.failed)
        return (sequence_text){"", 0};
    last->text.size = last->prefix_size;
    add_digits(&last->text, position->number);
    printer->out.failed |= last->text.failed;
    return (sequence_text){last->text.bytes, last->text.size};
}

void printer_add_position(match_printer *printer, const educe_position *position) {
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
