/* Labels as a table: positions or the key of a group, then a class, and perhaps a weight. A header
 * may rearrange them, and a title may stand above it. */
#include "rule/labels/sources.h"

#include <inttypes.h>
#include <strings.h>

enum {
    MAX_TITLE_LINES = 5
};

static const char LIST_ADVICE[] = "; a list of positions or grep -n output goes with --yes or --no";
static const char POSITION_NAMES[] =
    "position positions pos line lines lineno line_number row offset range start from begin";

static bool holds_an_example(const label_row *row) {
    label_span span;
    for (size_t i = 0; i < row->count; i++)
        if (label_parse_span(row->fields.items[i], &span))
            return true;
    return false;
}

static size_t find_name(const label_row *names, const char *name) {
    for (size_t i = 0; *name && i < names->count; i++)
        if (names->fields.items[i].size == strlen(name) &&
            strncasecmp(names->fields.items[i].bytes, name, strlen(name)) == 0)
            return i;
    return LABEL_ABSENT;
}

/* The header names every part of the grouping key, and no position. */
static bool find_key_columns(const label_collector *collector, const label_row *names,
                             label_layout *layout) {
    size_t parts = 0;
    while (sequence_key_name(collector->data, parts))
        parts++;
    if (collector->request.arity != 1 || !parts || parts > LABEL_MAX_ARITY)
        return false;
    for (size_t i = 0; i < names->count; i++)
        if (label_is_among(names->fields.items[i], POSITION_NAMES))
            return false;
    for (size_t part = 0; part < parts; part++) {
        size_t column = find_name(names, sequence_key_name(collector->data, part));
        for (size_t i = 0; i < names->count && parts == 1 && column == LABEL_ABSENT; i++)
            column = label_is_among(names->fields.items[i], "key group case") ? i : column;
        if (column == LABEL_ABSENT)
            return false;
        layout->positions[part] = column;
    }
    layout->position_count = parts;
    return true;
}

/* Gives a column the role that its name asks for, if that is still free. */
static bool take_named_role(label_layout *layout, size_t arity, sequence_text name, size_t column) {
    for (size_t i = 0; i < layout->position_count; i++)
        if (layout->positions[i] == column)
            return true;
    if (label_is_among(name, POSITION_NAMES) && layout->position_count < arity) {
        layout->positions[layout->position_count++] = column;
        return true;
    }
    size_t *role = label_is_among(name, "label labels class answer target") ? &layout->class_name
                   : label_is_among(name, "weight weights w")               ? &layout->weight
                   : layout->keyed                                          ? NULL
                   : label_is_among(name, "end to stop") && arity == 1      ? &layout->end
                   : label_is_among(name, "file record sequence chrom chr") ? &layout->prefix
                                                                            : NULL;
    if (!role || *role != LABEL_ABSENT)
        return false;
    *role = column;
    return true;
}

static educe_status read_header(label_collector *collector, const label_source *source,
                                const label_row *names, label_layout *layout) {
    size_t arity = collector->request.arity;
    const sequence_text *name = names->fields.items;
    AUTO_FREE bool *taken = NULL;
    TRY(ALLOCATE(collector->job, taken, names->count));
    layout->keyed = find_key_columns(collector, names, layout);
    for (size_t i = 0; i < names->count; i++)
        taken[i] = !name[i].size || take_named_role(layout, arity, name[i], i);
    layout->unnamed = !layout->position_count;
    size_t unused = 0, first_unused = 0;
    for (size_t i = 0; i < names->count; i++) {
        if (taken[i])
            continue;
        if (layout->position_count < arity)
            layout->positions[layout->position_count++] = i;
        else if (layout->class_name == LABEL_ABSENT)
            layout->class_name = i;
        else if (layout->weight == LABEL_ABSENT && source->options.weighted)
            layout->weight = i;
        else if (!unused++)
            first_unused = i;
    }
    if (layout->position_count < arity || layout->class_name == LABEL_ABSENT)
        return labels_fail(collector, "expected %zu position%s and a label, or a header for them%s",
                           arity, arity == 1 ? "" : "s", LIST_ADVICE);
    if (unused)
        job_notice(collector->job, "%s: the column '%.*s' is not used%s", source->name,
                   SEQ_EXCERPT(name[first_unused]), unused > 1 ? ", nor are some after it" : "");
    if (!layout->keyed)
        qsort(layout->positions, arity, sizeof *layout->positions, compare_u64);
    layout->width = names->count;
    layout->has_header = true;
    return EDUCE_OK;
}

