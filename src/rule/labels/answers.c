/* Adds rows to a file of labels. The readers tell its layout, and the new text is read back before
 * it is saved, so the file never holds a row that the next run would refuse. */
#include "base/file.h"
#include "rule/labels/sources.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    MAX_FILE_BYTES = 1 << 30
};

/* What reading a text has shown. */
typedef struct {
    label_layout layout;
    uint64_t label_count;
    const char *words[2]; /* for a no and a yes */
} file_shape;

typedef struct {
    const char *row; /* with its line end */
    size_t lead;     /* of a line end that had to go before it */
} added_row;

struct educe_answers {
    const char *path; /* NULL in memory */
    educe_label_options options;
    educe_data *data;
    text_buffer text;
    file_shape shape;
    VEC(added_row) added;
    arena strings;
};

void educe_answers_free(educe_answers *answers) {
    if (!answers)
        return;
    free(answers->text.bytes);
    free(answers->added.items);
    arena_release(&answers->strings);
    free(answers);
}

static void answers_release(educe_answers **answers) {
    educe_answers_free(*answers);
}

static const char *name_of(const educe_answers *answers) {
    return answers->path ? answers->path : "answers";
}

/* The file's own words where it has both, and otherwise the partner of the one that it has. */
static educe_status find_words(educe_job *job, educe_answers *answers, const interner *written,
                               file_shape *shape) {
    static const char *const PAIRS[][2] = {
        {"0", "1"},        {"no", "yes"},     {"No", "Yes"},
        {"NO", "YES"},     {"false", "true"}, {"False", "True"},
        {"FALSE", "TRUE"}, {"n", "y"},        {"N", "Y"},
        {"F", "T"},        {"-", "+"},        {"-1", "+1"},
        {"neg", "pos"},    {"0.0", "1.0"},    {"negative", "positive"}};
    const char *own[2] = {NULL, NULL};
    for (size_t i = 0; i < written->keys.count; i++) {
        const interned *word = &written->keys.items[i];
        label_answer answer = label_answer_of((sequence_text){word->bytes, word->size});
        if (answer != ANSWER_OTHER && !own[answer])
            TRY(arena_copy(job, &answers->strings, &own[answer], word->bytes, word->size));
    }
    size_t pair = 0;
    for (size_t i = 0; i < COUNT_OF(PAIRS); i++)
        for (int yes = 0; yes < 2; yes++)
            pair = own[yes] && strcmp(own[yes], PAIRS[i][yes]) == 0 ? i : pair;
    for (int yes = 0; yes < 2; yes++)
        shape->words[yes] = own[yes] ? own[yes] : PAIRS[pair][yes];
    return EDUCE_OK;
}

static educe_status read_layout(label_collector *collector, const label_source *source,
                                label_layout *layout) {
    educe_label_format format;
    TRY(labels_find_format(collector, source, &format));
    if (format == EDUCE_LABELS_TABLE)
        return labels_read_table(collector, source, layout);
    if (format == EDUCE_LABELS_BED)
        TRY(labels_read_bed(collector, source, layout));
    if (format == EDUCE_LABELS_BED && layout->class_name != LABEL_ABSENT)
        return EDUCE_OK;
    collector->mark.line = 0;
    return labels_fail(collector, "this file has no column for yes and no, so it cannot take "
                                  "answers; give it with --yes, and name a new file for them");
}

/* Its notices are left to whoever uses the labels. */
static educe_status read_shape(educe_job *job, educe_answers *answers, const text_buffer *text,
                               file_shape *shape) {
    label_source source = {.name = name_of(answers), .text = *text, .options = answers->options};
    educe_labels labels = {.sources = {&source, 1, 1}};
    label_request request = {1, .named_classes = true, .ranges = true, .may_be_empty = true};
    AUTO(label_set_release) label_set set = {0};
    AUTO(label_collector_release) label_collector collector = {0};
    TRY(label_collector_init(job, &labels, answers->data, request, &set, &collector));
    educe_notice_fn notice = job->notice;
    job->notice = NULL;
    educe_status status = read_layout(&collector, &source, &shape->layout);
    job->notice = notice;
    TRY(status);
    TRY(find_words(job, answers, &set.class_names, shape));
    TRY(labels_finish(&collector));
    shape->label_count = set.total;
    if (!shape->layout.separator)
        shape->layout.separator = strcasestr(source.name, ".csv") ? ',' : '\t';
    return EDUCE_OK;
}

