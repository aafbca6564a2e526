/* Matches as JSON. A position is a number, or a string if it names a file or a record. */
#include "rule/match/printer.h"

#include <educe/samples.h>

static void add_string(match_printer *printer, educe_encoding encoding, sequence_text text) {
    educe_write_json_string(text_writer(&printer->out), encoding, text.bytes, text.size);
}

static void add_position(match_printer *printer, const educe_position *position) {
    if (position->record || educe_data_file_count(printer->data) > 1)
        add_string(printer, EDUCE_ENCODING_TEXT, printer_spell(printer, position));
    else
        printer_add_number(printer, position->number);
}

educe_status match_print_json(educe_job *job, match_printer *printer, const match_batch *batch) {
    educe_match_batch numbered;
    TRY(match_number(job, &printer->numbering, batch, &numbered));
    const educe_match_run *run = numbered.runs;
    bool tuples = batch->arity > 1;
    for (size_t i = 0; i < batch->count * batch->arity; i++) {
        run += i == run->end;
        text_add(&printer->out, ", ", i || printer->matches ? 2 : 0);
        text_add(&printer->out, "[", tuples && i % batch->arity == 0);
        add_position(printer, &(educe_position){run->file, run->record, numbered.numbers[i]});
        text_add(&printer->out, "]", tuples && (i + 1) % batch->arity == 0);
    }
    return EDUCE_OK;
}

static educe_status add_cells(educe_job *job, match_printer *printer, sequence_reader *reader) {
    bool chosen = printer->fields.count;
    size_t count = chosen ? printer->fields.count : educe_data_column_count(printer->data);
    for (size_t i = 0; i < count; i++) {
        printed_field field = chosen ? printer->fields.items[i]
                                     : (printed_field){educe_data_column_name(printer->data, i), i};
        sequence_text cell;
        TRY(sequence_read_cell(job, reader, field.column, &cell));
        text_add_string(&printer->out, i ? ", " : ", \"cells\": {");
        add_string(printer, EDUCE_ENCODING_TEXT, (sequence_text){field.name, strlen(field.name)});
        text_add_string(&printer->out, ": ");
        add_string(printer, EDUCE_ENCODING_TEXT, cell);
    }
    text_add(&printer->out, "}", count > 0);
    return EDUCE_OK;
}

/* An object without its closing brace, for so many letters or else for one line, row or word. */
static educe_status open_object(educe_job *job, match_printer *printer, sequence_reader *reader,
                                uint64_t place, uint32_t length) {
    sequence_item item;
    TRY(sequence_read(job, reader, place, &item));
    text_add_string(&printer->out, "{\"position\": ");
    add_position(printer, &item.position);
    if (printer->has_hits) {
        printer->letters.size = 0;
        TRY(sequence_read_letters(job, reader, place, length, &printer->letters));
        TRY(text_finish(job, &printer->letters));
        printer_orient(printer, printer->letters.bytes, printer->letters.size);
        item.text = (sequence_text){printer->letters.bytes, printer->letters.size};
    }
    text_add_string(&printer->out, ", \"text\": ");
    add_string(printer,
               printer->unit == EDUCE_UNIT_BYTE ? EDUCE_ENCODING_BYTES : EDUCE_ENCODING_TEXT,
               item.text);
    bool has_cells = printer->unit == EDUCE_UNIT_ROW || printer->fields.count;
    return has_cells ? add_cells(job, printer, reader) : EDUCE_OK;
}

static educe_status add_objects(educe_job *job, match_printer *printer, sequence_reader *reader,
                                const uint64_t *places, size_t count) {
    text_add_char(&printer->out, '[');
    for (size_t i = 0; i < count; i++) {
        TRY(open_object(job, printer, reader, places[i], 1));
        text_add_string(&printer->out, i + 1 < count ? "}, " : "}");
    }
    text_add_char(&printer->out, ']');
    return EDUCE_OK;
}

static void add_cases(match_printer *printer, const match_batch *batch, uint64_t place) {
    const case_list *cases = &batch->query->cases;
    size_t added = 0;
    for (const rule_case *each = cases->items; each < cases->items + cases->count; each++)
        if (explain_case_holds(batch->explainer, each, place)) {
            text_add_string(&printer->out, added++ ? ", " : ", \"cases\": [");
            add_string(printer, EDUCE_ENCODING_TEXT,
                       (sequence_text){each->name, strlen(each->name)});
        }
    text_add(&printer->out, "]", added > 0);
}

educe_status match_print_json_lines(educe_job *job, match_printer *printer,
                                    const match_batch *batch) {
    for (size_t i = 0; i < batch->count; i++) {
        const uint64_t *places = batch->places + i * batch->arity;
        printer->track = match_track_of(batch, i);
        if (batch->arity > 1) {
            text_add_string(&printer->out, "{\"tuple\": ");
            TRY(add_objects(job, printer, batch->reader, places, batch->arity));
        } else {
            TRY(open_object(job, printer, batch->reader, *places, printer->track->length));
        }
        if (printer->has_hits && printer->unit == EDUCE_UNIT_BASE)
            text_format(&printer->out, ", \"strand\": \"%c\"",
                        printer->track->reversed ? '-' : '+');
        if (batch->explainer) {
            add_cases(printer, batch, *places);
            TRY(explain_match(job, batch->explainer, printer->track, *places, &printer->witnesses));
            text_add_string(&printer->out, ", \"because\": ");
            TRY(add_objects(job, printer, batch->reader, printer->witnesses.items,
                            printer->witnesses.count));
        }
        text_add_char(&printer->out, '}');
        TRY(printer_end_line(job, printer));
    }
    return EDUCE_OK;
}
