/* Runs of neighbouring matches, as text or BED. An interval never crosses a file or a named record.
 */
#include "rule/match/printer.h"

enum {
    SHOWN_ON_TERMINAL = 200,
    READ_AHEAD = 512,
    PIECE = 1 << 16
};

static bool is_reversed(const match_printer *printer) {
    return printer->unit == EDUCE_UNIT_BASE && sequence_is_rearranged(printer->data);
}

/* Whether a position can follow another in one interval. Only numbers in records start again. */
static bool follows(const sequence_item *item, const educe_position *earlier, uint64_t distance) {
    return item->position.file == earlier->file &&
           (!item->position.record || item->position.number == earlier->number + distance);
}

/* Shortens the range, from its end or else its start, to what lies with the place at the other
 * side. */
static educe_status clip(educe_job *job, const match_batch *batch, place_range *range,
                         bool at_end) {
    uint64_t inside = 0, outside = range->end - range->begin;
    if (outside <= 1)
        return EDUCE_OK;
    sequence_item fixed, item;
    uint64_t origin = at_end ? range->begin : range->end - 1;
    TRY(sequence_read(job, batch->reader, origin, &fixed));
    for (uint64_t tried = outside - 1; inside + 1 < outside;
         tried = inside + (outside - inside) / 2) {
        uint64_t distance = at_end ? tried : -tried;
        TRY(sequence_read(job, batch->reader, origin + distance, &item));
        *(follows(&item, &fixed.position, distance) ? &inside : &outside) = tried;
    }
    *range = at_end ? (place_range){origin, origin + outside}
                    : (place_range){origin + 1 - outside, origin + 1};
    return EDUCE_OK;
}

static educe_status add_words(educe_job *job, match_printer *printer, const match_batch *batch,
                              place_range range) {
    for (uint64_t place = range.begin; place < range.end; place++) {
        sequence_item item;
        TRY(sequence_read(job, batch->reader, place, &item));
        if (place > range.begin)
            text_add_char(&printer->out, ' ');
        printer_add_field(printer, item.text.bytes, item.text.size);
    }
    return EDUCE_OK;
}

/* The letters of a short range. Bytes and bases are read well ahead, for the next intervals. */
static educe_status read_letters(educe_job *job, match_printer *printer, const match_batch *batch,
                                 place_range range, sequence_text *text) {
    place_range *held = &printer->held;
    bool one_byte_each = printer->unit != EDUCE_UNIT_CHAR;
    if (!one_byte_each || range.begin < held->begin || range.end > held->end) {
        *held = range;
        if (one_byte_each)
            held->end = MAX(range.end, MIN(range.begin + READ_AHEAD, batch->decided));
        printer->letters.size = 0;
        TRY(sequence_read_letters(job, batch->reader, held->begin, held->end - held->begin,
                                  &printer->letters));
        TRY(text_finish(job, &printer->letters));
    }
    *text = (sequence_text){printer->letters.bytes + (range.begin - held->begin),
                            one_byte_each ? range.end - range.begin : printer->letters.size};
    return EDUCE_OK;
}

static educe_status add_piece(educe_job *job, match_printer *printer, const match_batch *batch,
                              place_range range) {
    sequence_text text;
    TRY(read_letters(job, printer, batch, range, &text));
    if (!is_reversed(printer))
        printer_add_field(printer, text.bytes, text.size);
    else
        while (text.size > 0)
            printer_add_field(printer, &text.bytes[--text.size], 1);
    return EDUCE_OK;
}

/* In the order of reading, which on the reverse strand is from the range's end. */
static educe_status add_letters(educe_job *job, match_printer *printer, const match_batch *batch,
                                place_range range) {
    uint64_t size = range.end - range.begin;
    uint64_t shown = printer->style.printable ? MIN(size, (uint64_t)SHOWN_ON_TERMINAL) : size;
    bool words = printer->unit == EDUCE_UNIT_WORD;
    for (uint64_t done = 0, count; done < shown; done += count) {
        count = MIN(shown - done, (uint64_t)PIECE);
        uint64_t first = is_reversed(printer) ? range.end - done - count : range.begin + done;
        if (done) {
            text_add(&printer->out, " ", words);
            TRY(printer_flush(job, printer, false));
        }
        TRY((words ? add_words : add_piece)(job, printer, batch,
                                            (place_range){first, first + count}));
    }
    if (shown < size)
        text_add_string(&printer->out, "...");
    return EDUCE_OK;
}

/* The context on one side of an interval, as a field of its own. */
static educe_status add_context(educe_job *job, match_printer *printer, const match_batch *batch,
                                place_range interval, bool after) {
    uint64_t wanted = after ? printer->style.after : printer->style.before;
    bool later = after != is_reversed(printer);
    place_range range = {interval.begin - MIN(interval.begin, wanted), interval.begin + 1};
    if (later)
        range = (place_range){interval.end - 1, MIN(interval.end + wanted, batch->decided)};
    TRY(clip(job, batch, &range, later));
    range.begin += later;
    range.end -= !later;
    text_add_char(&printer->out, '\t');
    return add_letters(job, printer, batch, range);
}