static educe_status read_again(educe_job *job, const educe_answers *answers, text_buffer *text) {
    struct stat info;
    if (!answers->path)
        text_add(text, answers->text.bytes, answers->text.size);
    else if (stat(answers->path, &info) == 0 || errno != ENOENT)
        return file_read_all(job, answers->path, MAX_FILE_BYTES, text);
    return text_finish(job, text);
}

/* Checks and saves a new text, and exchanges it for the old. */
static educe_status adopt(educe_job *job, educe_answers *answers, text_buffer *text, bool save) {
    file_shape shape;
    TRY(text_finish(job, text));
    TRY(read_shape(job, answers, text, &shape));
    if (save && answers->path)
        TRY(educe_save(job, answers->path, text->bytes, text->size));
    text_buffer old = answers->text;
    answers->text = *text;
    answers->shape = shape;
    *text = old;
    return EDUCE_OK;
}

static educe_status refresh(educe_job *job, educe_answers *answers) {
    AUTO_FREE text_buffer text = {0};
    TRY(read_again(job, answers, &text));
    bool same = answers->text.bytes && text.size == answers->text.size &&
                memcmp(text.bytes, answers->text.bytes, text.size) == 0;
    return same ? EDUCE_OK : adopt(job, answers, &text, false);
}

educe_status educe_answers_open(educe_job *job, const char *path,
                                const educe_label_options *options, educe_data *data,
                                educe_answers **out) {
    if (path && !educe_would_replace(path, path))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "answers cannot be saved in %s: it is no file, or its folder is missing",
                        path);
    AUTO(answers_release) educe_answers *answers = NULL;
    TRY(ALLOCATE(job, answers, 1));
    answers->data = data;
    if (options)
        answers->options = (educe_label_options){.format = options->format,
                                                 .weighted = options->weighted,
                                                 .ignore_strand = options->ignore_strand};
    if (path)
        TRY(arena_copy(job, &answers->strings, &answers->path, path, strlen(path)));
    TRY(refresh(job, answers));
    *out = TAKE(answers);
    return EDUCE_OK;
}

/* The cells of a new row, which point into the buffers. */
typedef struct {
    VEC(sequence_text) cells;
    text_buffer written, number;
} new_row;

static void new_row_release(new_row *row) {
    free(row->cells.items);
    free(row->written.bytes);
    free(row->number.bytes);
}

static void set_cell(new_row *row, size_t column, sequence_text cell) {
    if (column != LABEL_ABSENT)
        row->cells.items[column] = cell;
}

static void place_key(const label_layout *layout, new_row *row) {
    const char *at = row->written.bytes, *end = at + row->written.size;
    for (size_t part = 0; part < layout->position_count; part++) {
        const char *tab = part + 1 < layout->position_count ? memchr(at, '\t', end - at) : NULL;
        set_cell(row, layout->positions[part], (sequence_text){at, (tab ? tab : end) - at});
        at = tab ? tab + 1 : end;
    }
}

static educe_status place_position(educe_job *job, const educe_answers *answers,
                                   const char *position, new_row *row) {
    const label_layout *layout = &answers->shape.layout;
    AUTO(sequence_reader_release) sequence_reader *reader = NULL;
    uint64_t ordinal;
    sequence_item item;
    TRY(sequence_reader_new(job, answers->data, NULL, &reader));
    TRY(sequence_parse_position(job, reader, seq_text_of(position), &ordinal));
    TRY(sequence_read(job, reader, sequence_place_of(answers->data, ordinal), &item));
    if (layout->keyed) {
        TRY(sequence_read_group_key(job, reader, &row->written));
        place_key(layout, row);
        return EDUCE_OK;
    }
    educe_position_write(answers->data, &item.position, text_writer(&row->written));
    text_format(&row->number, "%llu", (unsigned long long)item.position.number - 1);
    TRY(text_finish(job, &row->written));
    TRY(text_finish(job, &row->number));
    const char *whole = row->written.bytes, *colon = strrchr(whole, ':');
    sequence_text number = seq_text_of(colon ? colon + 1 : whole);
    sequence_text prefix = colon ? (sequence_text){whole, (size_t)(colon - whole)}
                                 : seq_text_of(educe_data_file_name(answers->data, 0));
    set_cell(row, layout->prefix, prefix);
    set_cell(row, layout->end, number);
    set_cell(row, layout->positions[0],
             layout->is_bed                   ? seq_text_of(row->number.bytes)
             : layout->prefix == LABEL_ABSENT ? seq_text_of(whole)
                                              : number);
    return EDUCE_OK;
}

