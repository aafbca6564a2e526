/* Labels from genome annotations: BED, and GFF or GTF. Data is one strand, so intervals on the
 * other are left out unless the user asks for them, and either way the user is told. Neither format
 * has quoting. */
#include "rule/labels/sources.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    BED_START = 1,
    BED_END = 2,
    BED_NAME = 3,
    BED_STRAND = 5,
    BED_THICK_START = 6,
    BED_BLOCK_COUNT = 9,
    BED_BLOCK_SIZES = 10,
    BED_BLOCK_STARTS = 11,
    GFF_TYPE = 2,
    GFF_START = 3,
    GFF_END = 4,
    GFF_STRAND = 6,
    GFF_ATTRIBUTES = 8 /* which may be empty */
};

typedef struct {
    label_collector *collector;
    const label_source *source;
    label_lines lines;
    label_row *row;
    bool tabbed;           /* the present line */
    bool started;          /* an interval was read */
    educe_status status;   /* of next_interval */
    uint64_t other_strand; /* intervals */
} interval_reader;

static interval_reader start_reading(label_collector *collector, const label_source *source) {
    return (interval_reader){collector, source, label_lines_of(&source->text),
                             .row = &collector->row};
}

static bool is_whole(const label_row *row, size_t column) {
    uint64_t number;
    return label_parse_whole(label_field(row, column), &number);
}

static bool has_bounds(const label_row *row, size_t start) {
    return is_whole(row, start) && is_whole(row, start + 1);
}

/* Fields may hold spaces only if tabs alone separate them. */
static educe_status split_interval(interval_reader *reader, sequence_text line) {
    educe_job *job = reader->collector->job;
    TRY(label_split_plain(job, line, '\t', reader->row));
    reader->tabbed = has_bounds(reader->row, BED_START) || has_bounds(reader->row, GFF_START);
    return reader->tabbed ? EDUCE_OK : label_split_plain(job, line, ' ', reader->row);
}

/* A line for a genome browser, or the names of the columns. */
static bool is_preamble(const interval_reader *reader) {
    const label_row *row = reader->row;
    if (has_bounds(row, BED_START) || has_bounds(row, GFF_START))
        return false;
    return label_is_among(label_field(row, 0), "track browser") ||
           (!reader->started && label_is_among(label_field(row, BED_START), "chromstart start"));
}

static bool next_interval(interval_reader *reader) {
    for (sequence_text line; label_next_raw_line(&reader->lines, &line);) {
        line = seq_trim(line);
        if (seq_text_starts(line, ">") || seq_text_starts(line, "##FASTA"))
            return false; /* the sequences that may end a GFF file */
        if (!line.size || *line.bytes == '#')
            continue;
        reader->status = split_interval(reader, line);
        if (reader->status == EDUCE_OK && reader->lines.number % 65536 == 0)
            reader->status = job_check(reader->collector->job);
        if (reader->status != EDUCE_OK)
            return false;
        if (!is_preamble(reader))
            return reader->started = true;
    }
    return false;
}

static sequence_text ending_of(const char *path) {
    sequence_text name = seq_text_of(path), ending = {"", 0};
    for (const char *dot; (dot = memrchr(name.bytes, '.', name.size));) {
        ending = (sequence_text){dot + 1, (size_t)(name.bytes + name.size - dot - 1)};
        name.size = (size_t)(dot - name.bytes);
        if (!label_is_among(ending, "gz bgz zst"))
            break;
    }
    return ending;
}

/* Sequences are often named 1, 2 and so on. */
static educe_status names_a_sequence(label_collector *collector, sequence_text name, bool *names) {
    label_span span;
    uint64_t ordinal;
    *names = !label_parse_span(name, &span);
    if (*names || educe_data_get_unit(collector->data) != EDUCE_UNIT_BASE)
        return EDUCE_OK;
    educe_status status = sequence_resolve(collector->job, collector->reader, name, 1, &ordinal);
    *names = status == EDUCE_OK;
    return status == EDUCE_BAD_INPUT ? EDUCE_OK : status;
}