static void use_plain_layout(label_layout *layout, size_t arity, bool weighted) {
    for (size_t i = 0; i < arity; i++)
        layout->positions[i] = i;
    layout->position_count = layout->class_name = arity;
    layout->weight = weighted ? arity + 1 : LABEL_ABSENT;
    layout->width = arity + 1 + weighted;
    layout->unnamed = true;
}

/* A line that ends in a yes or a no is an example, however wrong, so that none is lost silently. */
static educe_status is_example(label_collector *collector, sequence_text line,
                               const label_row *header, bool *example) {
    const label_row *row = &collector->row;
    sequence_text last = row->fields.items[row->count - 1];
    label_span span;
    *example = (label_answer_of(last) != ANSWER_OTHER && !label_is_among(last, "y pos")) ||
               label_parse_span(row->fields.items[0], &span) || seq_is_digit(*line.bytes) ||
               (header->count > 1 && holds_an_example(row));
    label_layout keyed;
    *example |= header->count > 1 && find_key_columns(collector, header, &keyed);
    if (*example || row->count < 2 || !sequence_is_grouped(collector->data))
        return EDUCE_OK;
    return labels_is_key(collector, row->fields.items[0], example);
}

/* Moves `lines` to the first example. Of the lines before it, the last is the header. */
static educe_status find_layout(label_collector *collector, const label_source *source,
                                label_lines *lines, label_layout *layout) {
    *layout = (label_layout){.prefix = LABEL_ABSENT,
                             .end = LABEL_ABSENT,
                             .class_name = LABEL_ABSENT,
                             .weight = LABEL_ABSENT};
    AUTO(label_row_release) label_row header = {0};
    label_row *row = &collector->row;
    label_lines ahead = *lines;
    sequence_text line;
    for (size_t skipped = 0; label_next_line(&ahead, &line);) {
        char separator = label_separator_of(line);
        TRY(label_split(collector->job, &ahead, line, separator, row));
        if (!row->count)
            continue;
        layout->separator = separator;
        layout->quoted = *line.bytes == '"' && label_separator_of(row->fields.items[0]) == ' ';
        bool example;
        TRY(is_example(collector, line, &header, &example));
        if (example || skipped++ > MAX_TITLE_LINES)
            break;
        label_row spare = header;
        header = *row;
        *row = spare;
        *lines = ahead;
    }
    collector->mark.line = lines->number;
    if (header.count)
        return read_header(collector, source, &header, layout);
    use_plain_layout(layout, collector->request.arity, source->options.weighted);
    return EDUCE_OK;
}

static educe_status report_width(label_collector *collector, const label_layout *layout,
                                 sequence_text line, size_t found) {
    size_t arity = collector->request.arity;
    const char *advice = "";
    if (!layout->has_header && layout->weight == LABEL_ABSENT && found == arity + 2)
        advice = "; weights need a header or --weights";
    if (found == 1 || (memchr(line.bytes, ':', line.size) && found > arity + 2))
        advice = LIST_ADVICE;
    return labels_fail(collector,
                       "expected %zu position%s, then a label%s, but found %zu field%s%s", arity,
                       arity == 1 ? "" : "s", layout->weight == LABEL_ABSENT ? "" : " and a weight",
                       found, found == 1 ? "" : "s", advice);
}

static void add_field(text_buffer *text, const char *before, sequence_text field,
                      const char *after) {
    text_add_string(text, field.size ? before : "");
    text_add(text, field.bytes, field.size);
    text_add_string(text, field.size ? after : "");
}

/* For a position or range that is spread over columns. */
static educe_status add_assembled(label_collector *collector, const label_layout *layout,
                                  const label_row *row) {
    AUTO_FREE text_buffer joined = {0};
    size_t ends[LABEL_MAX_ARITY], arity = collector->request.arity;
    for (size_t i = 0; i < arity; i++) {
        add_field(&joined, "", label_field(row, layout->prefix), ":");
        add_field(&joined, "", label_field(row, layout->positions[i]), "");
        add_field(&joined, "-", label_field(row, layout->end), "");
        ends[i] = joined.size;
    }
    TRY(text_finish(collector->job, &joined));
    sequence_text positions[LABEL_MAX_ARITY];
    for (size_t i = 0, start = 0; i < arity; start = ends[i++])
        positions[i] = (sequence_text){joined.bytes + start, ends[i] - start};
    return labels_add_written(collector, positions);
}

static educe_status spell_key(educe_job *job, const label_layout *layout, const label_row *row,
                              text_buffer *key) {
    for (size_t i = 0; i < layout->position_count; i++) {
        text_add_string(key, i ? "\t" : "");
        add_field(key, "", label_field(row, layout->positions[i]), "");
    }
    return text_finish(job, key);
}

