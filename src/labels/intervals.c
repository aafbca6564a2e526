/* Labels from genome annotations: BED, and GFF or GTF. Data is one strand, so intervals on the
 * other are left out unless the user asks for them, and either way the user is told. */
#include "labels/sources.h"

#include <inttypes.h>

enum {
    BED_START = 1,
    BED_END = 2,
    BED_NAME = 3,
    BED_STRAND = 5,
    BED_BLOCK_SIZES = 10,
    BED_BLOCK_STARTS = 11,
    GFF_TYPE = 2,
    GFF_START = 3,
    GFF_END = 4,
    GFF_STRAND = 6,
    GFF_FIELDS = 8 /* the ninth may be empty */
};

typedef struct {
    label_collector *collector;
    const label_source *source;
    label_lines lines;
    label_fields fields;
    uint64_t other_strand; /* intervals */
} interval_reader;

static bool is_whole(const label_fields *fields, size_t column) {
    uint64_t number;
    return column < fields->count && label_parse_whole(fields->items[column], &number);
}

/* Moves to the next interval, past the lines that speak to a genome browser. */
static bool next_interval(interval_reader *reader) {
    for (sequence_text line; label_next_line(&reader->lines, &line);) {
        if (*line.bytes == '>')
            return false; /* the sequences that may end a GFF file */
        label_split(line, ' ', &reader->fields);
        if (!reader->fields.count || label_is_among(reader->fields.items[0], "track browser") ||
            (reader->fields.count > 1 && label_is_among(reader->fields.items[1], "chromstart")))
            continue;
        if (memchr(line.bytes, '\t', line.size))
            label_split(line, '\t', &reader->fields);
        return true;
    }
    return false;
}

educe_label_format labels_interval_format(const label_source *source) {
    const char *dot = strrchr(source->name, '.');
    sequence_text ending = seq_text_of(dot ? dot + 1 : "");
    if (label_is_among(ending, "bed"))
        return EDUCE_LABELS_BED;
    if (label_is_among(ending, "gff gff2 gff3 gtf"))
        return EDUCE_LABELS_GFF;
    interval_reader reader = {.lines = label_lines_of(&source->text)};
    const label_fields *fields = &reader.fields;
    if (!next_interval(&reader) || !fields->count)
        return EDUCE_LABELS_AUTO;
    sequence_text name = fields->items[0];
    if (memchr(name.bytes, ':', name.size))
        return EDUCE_LABELS_AUTO;
    if (fields->count >= GFF_FIELDS && !is_whole(fields, GFF_TYPE) && is_whole(fields, GFF_START) &&
        is_whole(fields, GFF_END))
        return EDUCE_LABELS_GFF;
    label_span span;
    if (!label_parse_span(name, &span) && is_whole(fields, BED_START) && is_whole(fields, BED_END))
        return EDUCE_LABELS_BED;
    return EDUCE_LABELS_AUTO;
}

static educe_status read_bounds(interval_reader *reader, size_t start, label_span *span) {
    const label_fields *fields = &reader->fields;
    reader->collector->mark.line = reader->lines.number;
    *span = (label_span){.prefix = fields->items[0], .is_range = true};
    if (fields->count < start + 2 || !label_parse_whole(fields->items[start], &span->low) ||
        !label_parse_whole(fields->items[start + 1], &span->high))
        return labels_fail(reader->collector, "expected a start and an end in columns %zu and %zu",
                           start + 1, start + 2);
    return EDUCE_OK;
}

static bool takes_strand(interval_reader *reader, size_t column) {
    const char *other = sequence_is_rearranged(reader->collector->data) ? "+" : "-";
    if (column >= reader->fields.count || !label_is_among(reader->fields.items[column], other))
        return true;
    reader->other_strand++;
    return reader->source->options.ignore_strand;
}

static void report_strands(const interval_reader *reader) {
    if (reader->other_strand)
        job_notice(reader->collector->job,
                   "%s: intervals on the strand that is not read: %" PRIu64 "; %s",
                   reader->source->name, reader->other_strand,
                   reader->source->options.ignore_strand
                       ? "their strand is ignored"
                       : "they are left out (--ignore-strand takes them)");
}