static educe_status add_text_line(educe_job *job, match_printer *printer, const match_batch *batch,
                                  place_range interval, const educe_position *start) {
    printer_colour(printer, COLOUR_PLACE);
    printer_add_position(printer, start);
    if (interval.end - interval.begin > 1) {
        text_add_char(&printer->out, '-');
        printer_add_number(printer, start->number + (interval.end - interval.begin - 1));
    }
    printer_colour(printer, NULL);
    bool has_context = printer->style.before || printer->style.after;
    if (has_context)
        TRY(add_context(job, printer, batch, interval, false));
    text_add_char(&printer->out, '\t');
    printer_colour(printer, COLOUR_MATCH);
    TRY(add_letters(job, printer, batch, interval));
    printer_colour(printer, NULL);
    if (has_context)
        TRY(add_context(job, printer, batch, interval, true));
    TRY(printer_end_line(job, printer));
    return printer_add_reasons(job, printer, batch, interval.begin);
}

static educe_status add_bed_line(educe_job *job, match_printer *printer, const match_batch *batch,
                                 place_range interval, const educe_position *start) {
    const char *name =
        start->record ? start->record : educe_data_file_name(printer->data, start->file);
    printer_add_field(printer, name, strlen(name));
    text_add_char(&printer->out, '\t');
    printer_add_number(printer, start->number - 1);
    text_add_char(&printer->out, '\t');
    sequence_item last = {.position.number = start->number + (interval.end - interval.begin - 1)};
    if (printer_has_lines(printer))
        TRY(sequence_read(job, batch->reader, interval.end - 1, &last));
    printer_add_number(printer, last.position.number);
    if (is_reversed(printer))
        text_add_string(&printer->out, "\t.\t0\t-");
    return printer_end_line(job, printer);
}

static educe_status add_interval(educe_job *job, match_printer *printer, const match_batch *batch,
                                 place_range interval, const educe_position *start) {
    return (printer->style.form == EDUCE_MATCH_BED ? add_bed_line : add_text_line)(
        job, printer, batch, interval, start);
}

static educe_status add_in_parts(educe_job *job, match_printer *printer, const match_batch *batch,
                                 place_range run) {
    for (place_range part = run; part.begin < run.end; part = (place_range){part.end, run.end}) {
        sequence_item first;
        TRY(clip(job, batch, &part, true));
        TRY(sequence_read(job, batch->reader, part.begin, &first));
        TRY(add_interval(job, printer, batch, part, &first.position));
    }
    return EDUCE_OK;
}

/* The two ends of each run tell whether it is a single interval, as nearly all are. */
static educe_status add_runs(educe_job *job, match_printer *printer, const match_batch *batch,
                             const place_range *runs, size_t count) {
    TRY(VEC_RESERVE(job, printer->ends, 2 * count));
    for (size_t i = 0; i < count; i++) {
        printer->ends.items[2 * i] = runs[i].begin;
        printer->ends.items[2 * i + 1] = runs[i].end - 1;
    }
    match_batch ends = {printer->ends.items, 2 * count, 1, .reader = batch->reader};
    educe_match_batch numbered;
    TRY(match_number(job, &printer->numbering, &ends, &numbered));
    const educe_match_run *named = numbered.runs;
    for (size_t i = 0; i < count; i++) {
        while (named->end <= 2 * i)
            named++;
        const uint64_t *numbers = numbered.numbers + 2 * i;
        if (named->end > 2 * i + 1 && numbers[1] - numbers[0] == runs[i].end - 1 - runs[i].begin)
            TRY(add_interval(job, printer, batch, runs[i],
                             &(educe_position){named->file, named->record, numbers[0]}));
        else
            TRY(add_in_parts(job, printer, batch, runs[i]));
    }
    return EDUCE_OK;
}

educe_status match_print_intervals(educe_job *job, match_printer *printer,
                                   const match_batch *batch) {
    TRY(VEC_RESERVE(job, printer->intervals, printer->intervals.count + batch->count));
    place_range *runs = printer->intervals.items;
    size_t count = printer->intervals.count, done = 0;
    for (size_t i = 0; i < batch->count; i++) {
        /* Each explained match has reasons of its own. */
        if (count && runs[count - 1].end == batch->places[i] && !batch->explainer)
            runs[count - 1].end++;
        else
            runs[count++] = (place_range){batch->places[i], batch->places[i] + 1};
    }
    uint64_t context = MAX(printer->style.before, printer->style.after);
    while (done < count && (batch->last || runs[done].end + context < batch->decided))
        done++;
    TRY(add_runs(job, printer, batch, runs, done));
    if (done < count) {
        printer->needed = runs[done].begin;
        memmove(runs, runs + done, (count - done) * sizeof *runs);
    }
    printer->intervals.count = count - done;
    printer->needed -= MIN(printer->needed, context);
    return EDUCE_OK;
}
