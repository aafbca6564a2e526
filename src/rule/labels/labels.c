/* Keeps the sources of labels, and hands each to the reader of its form when they meet data. */
#include "base/file.h"
#include "rule/labels/sources.h"

#include <sys/stat.h>

#define MAX_FILE_SIZE ((size_t)2 << 30)

educe_status educe_labels_new(educe_job *job, educe_labels **out) {
    return ALLOCATE(job, *out, 1);
}

static void release_source(label_source *source) {
    free(source->text.bytes);
    free(source->examples.items);
}

void educe_labels_free(educe_labels *labels) {
    if (!labels)
        return;
    for (size_t i = 0; i < labels->sources.count; i++)
        release_source(&labels->sources.items[i]);
    free(labels->sources.items);
    arena_release(&labels->strings);
    free(labels);
}

const char *labels_source_name(const educe_labels *labels, size_t source) {
    return source < labels->sources.count ? labels->sources.items[source].name : NULL;
}

/* Replaces a string, unless it is NULL, by a copy. */
static educe_status keep(educe_job *job, educe_labels *labels, const char **string) {
    return *string ? arena_copy(job, &labels->strings, string, *string, strlen(*string)) : EDUCE_OK;
}

/* Takes over the source's text. */
static educe_status add_source(educe_job *job, educe_labels *labels, label_source *source) {
    if (labels->sources.count > UINT16_MAX)
        return job_fail(job, EDUCE_LIMIT, "labels may have at most %d sources", UINT16_MAX + 1);
    TRY(keep(job, labels, &source->name));
    TRY(keep(job, labels, &source->column));
    TRY(keep(job, labels, &source->options.class_name));
    TRY(keep(job, labels, &source->options.feature));
    TRY(text_finish(job, &source->text));
    TRY(VEC_PUSH(job, labels->sources, *source));
    source->text.bytes = NULL;
    return EDUCE_OK;
}

static label_source text_source(const char *name, const educe_label_options *options) {
    return (label_source){.name = name, .options = options ? *options : (educe_label_options){0}};
}

static bool is_compressed(const text_buffer *text) {
    return !strncmp(text->bytes, "\x1f\x8b", 2) || !strncmp(text->bytes, "\x28\xb5\x2f\xfd", 4);
}

static void data_release(educe_data **data) {
    educe_data_free(*data);
}

/* Annotations are published compressed, and the reader of data looks through that. */
static educe_status unpack(educe_job *job, const char *path, text_buffer *text) {
    AUTO(data_release) educe_data *bytes = NULL;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    educe_data_options options = {.unit = EDUCE_UNIT_BYTE, .format = EDUCE_DATA_TEXT};
    TRY(educe_data_open(job, &path, 1, &options, &bytes));
    TRY(sequence_prepare(job, bytes));
    if (sequence_count(bytes) > MAX_FILE_SIZE)
        return job_fail_at(job, EDUCE_LIMIT, path, 0, 0, "larger than the limit of %zu GiB",
                           MAX_FILE_SIZE >> 30);
    TRY(sequence_reader_new(job, bytes, NULL, &reader));
    text_end_at(text, text->bytes);
    return sequence_read_letters(job, reader, 0, sequence_count(bytes), text);
}

educe_status educe_labels_add_file(educe_job *job, educe_labels *labels, const char *path,
                                   const educe_label_options *options) {
    AUTO(release_source)
    label_source source = text_source(strcmp(path, "-") ? path : "standard input", options);
    TRY(file_read_all(job, path, MAX_FILE_SIZE, &source.text));
    struct stat info;
    if (is_compressed(&source.text) && stat(path, &info) == 0 && S_ISREG(info.st_mode))
        TRY(unpack(job, path, &source.text));
    return add_source(job, labels, &source);
}

educe_status educe_labels_add_text(educe_job *job, educe_labels *labels, const char *text,
                                   size_t size, const char *name,
                                   const educe_label_options *options) {
    if (size > MAX_FILE_SIZE)
        return job_fail(job, EDUCE_LIMIT, "labels may take at most %zu bytes", MAX_FILE_SIZE);
    AUTO(release_source) label_source source = text_source(name ? name : "labels", options);
    text_add(&source.text, text, size);
    return add_source(job, labels, &source);
}

educe_status educe_labels_add_column(educe_job *job, educe_labels *labels, const char *column) {
    AUTO(release_source) label_source source = {.kind = SOURCE_COLUMN, .column = column};
    return add_source(job, labels, &source);
}

educe_status educe_labels_add(educe_job *job, educe_labels *labels, const char *const *positions,
                              size_t arity, const char *class_name, double weight) {
    if (!arity || arity > LABEL_MAX_ARITY || !class_name)
        return job_fail(job, EDUCE_BAD_INPUT, "an example needs a class and 1 to %d positions",
                        LABEL_MAX_ARITY);
    size_t count = labels->sources.count;
    if (!count || labels->sources.items[count - 1].kind != SOURCE_EXAMPLES) {
        AUTO(release_source) label_source source = {.kind = SOURCE_EXAMPLES, .name = "examples"};
        TRY(add_source(job, labels, &source));
    }
    label_example example = {.arity = arity, .class_name = class_name, .weight = weight};
    TRY(keep(job, labels, &example.class_name));
    TRY(ARENA_DUPLICATE(job, &labels->strings, example.positions, positions, arity));
    for (size_t i = 0; i < arity; i++)
        TRY(keep(job, labels, &example.positions[i]));
    return VEC_PUSH(job, labels->sources.items[labels->sources.count - 1].examples, example);
}

