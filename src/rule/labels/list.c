/* Examples of one class. A line such as 12:01:32 may be a position, the output of grep -n or a line
 * of the data, so the forms are tried in turn, and the first that the data bears out is taken. */
#include "rule/labels/sources.h"

typedef educe_status (*list_reader)(label_collector *collector, const label_source *source);

static educe_status read_positions(label_collector *collector, const label_source *source) {
    size_t arity = collector->request.arity;
    label_lines lines = label_lines_of(&source->text);
    label_row *row = &collector->row;
    for (sequence_text line; label_next_line(&lines, &line);) {
        collector->mark.line = lines.number;
        TRY(label_split(collector->job, &lines, line, label_separator_of(line), row));
        if (!row->count)
            continue;
        if (row->count != arity)
            return labels_fail(collector, "expected %zu position%s alone, but found %zu fields",
                               arity, arity == 1 ? "" : "s", row->count);
        TRY(labels_add_written(collector, row->fields.items));
    }
    return EDUCE_OK;
}

static educe_status read_keys(label_collector *collector, const label_source *source) {
    label_lines lines = label_lines_of(&source->text);
    for (sequence_text line; label_next_raw_line(&lines, &line);) {
        collector->mark.line = lines.number;
        bool is_key = !label_is_skipped(line);
        if (seq_text_starts(line, "#") && !is_key)
            TRY(labels_is_key(collector, seq_trim(line), &is_key));
        if (is_key)
            TRY(labels_add_key(collector, seq_trim(line)));
    }
    return EDUCE_OK;
}

static educe_status read_whole_grep(label_collector *collector, const label_source *source) {
    return labels_read_grep(collector, source, true);
}

/* If none fits, the complaint is that of the form that read furthest, or the first such. */
static educe_status try_in_turn(label_collector *collector, const label_source *source,
                                const list_reader *readers, size_t count) {
    educe_job *job = collector->job;
    size_t before = collector->set->count;
    educe_error complaint = {0};
    for (size_t i = 0; i < count; i++) {
        collector->mark.line = 0;
        educe_status status = readers[i](collector, source);
        if (status != EDUCE_BAD_INPUT)
            return status;
        label_set_truncate(collector->set, before);
        if (!i || job->error.line > complaint.line)
            complaint = job->error;
    }
    job->error = complaint;
    return EDUCE_BAD_INPUT;
}

static bool starts_with_position(const label_source *source) {
    label_lines lines = label_lines_of(&source->text);
    sequence_text line;
    label_span span;
    return label_next_line(&lines, &line) && label_parse_span(seq_trim(line), &span);
}

educe_status labels_read_list(label_collector *collector, const label_source *source) {
    if (!source->options.class_name)
        return labels_fail(collector, "a list needs a class: give it with --yes or --no");
    TRY(labels_set_class(collector, seq_text_of(source->options.class_name)));
    if (labels_look_like_grep(collector, source)) {
        static const list_reader WHOLE[] = {read_whole_grep, labels_read_pasted};
        educe_status status = try_in_turn(collector, source, WHOLE, COUNT_OF(WHOLE));
        return status == EDUCE_BAD_INPUT ? labels_read_grep(collector, source, false) : status;
    }
    educe_unit unit = educe_data_get_unit(collector->data);
    if (collector->request.arity > 1 || (unit != EDUCE_UNIT_LINE && unit != EDUCE_UNIT_ROW))
        return read_positions(collector, source);
    bool numbered = starts_with_position(source);
    list_reader readers[3] = {numbered ? read_positions : labels_read_pasted};
    size_t count = 1;
    if (!numbered)
        readers[count++] = read_positions;
    if (sequence_is_grouped(collector->data))
        readers[count++] = read_keys;
    return try_in_turn(collector, source, readers, count);
}
