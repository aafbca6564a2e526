/* Labels as a table: positions, then a class, and perhaps a weight. A header may rearrange them,
 * and a title may stand above it. */
#include "labels/sources.h"

#include <inttypes.h>

enum {
    ABSENT = LABEL_MAX_FIELDS,
    MAX_TITLE_LINES = 5
};

static const char LIST_ADVICE[] = "; a list of positions or grep -n output goes with --yes or --no";

/* The column of each role, or ABSENT. */
typedef struct {
    size_t positions[LABEL_MAX_FIELDS], position_count;
    size_t prefix, end, class_name, weight;
    size_t width;
    char separator;
    bool has_header;
} table_layout;

static bool holds_an_example(const label_fields *fields) {
    label_span span;
    for (size_t i = 0; i < fields->count; i++)
        if (label_parse_span(fields->items[i], &span))
            return true;
    return false;
}

/* Gives a column the role that its name asks for, if that is still free. */
static bool take_named_role(table_layout *layout, size_t arity, sequence_text name, size_t column) {
    if (label_is_among(name, "position positions pos line lines lineno line_number row offset "
                             "range start from begin") &&
        layout->position_count < arity) {
        layout->positions[layout->position_count++] = column;
        return true;
    }
    size_t *role = label_is_among(name, "label labels class answer target") ? &layout->class_name
                   : label_is_among(name, "weight weights w")               ? &layout->weight
                   : label_is_among(name, "end to stop") && arity == 1      ? &layout->end
                   : label_is_among(name, "file record sequence chrom chr") ? &layout->prefix
                                                                            : NULL;
    if (!role || *role != ABSENT)
        return false;
    *role = column;
    return true;
}

static educe_status read_header(label_collector *collector, const label_source *source,
                                const label_fields *names, table_layout *layout) {
    size_t arity = collector->request.arity;
    bool taken[LABEL_MAX_FIELDS];
    for (size_t i = 0; i < names->count; i++)
        taken[i] = !names->items[i].size || take_named_role(layout, arity, names->items[i], i);
    for (size_t i = 0; i < names->count; i++) {
        if (taken[i])
            continue;
        if (layout->position_count < arity)
            layout->positions[layout->position_count++] = i;
        else if (layout->class_name == ABSENT)
            layout->class_name = i;
        else if (layout->weight == ABSENT && source->options.weighted)
            layout->weight = i;
        else
            job_notice(collector->job, "%s: the column '%.*s' is not used", source->name,
                       SEQ_EXCERPT(names->items[i]));
    }
    if (layout->position_count < arity || layout->class_name == ABSENT)
        return labels_fail(collector, "expected %zu position%s and a label, or a header for them%s",
                           arity, arity == 1 ? "" : "s", LIST_ADVICE);
    qsort(layout->positions, arity, sizeof *layout->positions, compare_u64);
    layout->width = names->count;
    layout->has_header = true;
    return EDUCE_OK;
}

static void use_plain_layout(table_layout *layout, size_t arity, bool weighted) {
    for (size_t i = 0; i < arity; i++)
        layout->positions[i] = i;
    layout->class_name = arity;
    layout->weight = weighted ? arity + 1 : ABSENT;
    layout->width = arity + 1 + weighted;
}

/* Moves `lines` to the first example. Of the lines before it, the last is the header. A line that
 * ends in a yes or a no is an example, however wrong, so that none is lost silently. */
static educe_status find_layout(label_collector *collector, const label_source *source,
                                label_lines *lines, table_layout *layout) {
    *layout =
        (table_layout){.prefix = ABSENT, .end = ABSENT, .class_name = ABSENT, .weight = ABSENT};
    label_fields header = {0}, fields;
    label_lines ahead = *lines;
    sequence_text line;
    for (size_t skipped = 0; label_next_line(&ahead, &line);) {
        layout->separator = label_separator_of(line);
        label_split(line, layout->separator, &fields);
        if (!fields.count)
            continue;
        sequence_text last = fields.items[fields.count - 1];
        bool answers = label_answer_of(last) != ANSWER_OTHER && !label_is_among(last, "y pos");
        label_span span;
        bool has_position = label_parse_span(fields.items[0], &span) || seq_is_digit(*line.bytes);
        if (answers || has_position || skipped++ > MAX_TITLE_LINES ||
            (header.count > 1 && holds_an_example(&fields)))
            break;
        header = fields;
        *lines = ahead;
    }
    collector->mark.line = lines->number;
    if (header.count)
        return read_header(collector, source, &header, layout);
    use_plain_layout(layout, collector->request.arity, source->options.weighted);
    return EDUCE_OK;
}

