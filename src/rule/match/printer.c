#include "rule/match/printer.h"

#include "rule/sequence/letters/characters.h"
#include "rule/sequence/values.h"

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
    free(printer->oriented.items);
    match_numbering_release(&printer->numbering);
    free(printer->witnesses.items);
    free(printer->intervals.items);
    free(printer->track_runs.items);
    free(printer->field_names);
    free(printer->fields.items);
}

educe_status printer_find_fields(educe_job *job, match_printer *printer) {
    const char *names = printer->style.fields;
    TRY(DUPLICATE(job, printer->field_names, names, strlen(names)));
    for (char *rest = printer->field_names, *name; (name = strsep(&rest, ","));) {
        sequence_text trimmed = seq_trim(seq_text_of(name));
        name[(size_t)(trimmed.bytes - name) + trimmed.size] = '\0';
        printed_field field = {.name = trimmed.bytes};
        TRY(sequence_find_option_column(job, printer->data, field.name, &field.column));
        TRY(VEC_PUSH(job, printer->fields, field));
    }
    return EDUCE_OK;
}

void printer_orient(const match_printer *printer, char *bases, size_t size) {
    if (printer->unit != EDUCE_UNIT_BASE)
        return;
    if (printer->track->reversed != sequence_is_rearranged(printer->data))
        seq_complement((uint8_t *)bases, size,
                       memchr(bases, 'U', size) ? SEQ_REVERSE_RNA : SEQ_REVERSE_DNA);
    for (size_t i = 0; i < size / 2 && printer->track->reversed; i++) {
        char first = bases[i];
        bases[i] = bases[size - 1 - i];
        bases[size - 1 - i] = first;
    }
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
    const case_list *cases = &batch->query->cases;
    for (const rule_case *each = cases->items; each < cases->items + cases->count; each++) {
        if (!explain_case_holds(batch->explainer, each, place))
            continue;
        printer_colour(printer, COLOUR_FAINT);
        text_add_string(&printer->out, "  because of ");
        printer_add_text(printer, each->name, strlen(each->name));
        printer_colour(printer, NULL);
        TRY(printer_end_line(job, printer));
    }
    TRY(explain_match(job, batch->explainer, printer->track, place, &printer->witnesses));
    for (size_t i = 0; i < printer->witnesses.count; i++) {
        sequence_item item;
        TRY(sequence_read(job, batch->reader, printer->witnesses.items[i], &item));
        printer_colour(printer, COLOUR_FAINT);
        text_add_string(&printer->out, lines ? "  because of line " : "  because of ");
        printer_add_position(printer, &item.position);
        text_add_string(&printer->out, ": ");
        printer_colour(printer, NULL);
        char base;
        if (printer->unit == EDUCE_UNIT_BASE) {
            base = *item.text.bytes;
            printer_orient(printer, &base, 1);
            item.text.bytes = &base;
        }
        (lines ? printer_add_text : printer_add_field)(printer, item.text.bytes, item.text.size);
        TRY(printer_end_line(job, printer));
    }
    return EDUCE_OK;
}