/* Takes a number off a list with commas. */
static bool next_number(sequence_text *list, uint64_t *number) {
    const char *comma = memchr(list->bytes, ',', list->size);
    size_t size = comma ? (size_t)(comma - list->bytes) : list->size, used = size + (comma != NULL);
    sequence_text item = {list->bytes, size};
    *list = (sequence_text){list->bytes + used, list->size - used};
    return label_parse_whole(item, number);
}

static educe_status add_half_open(label_collector *collector, label_span span) {
    if (span.low == span.high)
        return EDUCE_OK;
    span.low++;
    return labels_add_span(collector, &span);
}

/* A line of twelve columns covers only its blocks, such as a gene's exons. */
static educe_status add_bed_line(interval_reader *reader, label_span whole) {
    const label_fields *fields = &reader->fields;
    if (fields->count <= BED_BLOCK_STARTS || !is_whole(fields, BED_BLOCK_SIZES - 1))
        return add_half_open(reader->collector, whole);
    sequence_text sizes = fields->items[BED_BLOCK_SIZES], starts = fields->items[BED_BLOCK_STARTS];
    uint64_t length = whole.high - whole.low;
    while (sizes.size || starts.size) {
        uint64_t size, start;
        if (!next_number(&sizes, &size) || !next_number(&starts, &start) ||
            whole.high < whole.low || start > length || size > length - start)
            return labels_fail(reader->collector, "the blocks do not lie within the interval");
        label_span block = whole;
        block.low = whole.low + start;
        block.high = block.low + size;
        TRY(add_half_open(reader->collector, block));
    }
    return EDUCE_OK;
}

static bool names_are_answers(interval_reader reader) {
    while (next_interval(&reader))
        if (reader.fields.count <= BED_NAME ||
            label_answer_of(reader.fields.items[BED_NAME]) == ANSWER_OTHER)
            return false;
    return true;
}

static interval_reader start_reading(label_collector *collector, const label_source *source) {
    return (interval_reader){collector, source, .lines = label_lines_of(&source->text)};
}

static sequence_text class_of(const label_source *source) {
    return seq_text_of(source->options.class_name ? source->options.class_name : "yes");
}

educe_status labels_read_bed(label_collector *collector, const label_source *source) {
    interval_reader reader = start_reading(collector, source);
    bool answers = !source->options.class_name && names_are_answers(reader);
    while (next_interval(&reader)) {
        label_span span;
        TRY(read_bounds(&reader, BED_START, &span));
        if (!takes_strand(&reader, BED_STRAND))
            continue;
        TRY(labels_set_class(collector,
                             answers ? reader.fields.items[BED_NAME] : class_of(source)));
        TRY(add_bed_line(&reader, span));
    }
    report_strands(&reader);
    return EDUCE_OK;
}

educe_status labels_read_gff(label_collector *collector, const label_source *source) {
    interval_reader reader = start_reading(collector, source);
    const char *chosen = source->options.feature;
    sequence_text wanted = seq_text_of(chosen ? chosen : "");
    bool found = false;
    TRY(labels_set_class(collector, class_of(source)));
    while (next_interval(&reader)) {
        label_span span;
        TRY(read_bounds(&reader, GFF_START, &span));
        sequence_text type = reader.fields.items[GFF_TYPE];
        if (!chosen && !found)
            wanted = type;
        bool same = seq_text_equal(type, wanted);
        if (!same && !chosen)
            return labels_fail(collector,
                               "there are features of several types, such as '%.*s' and "
                               "'%.*s': choose one with --feature",
                               SEQ_EXCERPT(wanted), SEQ_EXCERPT(type));
        found |= same;
        if (same && takes_strand(&reader, GFF_STRAND))
            TRY(labels_add_span(collector, &span));
    }
    report_strands(&reader);
    collector->mark.line = 0;
    if (chosen && !found)
        return labels_fail(collector, "no feature has the type '%s'", chosen);
    return EDUCE_OK;
}