static educe_status report_width(label_collector *collector, const table_layout *layout,
                                 sequence_text line, size_t found) {
    size_t arity = collector->request.arity;
    const char *advice = "";
    if (!layout->has_header && layout->weight == ABSENT && found == arity + 2)
        advice = "; weights need a header or --weights";
    if (found == 1 || (memchr(line.bytes, ':', line.size) && found > arity + 2))
        advice = LIST_ADVICE;
    return labels_fail(collector,
                       "expected %zu position%s, then a label%s, but found %zu field%s%s", arity,
                       arity == 1 ? "" : "s", layout->weight == ABSENT ? "" : " and a weight",
                       found, found == 1 ? "" : "s", advice);
}

static sequence_text field_at(const label_fields *fields, size_t column) {
    return column < fields->count ? fields->items[column] : seq_text_of("");
}

/* For a position or range that is spread over columns. */
static educe_status add_assembled(label_collector *collector, const table_layout *layout,
                                  const label_fields *fields) {
    AUTO_FREE text_buffer joined = {0};
    size_t ends[LABEL_MAX_FIELDS], arity = collector->request.arity;
    sequence_text prefix = field_at(fields, layout->prefix), end = field_at(fields, layout->end);
    for (size_t i = 0; i < arity; i++) {
        sequence_text position = field_at(fields, layout->positions[i]);
        text_add(&joined, prefix.bytes, prefix.size);
        text_add_string(&joined, prefix.size ? ":" : "");
        text_add(&joined, position.bytes, position.size);
        text_add_string(&joined, end.size ? "-" : "");
        text_add(&joined, end.bytes, end.size);
        ends[i] = joined.size;
    }
    TRY(text_finish(collector->job, &joined));
    sequence_text positions[LABEL_MAX_FIELDS];
    for (size_t i = 0, start = 0; i < arity; start = ends[i++])
        positions[i] = (sequence_text){joined.bytes + start, ends[i] - start};
    return labels_add_written(collector, positions);
}

static educe_status add_row(label_collector *collector, const table_layout *layout,
                            const label_fields *fields) {
    sequence_text weight = field_at(fields, layout->weight);
    collector->weight = 1;
    if (weight.size && !letter_parse_number(weight.bytes, weight.size, layout->separator == ';',
                                            &collector->weight))
        return labels_fail(collector, "the weight '%.*s' is not a number", SEQ_EXCERPT(weight));
    TRY(labels_set_class(collector, fields->items[layout->class_name]));
    if (!layout->has_header)
        return labels_add_written(collector, fields->items);
    return add_assembled(collector, layout, fields);
}

educe_status labels_read_table(label_collector *collector, const label_source *source) {
    label_lines lines = label_lines_of(&source->text);
    table_layout layout;
    TRY(find_layout(collector, source, &lines, &layout));
    uint64_t blank = 0;
    label_fields fields;
    for (sequence_text line; label_next_line(&lines, &line);) {
        collector->mark.line = lines.number;
        label_split(line, layout.separator, &fields);
        if (layout.has_header ? fields.count == 1 : fields.count != layout.width)
            label_split(line, label_separator_of(line), &fields);
        if (!fields.count)
            continue;
        /* A spreadsheet leaves the separator before a cell that was not filled in. */
        bool has_cells = layout.separator != ' ' && memchr(line.bytes, layout.separator, line.size);
        bool has_class = field_at(&fields, layout.class_name).size > 0;
        if (!has_class && has_cells && layout.has_header)
            blank++;
        else if (!has_class || fields.count > layout.width)
            return report_width(collector, &layout, line, fields.count);
        else
            TRY(add_row(collector, &layout, &fields));
    }
    if (blank)
        job_notice(collector->job, "%s: rows with an empty label are left out: %" PRIu64,
                   source->name, blank);
    return EDUCE_OK;
}