educe_status labels_find_interval_format(label_collector *collector, const label_source *source,
                                         educe_label_format *format) {
    sequence_text ending = ending_of(source->name);
    if (label_is_among(ending, "bed bed3 bed4 bed6 bed12 narrowpeak broadpeak gappedpeak"))
        *format = EDUCE_LABELS_BED;
    if (label_is_among(ending, "gff gff2 gff3 gtf"))
        *format = EDUCE_LABELS_GFF;
    /* Lines of a log or a table may look like anything. */
    educe_unit unit = educe_data_get_unit(collector->data);
    if (*format != EDUCE_LABELS_AUTO || unit == EDUCE_UNIT_LINE || unit == EDUCE_UNIT_ROW ||
        collector->request.arity != 1)
        return EDUCE_OK;
    interval_reader reader = start_reading(collector, source);
    const label_row *row = reader.row;
    /* Under names such as `start` and `end`, a table counts from 1. */
    label_lines ahead = reader.lines;
    sequence_text first;
    if (!label_next_line(&ahead, &first))
        return EDUCE_OK;
    TRY(split_interval(&reader, first));
    if (label_is_among(label_field(row, BED_START), "start") || !next_interval(&reader))
        return reader.status;
    bool is_bed = false;
    if (has_bounds(row, BED_START) && !source->options.weighted)
        TRY(names_a_sequence(collector, label_field(row, 0), &is_bed));
    if (row->count >= GFF_ATTRIBUTES && !is_whole(row, GFF_TYPE) && has_bounds(row, GFF_START))
        *format = EDUCE_LABELS_GFF;
    else if (is_bed)
        *format = EDUCE_LABELS_BED;
    return EDUCE_OK;
}

static educe_status read_bounds(interval_reader *reader, size_t start, label_span *span) {
    const label_row *row = reader->row;
    reader->collector->mark.line = reader->lines.number;
    *span = (label_span){.prefix = label_field(row, 0), .is_range = true};
    if (!label_parse_whole(label_field(row, start), &span->low) ||
        !label_parse_whole(label_field(row, start + 1), &span->high))
        return labels_fail(reader->collector, "expected a start and an end in columns %zu and %zu",
                           start + 1, start + 2);
    if (span->high < span->low)
        return labels_fail(reader->collector, "the range ends before it starts");
    return EDUCE_OK;
}

static bool takes_strand(interval_reader *reader, size_t column) {
    const char *other = sequence_is_rearranged(reader->collector->data) ? "+" : "-";
    if (!label_is_among(label_field(reader->row, column), other))
        return true;
    reader->other_strand++;
    return reader->source->options.ignore_strand;
}

static educe_status finish_reading(const interval_reader *reader) {
    if (reader->other_strand)
        job_notice(reader->collector->job,
                   "%s: intervals on the strand that is not read: %" PRIu64 "; %s",
                   reader->source->name, reader->other_strand,
                   reader->source->options.ignore_strand
                       ? "their strand is ignored"
                       : "they are left out (--ignore-strand takes them)");
    return reader->status;
}

static sequence_text class_of(const label_source *source) {
    return seq_text_of(source->options.class_name ? source->options.class_name : "yes");
}

/* Takes an item off a list. */
static sequence_text next_item(sequence_text *list, char separator) {
    const char *stop = memchr(list->bytes, separator, list->size);
    size_t size = stop ? (size_t)(stop - list->bytes) : list->size, used = size + (stop != NULL);
    sequence_text item = {list->bytes, size};
    *list = (sequence_text){list->bytes + used, list->size - used};
    return seq_trim(item);
}