static const char *line_end_of(const text_buffer *text) {
    const char *feed = memchr(text->bytes, '\n', text->size);
    if (feed)
        return feed > text->bytes && feed[-1] == '\r' ? "\r\n" : "\n";
    return memchr(text->bytes, '\r', text->size) ? "\r" : "\n";
}

static educe_status write_row(educe_job *job, const educe_answers *answers, const char *position,
                              const char *class_name, text_buffer *text) {
    const label_layout *layout = &answers->shape.layout;
    AUTO(new_row_release) new_row row = {0};
    TRY(VEC_RESIZE(job, row.cells, layout->width));
    /* BED has no empty fields: its score is 0, and any other a dot. */
    for (size_t i = 0; i < layout->width; i++)
        row.cells.items[i] = seq_text_of(!layout->is_bed ? "" : i == 4 ? "0" : ".");
    TRY(place_position(job, answers, position, &row));
    label_answer answer = label_answer_of(seq_text_of(class_name));
    set_cell(&row, layout->class_name,
             seq_text_of(answer == ANSWER_OTHER ? class_name : answers->shape.words[answer]));
    set_cell(&row, layout->weight, seq_text_of("1"));
    for (size_t i = 0; i < layout->width; i++) {
        text_add(text, &layout->separator, i > 0);
        if (layout->is_bed)
            text_add(text, row.cells.items[i].bytes, row.cells.items[i].size);
        else
            label_write_field(text, row.cells.items[i], layout->separator, layout->quoted);
    }
    text_add_string(text, line_end_of(&answers->text));
    return text_finish(job, text);
}

educe_status educe_answers_add(educe_job *job, educe_answers *answers, const char *position,
                               const char *class_name) {
    TRY(refresh(job, answers));
    const text_buffer *old = &answers->text;
    AUTO_FREE text_buffer text = {0};
    text_add(&text, old->bytes, old->size);
    if (old->size && !strchr("\r\n", old->bytes[old->size - 1]))
        text_add_string(&text, line_end_of(old));
    size_t start = text.size;
    added_row added = {.lead = start - old->size};
    TRY(write_row(job, answers, position, class_name, &text));
    TRY(arena_copy(job, &answers->strings, &added.row, text.bytes + start, text.size - start));
    TRY(VEC_RESERVE(job, answers->added, answers->added.count + 1));
    TRY(adopt(job, answers, &text, true));
    answers->added.items[answers->added.count++] = added;
    return EDUCE_OK;
}

educe_status educe_answers_undo(educe_job *job, educe_answers *answers) {
    if (!answers->added.count)
        return job_fail(job, EDUCE_BAD_INPUT, "there is no answer to undo");
    TRY(refresh(job, answers));
    const text_buffer *old = &answers->text;
    added_row last = answers->added.items[answers->added.count - 1];
    size_t size = strlen(last.row);
    for (size_t end = old->size; end >= size; end--) {
        size_t start = end - size;
        if (memcmp(old->bytes + start, last.row, size) != 0 ||
            (start && !strchr("\r\n", old->bytes[start - 1])))
            continue;
        AUTO_FREE text_buffer text = {0};
        text_add(&text, old->bytes, start - (end == old->size ? MIN(last.lead, start) : 0));
        text_add(&text, old->bytes + end, old->size - end);
        TRY(adopt(job, answers, &text, true));
        break;
    }
    answers->added.count--;
    return EDUCE_OK;
}

size_t educe_answers_count(const educe_answers *answers) {
    return answers->added.count;
}

bool educe_answers_are_keyed(const educe_answers *answers) {
    return answers->shape.layout.keyed;
}

educe_status educe_answers_labels(educe_job *job, const educe_answers *answers,
                                  educe_labels *labels, bool *any) {
    if (any)
        *any = answers->shape.label_count > 0;
    if (!answers->shape.label_count)
        return EDUCE_OK;
    return educe_labels_add_text(job, labels, answers->text.bytes, answers->text.size,
                                 name_of(answers), &answers->options);
}
