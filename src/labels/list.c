/* Examples of one class: a position, range or tuple on each line, or what grep -n prints. */
#include "labels/sources.h"

/* "[file:]12:text" is a match, and "[file-]12-text" context. */
typedef struct {
    label_span span;
    char mark; /* what follows the number, or 0 if the line has no such form */
} grep_line;

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static grep_line read_numbered(sequence_text line, size_t from) {
    grep_line read = {0};
    size_t end = from;
    while (end < line.size && line.bytes[end] >= '0' && line.bytes[end] <= '9')
        end++;
    if (end < line.size && (line.bytes[end] == ':' || line.bytes[end] == '-') &&
        label_parse_whole((sequence_text){line.bytes + from, end - from}, &read.span.low))
        read.mark = line.bytes[end];
    read.span.prefix = seq_text_of("");
    return read;
}

/* The text after a match holds colons and numbers too, so only the data's files are prefixes. grep
 * may have been run from another folder. */
static grep_line read_grep_line(const educe_data *data, sequence_text line) {
    grep_line best = read_numbered(line, 0);
    size_t best_size = 0, files = educe_data_file_count(data);
    const char *colon = memchr(line.bytes, ':', line.size);
    size_t head = colon ? (size_t)(colon - line.bytes) : line.size;
    for (size_t file = 0; file < files; file++) {
        const char *path = educe_data_file_name(data, file), *name = base_name(path);
        const char *found = memmem(line.bytes, head, name, strlen(name));
        if (!found || (found > line.bytes && found[-1] != '/'))
            continue;
        size_t end = (size_t)(found - line.bytes) + strlen(name);
        grep_line read = read_numbered(line, end + 1);
        bool whole_path = end == strlen(path) && memcmp(line.bytes, path, end) == 0;
        if (read.mark && line.bytes[end] == read.mark && strlen(name) + whole_path > best_size) {
            best = read;
            best.span.prefix = seq_text_of(files > 1 ? path : "");
            best_size = strlen(name) + whole_path;
        }
    }
    return best;
}

static bool is_grep_output(const educe_data *data, label_lines lines) {
    educe_data_format format = educe_data_get_format(data);
    if (educe_data_get_unit(data) == EDUCE_UNIT_BASE || format == EDUCE_DATA_TRACE)
        return false;
    for (sequence_text line; label_next_line(&lines, &line);)
        if (read_grep_line(data, line).mark == ':')
            return true;
    return false;
}

static educe_status read_grep_output(label_collector *collector, label_lines lines) {
    educe_unit unit = educe_data_get_unit(collector->data);
    if (unit != EDUCE_UNIT_LINE && unit != EDUCE_UNIT_ROW)
        return labels_fail(collector, "grep -n numbers lines, but the positions are not lines");
    for (sequence_text line; label_next_line(&lines, &line);) {
        collector->mark.line = lines.number;
        grep_line read = read_grep_line(collector->data, line);
        if (read.mark == ':')
            TRY(labels_add_span(collector, &read.span));
        else if (!read.mark && !label_is_among(seq_trim(line), "--"))
            return labels_fail(collector, "expected a line of grep -n on the data, as in 17:text");
    }
    return EDUCE_OK;
}

educe_status labels_read_list(label_collector *collector, const label_source *source) {
    if (!source->options.class_name)
        return labels_fail(collector, "a list needs a class: give it with --yes or --no");
    TRY(labels_set_class(collector, seq_text_of(source->options.class_name)));
    label_lines lines = label_lines_of(&source->text);
    if (is_grep_output(collector->data, lines))
        return read_grep_output(collector, lines);
    size_t arity = collector->request.arity;
    label_fields fields;
    for (sequence_text line; label_next_line(&lines, &line);) {
        collector->mark.line = lines.number;
        label_split(line, label_separator_of(line), &fields);
        if (!fields.count)
            continue;
        if (fields.count != arity)
            return labels_fail(collector, "expected %zu position%s alone, but found %zu fields",
                               arity, arity == 1 ? "" : "s", fields.count);
        TRY(labels_add_written(collector, fields.items));
    }
    return EDUCE_OK;
}