/* 0 unless it is a list of whole numbers. */
static uint64_t count_numbers(sequence_text list) {
    uint64_t count = 0;
    for (uint64_t number; list.size; count++)
        if (!label_parse_whole(next_item(&list, ','), &number))
            return 0;
    return count;
}

static educe_status add_half_open(label_collector *collector, label_span span) {
    if (span.low == span.high)
        return EDUCE_OK;
    span.low++;
    return labels_add_span(collector, &span);
}

/* A line of twelve columns covers only its blocks, such as a gene's exons. Any column after the
 * third may be the user's own, so there are blocks only where two lists stand in their place. A
 * single block is the whole interval. */
static educe_status add_bed_line(interval_reader *reader, label_span whole) {
    const label_row *row = reader->row;
    sequence_text sizes = label_field(row, BED_BLOCK_SIZES);
    sequence_text starts = label_field(row, BED_BLOCK_STARTS);
    uint64_t count, length = whole.high - whole.low;
    if (!has_bounds(row, BED_THICK_START) || count_numbers(sizes) < 2 ||
        count_numbers(starts) < 2 || !label_parse_whole(label_field(row, BED_BLOCK_COUNT), &count))
        return add_half_open(reader->collector, whole);
    if (count_numbers(sizes) != count || count_numbers(starts) != count)
        return labels_fail(reader->collector, "expected the sizes and starts of %" PRIu64 " blocks",
                           count);
    while (sizes.size) {
        uint64_t size, start;
        label_parse_whole(next_item(&sizes, ','), &size);
        label_parse_whole(next_item(&starts, ','), &start);
        if (start > length || size > length - start)
            return labels_fail(reader->collector, "the blocks do not lie within the interval");
        label_span block = whole;
        block.low = whole.low + start;
        block.high = block.low + size;
        TRY(add_half_open(reader->collector, block));
    }
    return EDUCE_OK;
}

/* What the fourth and the sixth column are is judged on the whole file. */
static educe_status survey_bed(interval_reader reader, label_layout *layout, bool *stranded) {
    bool answers = !reader.source->options.class_name;
    *stranded = true;
    *layout = (label_layout){.positions = {BED_START},
                             .position_count = 1,
                             .end = BED_END,
                             .weight = LABEL_ABSENT,
                             .width = BED_NAME + 1,
                             .separator = '\t',
                             .is_bed = true};
    while (next_interval(&reader)) {
        sequence_text strand = label_field(reader.row, BED_STRAND);
        answers &= label_answer_of(label_field(reader.row, BED_NAME)) != ANSWER_OTHER;
        *stranded &= !strand.size || label_is_among(strand, "+ - . ? *");
        layout->width = MAX(reader.row->count, BED_NAME + 1);
        layout->separator = reader.tabbed ? '\t' : ' ';
    }
    layout->class_name = answers ? BED_NAME : LABEL_ABSENT;
    return reader.status;
}

educe_status labels_read_bed(label_collector *collector, const label_source *source,
                             label_layout *layout) {
    interval_reader reader = start_reading(collector, source);
    bool stranded;
    TRY(survey_bed(reader, layout, &stranded));
    while (next_interval(&reader)) {
        label_span span;
        TRY(read_bounds(&reader, BED_START, &span));
        if (stranded && !takes_strand(&reader, BED_STRAND))
            continue;
        TRY(labels_set_class(collector, layout->class_name == BED_NAME
                                            ? label_field(reader.row, BED_NAME)
                                            : class_of(source)));
        TRY(add_bed_line(&reader, span));
    }
    return finish_reading(&reader);
}

