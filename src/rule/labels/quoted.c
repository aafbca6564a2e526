/* Lists that quote the data, and so can be checked against it: what grep -n prints, and lines that
 * were pasted without their numbers. */
#include "rule/labels/sources.h"

#include <inttypes.h>

/* "[file:]12:text" is a match, and "[file-]12-text" context. */
typedef struct {
    label_span span;
    char mark; /* what follows the number, or 0 if the line has no such form */
    sequence_text text;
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
    if (read.mark)
        read.text = (sequence_text){line.bytes + end + 1, line.size - end - 1};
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

/* Without padding and a terminal's colour codes, in `scratch` if it had any. */
static educe_status make_plain(educe_job *job, sequence_text *text, text_buffer *scratch) {
    if (text->size && memchr(text->bytes, '\x1b', text->size)) {
        scratch->size = 0;
        for (size_t i = 0; i < text->size; i++) {
            if (text->bytes[i] != '\x1b' || i + 1 == text->size || text->bytes[i + 1] != '[') {
                text_add_char(scratch, text->bytes[i]);
                continue;
            }
            for (i += 2; i < text->size && text->bytes[i] < '@';)
                i++;
        }
        TRY(text_finish(job, scratch));
        *text = (sequence_text){scratch->bytes, scratch->size};
    }
    *text = seq_trim(*text);
    return EDUCE_OK;
}

static bool has_lines(const educe_data *data) {
    educe_unit unit = educe_data_get_unit(data);
    return unit == EDUCE_UNIT_LINE || unit == EDUCE_UNIT_ROW;
}

bool labels_look_like_grep(const label_collector *collector, const label_source *source) {
    const educe_data *data = collector->data;
    if (educe_data_get_unit(data) == EDUCE_UNIT_BASE ||
        educe_data_get_format(data) == EDUCE_DATA_TRACE)
        return false;
    label_lines lines = label_lines_of(&source->text);
    for (sequence_text line; label_next_line(&lines, &line);)
        if (*line.bytes == '\x1b' || read_grep_line(data, line).mark == ':')
            return true;
    return false;
}

/* An event or a row may have several lines. */
static bool has_line(sequence_text text, sequence_text wanted) {
    label_lines lines = {text.bytes, text.bytes + text.size, '\n', 0};
    for (sequence_text line; label_next_raw_line(&lines, &line);)
        if (seq_text_equal(seq_trim(line), wanted))
            return true;
    return false;
}

static bool has_part(sequence_text text, sequence_text wanted) {
    return memmem(text.bytes, text.size, wanted.bytes, wanted.size) != NULL;
}

/* grep -o and cut leave a part of the line, and -b or --column put a second number before it. */
static bool agrees(sequence_text text, sequence_text quoted, bool whole) {
    quoted = seq_trim(quoted);
    if (!quoted.size || whole)
        return !quoted.size || has_line(text, quoted);
    grep_line inner = read_numbered(quoted, 0);
    return has_part(text, quoted) || (inner.mark == ':' && has_part(text, seq_trim(inner.text)));
}

static educe_status add_grep_line(label_collector *collector, const grep_line *read, bool whole,
                                  text_buffer *scratch) {
    TRY(labels_add_span(collector, &read->span));
    uint64_t ordinal = collector->set->ordinals.items[collector->set->count - 1];
    sequence_item item;
    TRY(sequence_read(collector->job, collector->reader,
                      sequence_place_of(collector->data, ordinal), &item));
    TRY(make_plain(collector->job, &item.text, scratch));
    if (agrees(item.text, read->text, whole))
        return EDUCE_OK;
    return labels_fail(collector,
                       "line %" PRIu64 " of the data is '%.*s' and not '%.*s'; run grep -n again, "
                       "on the data as it is now",
                       read->span.low, SEQ_EXCERPT(item.text), SEQ_EXCERPT(read->text));
}

educe_status labels_read_grep(label_collector *collector, const label_source *source, bool whole) {
    if (!has_lines(collector->data))
        return labels_fail(collector, "grep -n numbers lines, but the positions are not lines");
    AUTO_FREE text_buffer written = {0}, found = {0};
    label_lines lines = label_lines_of(&source->text);
    for (sequence_text line; label_next_line(&lines, &line);) {
        collector->mark.line = lines.number;
        TRY(make_plain(collector->job, &line, &written));
        grep_line read = read_grep_line(collector->data, line);
        if (read.mark == ':')
            TRY(add_grep_line(collector, &read, whole, &found));
        else if (!read.mark && !label_is_among(line, "--"))
            return labels_fail(collector, "expected a line of grep -n on the data, as in 17:text");
    }
    return EDUCE_OK;
}

typedef struct {
    uint32_t line; /* on which it was first pasted */
    bool found;
} pasted_line;

typedef struct {
    interner texts;
    VEC(pasted_line) lines;
    text_buffer scratch;
} pasted_lines;

static void pasted_release(pasted_lines *pasted) {
    interner_release(&pasted->texts);
    free(pasted->lines.items);
    free(pasted->scratch.bytes);
}

static educe_status collect_pasted(educe_job *job, const label_source *source,
                                   pasted_lines *pasted) {
    label_lines lines = label_lines_of(&source->text);
    for (sequence_text line; label_next_raw_line(&lines, &line);) {
        uint32_t number;
        TRY(make_plain(job, &line, &pasted->scratch));
        if (!line.size)
            continue;
        TRY(intern(job, &pasted->texts, line.bytes, line.size, &number));
        /* A comment, or what grep puts between its groups, need not be in the data. */
        bool optional = *line.bytes == '#' || label_is_among(line, "--");
        if (number == pasted->lines.count)
            TRY(VEC_PUSH(job, pasted->lines, (pasted_line){lines.number, optional}));
    }
    return EDUCE_OK;
}

static educe_status label_if_pasted(label_collector *collector, pasted_lines *pasted,
                                    uint64_t place) {
    sequence_item item;
    TRY(sequence_read(collector->job, collector->reader, place, &item));
    TRY(make_plain(collector->job, &item.text, &pasted->scratch));
    label_lines lines = {item.text.bytes, item.text.bytes + item.text.size, '\n', 0};
    for (sequence_text line; label_next_raw_line(&lines, &line);) {
        line = seq_trim(line);
        uint32_t number = intern_find(&pasted->texts, line.bytes, line.size);
        if (number == INTERN_NONE)
            continue;
        pasted->lines.items[number].found = true;
        collector->mark.line = pasted->lines.items[number].line;
        TRY(labels_add_ordinal(collector, sequence_ordinal_at_place(collector->data, place)));
    }
    return EDUCE_OK;
}

educe_status labels_read_pasted(label_collector *collector, const label_source *source) {
    if (!has_lines(collector->data))
        return labels_fail(collector, "expected positions, since the data has no lines");
    AUTO(pasted_release) pasted_lines pasted = {0};
    TRY(collect_pasted(collector->job, source, &pasted));
    uint64_t total = sequence_count(collector->data);
    for (uint64_t place = 0; place < total; place++) {
        if (place % 16384 == 0)
            TRY(job_progress(collector->job, "finding the labelled lines", place, total));
        TRY(label_if_pasted(collector, &pasted, place));
    }
    for (size_t i = 0; i < pasted.lines.count; i++) {
        const interned *text = &pasted.texts.keys.items[i];
        sequence_text missing = {text->bytes, text->size};
        collector->mark.line = pasted.lines.items[i].line;
        if (!pasted.lines.items[i].found)
            return labels_fail(collector, "'%.*s' is not a position, nor a line of the data",
                               SEQ_EXCERPT(missing));
    }
    return EDUCE_OK;
}