static educe_status add_keyed(label_collector *collector, const label_layout *layout,
                              const label_row *row) {
    AUTO_FREE text_buffer key = {0};
    TRY(spell_key(collector->job, layout, row, &key));
    return labels_add_key(collector, (sequence_text){key.bytes, key.size});
}

/* A line that starts with a key of the data, such as the ticket #17, is no comment. */
static educe_status is_row(label_collector *collector, const label_layout *layout,
                           sequence_text line, bool *found) {
    *found = !label_is_skipped(line);
    if (*found || !layout->keyed || !seq_text_starts(line, "#") || layout->positions[0] != 0)
        return EDUCE_OK;
    AUTO_FREE text_buffer key = {0};
    TRY(label_split(collector->job, &(label_lines){0}, line, layout->separator, &collector->row));
    TRY(spell_key(collector->job, layout, &collector->row, &key));
    return labels_is_key(collector, (sequence_text){key.bytes, key.size}, found);
}

static educe_status add_row(label_collector *collector, const label_layout *layout,
                            const label_row *row) {
    sequence_text weight = label_field(row, layout->weight);
    collector->weight = 1;
    if (weight.size && !letter_parse_number(weight.bytes, weight.size, layout->separator == ';',
                                            &collector->weight))
        return labels_fail(collector, "the weight '%.*s' is not a number", SEQ_EXCERPT(weight));
    TRY(labels_set_class(collector, label_field(row, layout->class_name)));
    if (layout->keyed)
        return add_keyed(collector, layout, row);
    return layout->has_header ? add_assembled(collector, layout, row)
                              : labels_add_written(collector, row->fields.items);
}

static educe_status read_rows(label_collector *collector, const label_source *source,
                              label_lines lines, const label_layout *layout) {
    educe_job *job = collector->job;
    uint64_t blank = 0;
    label_row *row = &collector->row;
    for (sequence_text line; label_next_raw_line(&lines, &line);) {
        bool found;
        TRY(is_row(collector, layout, line, &found));
        if (!found)
            continue;
        collector->mark.line = lines.number;
        label_lines start = lines;
        TRY(label_split(job, &lines, line, layout->separator, row));
        if (layout->has_header ? row->count == 1 : row->count != layout->width) {
            lines = start;
            TRY(label_split(job, &lines, line, label_separator_of(line), row));
        }
        if (!row->count)
            continue;
        /* A spreadsheet leaves the separator before a cell that was not filled in. */
        bool has_cells =
            layout->separator != ' ' && memchr(line.bytes, layout->separator, line.size);
        bool has_class = label_field(row, layout->class_name).size > 0;
        if (!has_class && has_cells && layout->has_header)
            blank++;
        else if (!has_class || row->count > layout->width)
            return report_width(collector, layout, line, row->count);
        else
            TRY(add_row(collector, layout, row));
    }
    if (blank)
        job_notice(job, "%s: rows with an empty label are left out: %" PRIu64, source->name, blank);
    return EDUCE_OK;
}

/* Numbers without a header are positions. Under a name that says nothing, they must not fit both
 * readings. */
static educe_status read_positions_or_keys(label_collector *collector, const label_source *source,
                                           label_lines lines, label_layout *layout) {
    educe_job *job = collector->job;
    size_t before = collector->set->count;
    educe_status as_positions = read_rows(collector, source, lines, layout);
    size_t added = collector->set->count - before;
    if (as_positions == EDUCE_OK ? !layout->has_header || !added : as_positions != EDUCE_BAD_INPUT)
        return as_positions;
    educe_error complaint = job->error;
    if (as_positions != EDUCE_OK)
        label_set_truncate(collector->set, before);
    layout->keyed = true;
    educe_status as_keys = read_rows(collector, source, lines, layout);
    if (as_keys == EDUCE_OK && as_positions == EDUCE_OK) {
        collector->mark.line = lines.number;
        return labels_fail(collector, "these may be positions or the keys of groups; name the "
                                      "column 'position' or 'key'");
    }
    if (as_keys != EDUCE_BAD_INPUT)
        return as_keys;
    layout->keyed = false;
    label_set_truncate(collector->set, as_positions == EDUCE_OK ? before + added : before);
    if (complaint.line >= job->error.line)
        job->error = complaint;
    return as_positions;
}

educe_status labels_read_table(label_collector *collector, const label_source *source,
                               label_layout *layout) {
    label_lines lines = label_lines_of(&source->text);
    TRY(find_layout(collector, source, &lines, layout));
    if (layout->unnamed && collector->request.arity == 1 && sequence_is_grouped(collector->data))
        return read_positions_or_keys(collector, source, lines, layout);
    return read_rows(collector, source, lines, layout);
}