/* Undoes GFF3's escapes, such as %2C, in `scratch` if there are any. */
static educe_status unescape(educe_job *job, sequence_text *text, text_buffer *scratch) {
    if (!memchr(text->bytes, '%', text->size))
        return EDUCE_OK;
    scratch->size = 0;
    for (size_t i = 0; i < text->size; i++) {
        const char *at = text->bytes + i;
        bool escaped = *at == '%' && i + 2 < text->size && isxdigit((unsigned char)at[1]) &&
                       isxdigit((unsigned char)at[2]);
        text_add_char(scratch, escaped ? (char)strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        i += escaped ? 2 : 0;
    }
    TRY(text_finish(job, scratch));
    *text = (sequence_text){scratch->bytes, scratch->size};
    return EDUCE_OK;
}

typedef struct {
    interner circles; /* the names of circular sequences, as they are written */
    vec_u64 lengths;
    text_buffer name, type, wanted;
} gff_state;

static void gff_release(gff_state *state) {
    interner_release(&state->circles);
    free(state->lengths.items);
    free(state->name.bytes);
    free(state->type.bytes);
    free(state->wanted.bytes);
}

static bool is_circular(sequence_text attributes) {
    while (attributes.size)
        if (label_is_among(next_item(&attributes, ';'), "is_circular=true"))
            return true;
    return false;
}

/* The feature that says so spans its sequence, and may stand anywhere in the file. */
static educe_status find_circles(interval_reader reader, gff_state *state) {
    educe_job *job = reader.collector->job;
    while (next_interval(&reader)) {
        label_span span;
        uint32_t number;
        if (!is_circular(label_field(reader.row, GFF_ATTRIBUTES)))
            continue;
        TRY(read_bounds(&reader, GFF_START, &span));
        if (span.low != 1)
            continue;
        TRY(intern(job, &state->circles, span.prefix.bytes, span.prefix.size, &number));
        if (number == state->lengths.count)
            TRY(VEC_PUSH(job, state->lengths, span.high));
    }
    return reader.status;
}

/* A feature that crosses the origin of a circle goes on counting past its length. */
static educe_status add_feature(label_collector *collector, gff_state *state, label_span span) {
    uint32_t circle = intern_find(&state->circles, span.prefix.bytes, span.prefix.size);
    uint64_t length = circle == INTERN_NONE ? UINT64_MAX : state->lengths.items[circle];
    TRY(unescape(collector->job, &span.prefix, &state->name));
    if (span.low <= length)
        TRY(labels_add_span(collector,
                            &(label_span){span.prefix, span.low, MIN(span.high, length), true}));
    if (span.high <= length)
        return EDUCE_OK;
    span.low = MAX(span.low, length + 1) - length;
    span.high -= length;
    return labels_add_span(collector, &span);
}

educe_status labels_read_gff(label_collector *collector, const label_source *source) {
    interval_reader reader = start_reading(collector, source);
    AUTO(gff_release) gff_state state = {0};
    const char *chosen = source->options.feature;
    bool found = false;
    TRY(find_circles(reader, &state));
    TRY(labels_set_class(collector, class_of(source)));
    text_add_string(&state.wanted, chosen ? chosen : "");
    while (next_interval(&reader)) {
        label_span span;
        TRY(read_bounds(&reader, GFF_START, &span));
        sequence_text type = label_field(reader.row, GFF_TYPE);
        TRY(unescape(collector->job, &type, &state.type));
        if (!chosen && !found)
            text_add(&state.wanted, type.bytes, type.size);
        TRY(text_finish(collector->job, &state.wanted));
        sequence_text wanted = {state.wanted.bytes, state.wanted.size};
        bool same = seq_text_equal(type, wanted);
        if (!same && !chosen)
            return labels_fail(collector,
                               "there are features of several types, such as '%.*s' and "
                               "'%.*s': choose one with --feature",
                               SEQ_EXCERPT(wanted), SEQ_EXCERPT(type));
        found |= same;
        if (same && takes_strand(&reader, GFF_STRAND))
            TRY(add_feature(collector, &state, span));
    }
    TRY(finish_reading(&reader));
    collector->mark.line = 0;
    if (chosen && !found)
        return labels_fail(collector, "no feature has the type '%s'", chosen);
    return EDUCE_OK;
}