void educe_labels_set_rest_no(educe_labels *labels, bool rest_no) {
    labels->rest_no = rest_no;
}

static educe_status read_examples(label_collector *collector, const label_source *source) {
    for (size_t i = 0; i < source->examples.count; i++) {
        const label_example *example = &source->examples.items[i];
        collector->mark.line++;
        if (example->arity != collector->request.arity)
            return labels_fail(collector, "the example has %zu positions, but the rule picks %zu",
                               example->arity, collector->request.arity);
        sequence_text positions[LABEL_MAX_ARITY];
        for (size_t part = 0; part < example->arity; part++)
            positions[part] = seq_text_of(example->positions[part]);
        collector->weight = example->weight;
        TRY(labels_set_class(collector, seq_text_of(example->class_name)));
        label_span span;
        bool is_key = example->arity == 1 && sequence_is_grouped(collector->data) &&
                      !label_parse_span(positions[0], &span);
        TRY(is_key ? labels_add_key(collector, positions[0])
                   : labels_add_written(collector, positions));
    }
    return EDUCE_OK;
}

static educe_status read_column(label_collector *collector, const label_source *source) {
    educe_job *job = collector->job;
    educe_data *data = collector->data;
    size_t column = sequence_label_column(data);
    if (source->column)
        TRY(sequence_find_option_column(job, data, source->column, &column));
    if (column == SEQUENCE_NO_COLUMN)
        return job_fail(job, EDUCE_BAD_INPUT, "LABELS is missing: the data holds none of its own");
    TRY(VEC_PUSH(job, collector->set->hidden_columns, column));
    for (uint64_t place = 0; place < sequence_count(data); place++) {
        sequence_item row;
        sequence_text cell;
        if (place % 65536 == 0)
            TRY(job_progress(job, "reading the labels", place, sequence_count(data)));
        TRY(sequence_read(job, collector->reader, place, &row));
        TRY(sequence_read_cell(job, collector->reader, column, &cell));
        cell = seq_trim(cell);
        if (!cell.size)
            continue;
        collector->mark.line = (uint32_t)MIN(row.line, UINT32_MAX);
        TRY(labels_set_class(collector, cell));
        TRY(labels_add_ordinal(collector, sequence_ordinal_at_place(data, place)));
    }
    return EDUCE_OK;
}

/* So that too many labels are refused before they have filled the memory. */
static bool has_too_many_lines(const text_buffer *text) {
    size_t count = 0;
    label_lines lines = label_lines_of(text);
    for (sequence_text line; text->size / 2 > EDUCE_MAX_LABELS && label_next_line(&lines, &line);)
        count++;
    return count > EDUCE_MAX_LABELS + 1;
}

educe_status labels_find_format(label_collector *collector, const label_source *source,
                                educe_label_format *format) {
    const char *bytes = source->text.bytes;
    if (!strncmp(bytes, "\xff\xfe", 2) || !strncmp(bytes, "\xfe\xff", 2))
        return labels_fail(collector, "the file is in UTF-16; save it as UTF-8");
    if (is_compressed(&source->text))
        return labels_fail(collector, "the labels are compressed; unpack them first");
    if (!strncmp(bytes, "PK\3\4", 4))
        return labels_fail(collector, "this is a workbook or a zip archive; save it as CSV");
    if (has_too_many_lines(&source->text))
        return job_fail_at(collector->job, EDUCE_LIMIT, source->name, 0, 0,
                           "there are more than %d labels", EDUCE_MAX_LABELS);
    *format = source->options.format;
    if (*format == EDUCE_LABELS_AUTO)
        TRY(labels_find_interval_format(collector, source, format));
    if (*format == EDUCE_LABELS_AUTO || *format == EDUCE_LABELS_TABLE)
        *format = source->options.class_name ? EDUCE_LABELS_LIST : EDUCE_LABELS_TABLE;
    return EDUCE_OK;
}

static educe_status read_text(label_collector *collector, const label_source *source) {
    educe_label_format format;
    label_layout layout;
    TRY(labels_find_format(collector, source, &format));
    return format == EDUCE_LABELS_BED    ? labels_read_bed(collector, source, &layout)
           : format == EDUCE_LABELS_GFF  ? labels_read_gff(collector, source)
           : format == EDUCE_LABELS_LIST ? labels_read_list(collector, source)
                                         : labels_read_table(collector, source, &layout);
}

educe_status labels_resolve(educe_job *job, const educe_labels *labels, educe_data *data,
                            label_request request, label_set *set) {
    AUTO(label_collector_release) label_collector collector = {0};
    TRY(label_collector_init(job, labels, data, request, set, &collector));
    for (size_t i = 0; i < labels->sources.count; i++) {
        const label_source *source = &labels->sources.items[i];
        collector.mark = (label_mark){.source = (uint16_t)i};
        collector.weight = 1;
        TRY(source->kind == SOURCE_TEXT     ? read_text(&collector, source)
            : source->kind == SOURCE_COLUMN ? read_column(&collector, source)
                                            : read_examples(&collector, source));
    }
    return labels_finish(&collector);
}

void label_set_release(label_set *set) {
    free(set->ordinals.items);
    free(set->lengths.items);
    free(set->marks.items);
    free(set->weights.items);
    free(set->hidden_columns.items);
    interner_release(&set->class_names);
}
