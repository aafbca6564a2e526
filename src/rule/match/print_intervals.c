/* Runs of neighbouring matches, as text or BED. An interval never crosses a file or a named record.
 */
#include "rule/match/printer.h"

enum {
    SHOWN_ON_TERMINAL = 200,
    DENSE_GAP = 64, /* between matches, on average */
    DENSE_AHEAD = 4096,
    SPARSE_AHEAD = 32,
    RUNS_AT_ONCE = 512,
    SHORT_RUN = 64,
    FIELD_STEP = 16,
    PIECE = 1 << 16
};

static bool is_reversed(const match_printer *printer) {
    return printer->track->reversed;
}

static bool shows_strand(const match_printer *printer) {
    return is_reversed(printer) || (printer->has_hits && printer->unit == EDUCE_UNIT_BASE);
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

static educe_status fetch_letters(educe_job *job, match_printer *printer, const match_batch *batch,
                                  place_range range) {
    printer->letters.size = 0;
    printer->held = (place_range){0};
    TRY(sequence_read_letters(job, batch->reader, range.begin, range.end - range.begin,
                              &printer->letters));
    if (!text_room(&printer->letters, FIELD_STEP))
        return job_no_memory(job);
    if (printer->letters.size == range.end - range.begin)
        printer->held = range;
    else
        printer->wide_end = MAX(printer->wide_end, range.end);
    return EDUCE_OK;
}

static bool holds(place_range outer, place_range inner) {
    return inner.begin >= outer.begin && inner.end <= outer.end;
}

/* Reads well ahead, for the next intervals, unless the letters there cannot be found by counting.
 */
static educe_status hold_letters(educe_job *job, match_printer *printer, const match_batch *batch,
                                 place_range range) {
    if (holds(printer->held, range) || range.begin < printer->wide_end)
        return EDUCE_OK;
    bool dense = batch->count && (batch->decided - batch->places[0]) / batch->count < DENSE_GAP;
    range.end =
        MAX(range.end, MIN(range.begin + (dense ? DENSE_AHEAD : SPARSE_AHEAD), batch->decided));
    return fetch_letters(job, printer, batch, range);
}

static educe_status read_letters(educe_job *job, match_printer *printer, const match_batch *batch,
                                 place_range range, sequence_text *text) {
    TRY(hold_letters(job, printer, batch, range));
    if (holds(printer->held, range)) {
        *text = (sequence_text){printer->letters.bytes + (range.begin - printer->held.begin),
                                range.end - range.begin};
        return EDUCE_OK;
    }
    TRY(fetch_letters(job, printer, batch, range));
    *text = (sequence_text){printer->letters.bytes, printer->letters.size};
    return EDUCE_OK;
}

static educe_status add_piece(educe_job *job, match_printer *printer, const match_batch *batch,
                              place_range range) {
    sequence_text text;
    TRY(read_letters(job, printer, batch, range, &text));
    if (shows_strand(printer)) {
        printer->oriented.count = 0;
        TRY(VEC_APPEND(job, printer->oriented, text.bytes, text.size));
        printer_orient(printer, printer->oriented.items, text.size);
        text.bytes = printer->oriented.items;
    }
    printer_add_field(printer, text.bytes, text.size);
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
    if (printer->has_hits && printer->unit == EDUCE_UNIT_BASE)
        text_add_string(&printer->out, is_reversed(printer) ? "\t-" : "\t+");
    TRY(printer_end_line(job, printer));
    return printer_add_reasons(job, printer, batch, interval.begin);
}

static educe_status add_bed_line(educe_job *job, match_printer *printer, const match_batch *batch,
                                 place_range interval, const educe_position *start) {
    const char *name =
        start->record ? start->record : educe_data_file_name(printer->data, start->file);
    size_t line = printer->out.size;
    printer_add_field(printer, name, strlen(name));
    text_add_char(&printer->out, '\t');
    TRY(text_finish(job, &printer->out));
    printer->bed_name.size = 0;
    text_add(&printer->bed_name, printer->out.bytes + line, printer->out.size - line);
    if (!text_room(&printer->bed_name, PRINTER_PREFIX_STEP))
        return job_no_memory(job);
    printer_add_number(printer, start->number - 1);
    text_add_char(&printer->out, '\t');
    sequence_item last = {.position.number = start->number + (interval.end - interval.begin - 1)};
    if (printer_has_lines(printer))
        TRY(sequence_read(job, batch->reader, interval.end - 1, &last));
    printer_add_number(printer, last.position.number);
    if (shows_strand(printer))
        text_add_string(&printer->out, is_reversed(printer) ? "\t.\t0\t-" : "\t.\t0\t+");
    return printer_end_line(job, printer);
}

static educe_status add_interval(educe_job *job, match_printer *printer, const match_batch *batch,
                                 place_range interval, const educe_position *start) {
    if (printer->style.form == EDUCE_MATCH_EXTRACT)
        return match_print_pieces(job, printer, batch, interval);
    return (printer->style.form == EDUCE_MATCH_BED ? add_bed_line : add_text_line)(
        job, printer, batch, interval, start);
}

educe_status match_print_run(educe_job *job, match_printer *printer, const match_batch *batch,
                             place_range run) {
    for (place_range part = run; part.begin < run.end; part = (place_range){part.end, run.end}) {
        sequence_item first;
        TRY(clip(job, batch, &part, true));
        TRY(sequence_read(job, batch->reader, part.begin, &first));
        TRY(add_interval(job, printer, batch, part, &first.position));
    }
    return EDUCE_OK;
}

/* Runs of one file and record. `numbers` has the first and last of each. */
typedef struct {
    const place_range *runs;
    const uint64_t *numbers;
    size_t count;
    const educe_match_run *named;
} numbered_runs;

static bool is_one_interval(numbered_runs list, size_t i) {
    return list.numbers[2 * i + 1] - list.numbers[2 * i] ==
           list.runs[i].end - 1 - list.runs[i].begin;
}

static bool shows_only_letters(const match_printer *printer, const match_batch *batch) {
    const educe_match_style *style = &printer->style;
    return style->form == EDUCE_MATCH_TEXT && printer->unit != EDUCE_UNIT_WORD && !style->colour &&
           !style->printable && !style->before && !style->after && !batch->explainer &&
           !is_reversed(printer);
}

/* printer_add_field for letters after which FIELD_STEP more may be read and written. */
static inline char *write_field(char *to, const char *letters, size_t size) {
    typedef int8_t step __attribute__((vector_size(FIELD_STEP)));
    const step places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    step first;
    memcpy(&first, letters, sizeof first);
    step doubtful = ((first <= '\r') | (first == '\\')) & (places < (int8_t)size);
    uint64_t halves[2];
    memcpy(halves, &doubtful, sizeof halves);
    if (size <= FIELD_STEP && !(halves[0] | halves[1])) {
        memcpy(to, &first, sizeof first);
        return to + size;
    }
    for (size_t i = 0; i < size; i++) {
        char escape = printer_escape(letters[i]);
        if (escape)
            *to++ = '\\';
        *to++ = (char)(escape ? escape : letters[i]);
    }
    return to;
}

/* add_text_line for such a style, and the short intervals from `at` on whose letters are held.
 * Returns where it stopped. */
static size_t add_held_runs(match_printer *printer, numbered_runs list, size_t at) {
    sequence_text prefix = printer_prefix(printer, list.named->file, list.named->record);
    place_range held = printer->held;
    size_t end = MIN(list.count, at + RUNS_AT_ONCE);
    char *to =
        text_room(&printer->out, (end - at) * (prefix.size + 2 * SPELLER_ROOM + 2 * SHORT_RUN + 1));
    if (!to)
        return at;
    speller numbers = printer->numbers;
    const char *letters = printer->letters.bytes;
    for (; at < end; at++) {
        place_range run = list.runs[at];
        if (!holds(held, run) || run.end - run.begin > SHORT_RUN || !is_one_interval(list, at))
            break;
        /* The last number is written and perhaps dropped, since no branch on that is predictable.
         */
        size_t size = run.end - run.begin;
        to = speller_write(&numbers, printer_write_prefix(to, prefix), list.numbers[2 * at], '-');
        char *longer = speller_write(&numbers, to, list.numbers[2 * at + 1], '-');
        to += (size_t)(longer - to) & -(size_t)(size > 1);
        to[-1] = '\t';
        to = write_field(to, letters + (run.begin - held.begin), size);
        *to++ = '\n';
    }
    printer->numbers = numbers;
    text_end_at(&printer->out, to);
    return at;
}

/* The same for add_bed_line, after a line with the same name. */
static size_t add_bed_runs(match_printer *printer, numbered_runs list, size_t at) {
    const text_buffer *name = &printer->bed_name;
    size_t end = MIN(list.count, at + RUNS_AT_ONCE);
    char *to = text_room(&printer->out, (end - at) * (name->size + 2 * SPELLER_ROOM));
    if (!to)
        return at;
    speller numbers = printer->numbers;
    for (sequence_text prefix = {name->bytes, name->size}; at < end && is_one_interval(list, at);
         at++) {
        to = speller_write(&numbers, printer_write_prefix(to, prefix), list.numbers[2 * at] - 1,
                           '\t');
        to = speller_write(&numbers, to, list.numbers[2 * at + 1], '\n');
    }
    printer->numbers = numbers;
    text_end_at(&printer->out, to);
    return at;
}

static educe_status add_numbered_runs(educe_job *job, match_printer *printer,
                                      const match_batch *batch, numbered_runs list) {
    bool plain = shows_only_letters(printer, batch);
    bool bed = printer->style.form == EDUCE_MATCH_BED && !is_reversed(printer);
    for (size_t i = 0; i < list.count;) {
        educe_position start = {list.named->file, list.named->record, list.numbers[2 * i]};
        TRY(is_one_interval(list, i) ? add_interval(job, printer, batch, list.runs[i], &start)
                                     : match_print_run(job, printer, batch, list.runs[i]));
        bool same_name = is_one_interval(list, i++);
        i = plain              ? add_held_runs(printer, list, i)
            : bed && same_name ? add_bed_runs(printer, list, i)
                               : i;
    }
    return EDUCE_OK;
}

/* The two ends of each run tell whether it is a single interval, as nearly all are. */
static educe_status add_runs(educe_job *job, match_printer *printer, const match_batch *batch,
                             const place_range *runs, size_t count) {
    TRY(VEC_RESERVE(job, printer->ends, 2 * count));
    uint64_t *places = printer->ends.items;
    for (size_t i = 0; i < count; i++) {
        places[2 * i] = runs[i].begin;
        places[2 * i + 1] = runs[i].end - 1;
    }
    match_batch ends = {places, 2 * count, 1, .reader = batch->reader};
    educe_match_batch numbered;
    TRY(match_number(job, &printer->numbering, &ends, &numbered));
    for (size_t n = 0, at = 0; n < numbered.run_count; n++) {
        const educe_match_run *named = &numbered.runs[n];
        size_t inside = MAX(named->end / 2, at) - at;
        TRY(add_numbered_runs(
            job, printer, batch,
            (numbered_runs){runs + at, numbered.numbers + 2 * at, inside, named}));
        at += inside;
        if (2 * at < named->end)
            TRY(match_print_run(job, printer, batch, runs[at++]));
    }
    return EDUCE_OK;
}

/* Adds the batch's places to the runs, and returns how many there then are. No branch depends on
 * the places, since none could be predicted. */
static size_t extend_runs(place_range *runs, size_t count, const match_batch *batch) {
    uint64_t last_end = count ? runs[count - 1].end : UINT64_MAX;
    /* Each explained match has reasons of its own, and so joins no run. */
    uint64_t apart = batch->explainer ? UINT64_MAX : 0;
    const uint64_t *places = batch->places;
    for (size_t i = 0, end = batch->count; i < end; i++) {
        uint64_t place = places[i];
        runs[count].begin = place;
        count += place != (last_end | apart);
        runs[count - 1].end = last_end = place + 1;
    }
    return count;
}

educe_status match_print_intervals(educe_job *job, match_printer *printer,
                                   const match_batch *batch) {
    TRY(VEC_RESERVE(job, printer->intervals, printer->intervals.count + batch->count));
    place_range *runs = printer->intervals.items;
    size_t count = extend_runs(runs, printer->intervals.count, batch), done = count;
    uint64_t context = MAX(printer->style.before, printer->style.after);
    while (done && !batch->last && runs[done - 1].end + context >= batch->decided)
        done--;
    TRY(add_runs(job, printer, batch, runs, done));
    if (done < count) {
        printer->needed = runs[done].begin;
        memmove(runs, runs + done, (count - done) * sizeof *runs);
    }
    printer->intervals.count = count - done;
    printer->needed -= MIN(printer->needed, context);
    return EDUCE_OK;
}
