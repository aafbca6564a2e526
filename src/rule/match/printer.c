#include "rule/match/printer.h"

enum {
    BLOCK_BYTES = 128 << 10
};

void printer_release(match_printer *printer) {
    free(printer->out.bytes);
    free(printer->spelling.record.bytes);
    free(printer->spelling.text.bytes);
    free(printer->spelling.shown.bytes);
    free(printer->tails);
    free(printer->bed_name.bytes);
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

static void add_digits(match_printer *printer, text_buffer *text, uint64_t number) {
    char *to = text_room(text, SPELLER_ROOM);
    if (to)
        text_end_at(text, speller_write(&printer->numbers, to, number, '\0') - 1);
}

void printer_add_number(match_printer *printer, uint64_t number) {
    add_digits(printer, &printer->out, number);
}

static void add_shown(const match_printer *printer, text_buffer *text, const char *bytes,
                      size_t size) {
    if (!printer->style.printable) {
        text_add(text, bytes, size);
        return;
    }
    /* An event or a row may have several lines. */
    for (const char *line_end; size && (line_end = memchr(bytes, '\n', size));) {
        size_t length = (size_t)(line_end - bytes);
        educe_write_printable(text_writer(text), bytes, length - (length && line_end[-1] == '\r'));
        text_add_char(text, '\n');
        bytes += length + 1;
        size -= length + 1;
    }
    educe_write_printable(text_writer(text), bytes, size);
}

void printer_add_text(match_printer *printer, const char *bytes, size_t size) {
    add_shown(printer, &printer->out, bytes, size);
}

void printer_add_field(match_printer *printer, const char *bytes, size_t size) {
    size_t added = 0;
    for (size_t at = 0; at < size; at++) {
        if (!printer_escape(bytes[at]))
            continue;
        printer_add_text(printer, bytes + added, at - added);
        text_add(&printer->out, (char[]){'\\', printer_escape(bytes[at])}, 2);
        added = at + 1;
    }
    if (added < size)
        printer_add_text(printer, bytes + added, size - added);
}

static void spell_prefix(match_printer *printer, size_t file, const char *record) {
    position_spelling *last = &printer->spelling;
    last->file = file;
    last->record.size = last->text.size = last->shown.size = 0;
    text_add_string(&last->record, record ? record : "");
    educe_position_write(printer->data, &(educe_position){file, record, 0},
                         text_writer(&last->text));
    last->prefix_size = last->text.failed ? 0 : last->text.size - 1;
    add_shown(printer, &last->shown, last->text.bytes, last->prefix_size);
    text_room(&last->shown, PRINTER_PREFIX_STEP);
    printer->out.failed |= last->record.failed || last->text.failed || last->shown.failed;
}

sequence_text printer_prefix(match_printer *printer, size_t file, const char *record) {
    position_spelling *last = &printer->spelling;
    if (!last->record.bytes || last->file != file ||
        (record ? strcmp(last->record.bytes, record) != 0 : last->record.size > 0))
        spell_prefix(printer, file, record);
    return printer->out.failed ? (sequence_text){"", 0}
                               : (sequence_text){last->shown.bytes, last->shown.size};
}

sequence_text printer_spell(match_printer *printer, const educe_position *position) {
    position_spelling *last = &printer->spelling;
    printer_prefix(printer, position->file, position->record);
    if (printer->out.failed)
        return (sequence_text){"", 0};
    last->text.size = last->prefix_size;
    add_digits(printer, &last->text, position->number);
    printer->out.failed |= last->text.failed;
    return (sequence_text){last->text.bytes, last->text.size};
}

void printer_add_position(match_printer *printer, const educe_position *position) {
    sequence_text prefix = printer_prefix(printer, position->file, position->record);
    text_add(&printer->out, prefix.bytes, prefix.size);
    printer_add_number(printer, position->number);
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
