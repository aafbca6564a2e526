/* Opens data: settles the unit and the format, and joins the files' columns. */
#include "sequence/data.h"

#include "sequence/reader.h"

enum {
    CHUNK_BYTES = 256 << 10,
    MARK_BYTES = 8 << 10,
    LISTED_COLUMNS = 12
};

static const char *const UNIT_NAMES[] = {"auto", "byte", "char", "word", "line", "row", "base"};

static bool strip_ending(sequence_text *name, const char *ending) {
    size_t size = strlen(ending);
    bool found =
        name->size > size && strncasecmp(name->bytes + name->size - size, ending, size) == 0;
    name->size -= found ? size : 0;
    return found;
}

static educe_data_format format_by_name(const char *path) {
    static const struct {
        const char *ending;
        educe_data_format format;
    } ENDINGS[] = {{".csv", EDUCE_DATA_CSV},     {".tsv", EDUCE_DATA_TSV},
                   {".conll", EDUCE_DATA_CONLL}, {".conllu", EDUCE_DATA_CONLL},
                   {".trace", EDUCE_DATA_TRACE}, {".fa", EDUCE_DATA_FASTA},
                   {".fasta", EDUCE_DATA_FASTA}, {".fna", EDUCE_DATA_FASTA},
                   {".fq", EDUCE_DATA_FASTQ},    {".fastq", EDUCE_DATA_FASTQ}};
    sequence_text name = seq_text_of(path);
    if (!strip_ending(&name, ".gz"))
        strip_ending(&name, ".zst");
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++)
        if (strip_ending(&name, ENDINGS[i].ending))
            return ENDINGS[i].format;
    return EDUCE_DATA_TEXT;
}

static educe_unit usual_unit(educe_data_format format) {
    return format == EDUCE_DATA_TEXT    ? EDUCE_UNIT_LINE
           : format >= EDUCE_DATA_FASTA ? EDUCE_UNIT_BASE
                                        : EDUCE_UNIT_ROW;
}

/* Debuggers write logs that end in .trace too. */
static educe_status settle_named_format(educe_job *job, seq_file *file, educe_data_format *format) {
    *format = format_by_name(file->source.name);
    if (*format != EDUCE_DATA_TRACE)
        return EDUCE_OK;
    char head[64] = {0};
    size_t got;
    TRY(seq_source_read(job, &file->source, 0, (uint8_t *)head, sizeof head - 1, &got));
    size_t at = strspn(head, "\xef\xbb\xbf \t\r\n-");
    bool steps = (head[at] == '0' || head[at] == '1') && strchr(",;\r\n", head[at + 1]);
    *format = steps ? EDUCE_DATA_TRACE : EDUCE_DATA_TEXT;
    return EDUCE_OK;
}

/* Standard input, which has no ending to go by, follows the files beside it. */
static educe_status settle_unit(educe_job *job, educe_data *data,
                                const educe_data_options *options) {
    data->unit = options->unit;
    if (data->unit == EDUCE_UNIT_AUTO && options->format != EDUCE_DATA_AUTO)
        data->unit = usual_unit(options->format);
    if (data->unit != EDUCE_UNIT_AUTO)
        return EDUCE_OK;
    const char *witness = NULL;
    for (seq_file *file = data->files; file < data->files + data->file_count; file++) {
        educe_data_format format;
        TRY(settle_named_format(job, file, &format));
        if (format == EDUCE_DATA_TEXT && file->source.standard_input)
            continue;
        if (witness && usual_unit(format) != data->unit)
            return job_fail(job, EDUCE_BAD_INPUT, "%s has %ss but %s has %ss; choose with --unit",
                            witness, UNIT_NAMES[data->unit], file->source.name,
                            UNIT_NAMES[usual_unit(format)]);
        data->unit = usual_unit(format);
        witness = file->source.name;
    }
    if (data->unit == EDUCE_UNIT_AUTO)
        data->unit = EDUCE_UNIT_LINE;
    if (data->unit == EDUCE_UNIT_LINE &&
        (options->columns || options->separator || options->header_line))
        data->unit = EDUCE_UNIT_ROW;
    return EDUCE_OK;
}

static bool format_has_unit(educe_data_format format, educe_unit unit) {
    return format == EDUCE_DATA_TEXT ? unit <= EDUCE_UNIT_LINE : usual_unit(format) == unit;
}

static educe_status check_options(educe_job *job, const educe_data *data,
                                  const educe_data_options *options) {
    educe_unit unit = data->unit;
    const char *misplaced = NULL;
    if (options->format != EDUCE_DATA_AUTO && !format_has_unit(options->format, unit))
        misplaced = "that --data-format";
    if ((options->group_by || options->sort_by) && unit != EDUCE_UNIT_ROW &&
        unit != EDUCE_UNIT_LINE && unit != EDUCE_UNIT_WORD)
        misplaced = options->group_by ? "--group-by" : "--sort-by";
    if ((options->continuation || options->event_start) && unit != EDUCE_UNIT_LINE)
        misplaced = options->continuation ? "--continuation" : "--event-start";
    if ((options->columns || options->separator || options->header_line) && unit != EDUCE_UNIT_ROW)
        misplaced = "an option for tables";
    if (options->reverse_strand && unit != EDUCE_UNIT_BASE)
        misplaced = "--reverse-strand";
    if (misplaced)
        return job_fail(job, EDUCE_BAD_INPUT, "%s does not go with the unit %s", misplaced,
                        UNIT_NAMES[unit]);
    if (options->continuation && options->event_start)
        return job_fail(job, EDUCE_BAD_INPUT, "give --continuation or --event-start, not both");
    if (options->separator && strchr("\"\r\n", options->separator))
        return job_fail(job, EDUCE_BAD_INPUT, "a quote or a line end cannot separate cells");
    return EDUCE_OK;
}

static educe_status lay_out(educe_job *job, educe_data *data, seq_file *file,
                            const educe_data_options *options) {
    educe_data_format format = options->format;
    if (format == EDUCE_DATA_AUTO)
        format = format_by_name(file->source.name);
    if (!format_has_unit(format, data->unit))
        format = data->unit == EDUCE_UNIT_ROW    ? EDUCE_DATA_AUTO
                 : data->unit == EDUCE_UNIT_BASE ? EDUCE_DATA_FASTA
                                                 : EDUCE_DATA_TEXT;
    TRY(seq_find_layout(job, &data->pool, file, data->unit, &format, options));
    if (file == data->files)
        data->format = format;
    else
        seq_source_rest(&file->source);
    const seq_layout *first = &data->files->layout;
    if (file->layout.shape != first->shape && !seq_has_bases(first))
        return job_fail(job, EDUCE_BAD_INPUT, "%s and %s have different formats",
                        data->files->source.name, file->source.name);
    file->layout.join = data->join.code ? &data->join : NULL;
    file->layout.join_picks_starts = options->event_start;
    file->marks.computed = file->layout.shape == SEQ_BYTES;
    if (!data->columns.count)
        data->columns = file->columns;
    return EDUCE_OK;
}

static size_t count_named(const seq_columns *columns, const char *name,
                          int (*compare)(const char *, const char *), size_t *last) {
    size_t count = 0;
    for (size_t i = 0; i < columns->count; i++)
        if (compare(columns->items[i], name) == 0) {
            *last = i;
            count++;
        }
    return count;
}

static educe_status fail_unknown_column(educe_job *job, const seq_columns *columns,
                                        const char *file, const char *name) {
    int nearest = educe_suggest(name, columns->items, columns->count);
    if (nearest >= 0)
        return job_fail(job, EDUCE_BAD_INPUT, "unknown column '%s' in %s; did you mean '%s'?", name,
                        file, columns->items[nearest]);
    AUTO_FREE text_buffer known = {0};
    for (size_t i = 0; i < MIN(columns->count, LISTED_COLUMNS); i++)
        text_format(&known, "%s'%.60s'", i ? ", " : "", columns->items[i]);
    text_add_string(&known, columns->count > LISTED_COLUMNS ? ", ..."
                            : columns->count                ? ""
                                                            : "none");
    TRY(text_finish(job, &known));
    return job_fail(job, EDUCE_BAD_INPUT, "unknown column '%s' in %s, which has %s", name, file,
                    known.bytes);
}

static educe_status find_named(educe_job *job, const seq_columns *columns, const char *file,
                               const char *name, size_t *column) {
    size_t count = count_named(columns, name, strcmp, column);
    if (!count)
        count = count_named(columns, name, strcasecmp, column);
    if (count > 1)
        return job_fail(job, EDUCE_BAD_INPUT, "%s has %zu columns named '%s'", file, count, name);
    return count ? EDUCE_OK : fail_unknown_column(job, columns, file, name);
}

educe_status sequence_find_column(educe_job *job, const educe_data *data, const char *name,
                                  size_t *column) {
    if (data->unit != EDUCE_UNIT_ROW)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "there is no column '%s': the unit is %s, and only --unit row has columns",
                        name, UNIT_NAMES[data->unit]);
    return find_named(job, &data->columns, data->files->source.name, name, column);
}

static educe_status join_columns(educe_job *job, educe_data *data, seq_file *file) {
    TRY(ARENA_ALLOCATE(job, &data->pool, file->cell_of_column, data->columns.count));
    for (size_t i = 0; i < data->columns.count && file->columns.count; i++) {
        const char *name = data->columns.items[i];
        file->cell_of_column[i] = i;
        if (i >= file->columns.count || strcmp(file->columns.items[i], name) != 0)
            TRY(find_named(job, &file->columns, file->source.name, name, &file->cell_of_column[i]));
    }
    return EDUCE_OK;
}

static bool strip_slashes(sequence_text *text) {
    bool found = text->size >= 2 && text->bytes[0] == '/' && text->bytes[text->size - 1] == '/';
    if (found)
        *text = (sequence_text){text->bytes + 1, text->size - 2};
    return found;
}

static educe_status read_key(educe_job *job, educe_data *data, const char *given, seq_key *key) {
    if (!given)
        return EDUCE_OK;
    TRY(ARENA_DUPLICATE(job, &data->pool, key->text, given, strlen(given)));
    sequence_text pattern = seq_text_of(given);
    if (strip_slashes(&pattern))
        return seq_regex_compile(job, pattern, data->unit, &key->regex, NULL);
    if (data->unit != EDUCE_UNIT_ROW)
        return job_fail(job, EDUCE_BAD_INPUT,
                        "a %s has no column '%s'; give a /regex/ with a capture, or --unit row",
                        UNIT_NAMES[data->unit], given);
    return sequence_find_column(job, data, given, &key->column);
}

static educe_status configure(educe_job *job, educe_data *data, const educe_data_options *options) {
    if (options->unit > EDUCE_UNIT_BASE || options->format > EDUCE_DATA_FASTQ)
        return job_fail(job, EDUCE_BAD_INPUT, "unknown unit or format");
    TRY(settle_unit(job, data, options));
    TRY(check_options(job, data, options));
    data->reverse_strand = options->reverse_strand;
    const char *join = options->continuation ? options->continuation : options->event_start;
    if (join) {
        sequence_text pattern = seq_text_of(join);
        strip_slashes(&pattern);
        TRY(seq_regex_compile(job, pattern, data->unit, &data->join, NULL));
    }
    for (size_t i = 0; i < data->file_count; i++)
        TRY(lay_out(job, data, &data->files[i], options));
    for (size_t i = 0; i < data->file_count; i++)
        TRY(join_columns(job, data, &data->files[i]));
    if (options->sort_by && data->files->layout.shape >= SEQ_CONLL && !options->group_by)
        return job_fail(job, EDUCE_BAD_INPUT, "--sort-by would mix up the records; add --group-by");
    TRY(read_key(job, data, options->group_by, &data->group));
    return read_key(job, data, options->sort_by, &data->sort);
}

static void data_release(educe_data **data) {
    educe_data_free(*data);
}

static educe_status data_new(educe_job *job, size_t files, educe_data **out) {
    TRY(ALLOCATE(job, *out, 1));
    educe_data *data = *out;
    data->group.column = data->sort.column = SEQUENCE_NO_COLUMN;
    data->chunk_bytes = CHUNK_BYTES;
    data->mark_bytes = MARK_BYTES;
    TRY(ALLOCATE(job, data->files, files));
    for (; data->file_count < files; data->file_count++) {
        seq_file *file = &data->files[data->file_count];
        seq_source_from_memory(NULL, 0, "the data", &file->source);
        file->first = data->file_count ? UINT64_MAX : 0;
    }
    return EDUCE_OK;
}

static const educe_data_options DEFAULTS = {0};

educe_status educe_data_open(educe_job *job, const char *const *paths, size_t count,
                             const educe_data_options *options, educe_data **out) {
    if (!count)
        return job_fail(job, EDUCE_BAD_INPUT, "no data file was given");
    AUTO(data_release) educe_data *data = NULL;
    TRY(data_new(job, count, &data));
    bool took_standard_input = false;
    for (size_t i = 0; i < count; i++) {
        const char *name = "standard input";
        if (strcmp(paths[i], "-") != 0)
            TRY(ARENA_DUPLICATE(job, &data->pool, name, paths[i], strlen(paths[i])));
        else if (took_standard_input)
            return job_fail(job, EDUCE_BAD_INPUT, "only one input can be standard input");
        else
            took_standard_input = true;
        TRY(seq_source_open(job, paths[i], name, &data->files[i].source));
    }
    TRY(configure(job, data, options ? options : &DEFAULTS));
    *out = TAKE(data);
    return EDUCE_OK;
}

educe_status educe_data_from_bytes(educe_job *job, const void *bytes, size_t size,
                                   const educe_data_options *options, educe_data **out) {
    AUTO(data_release) educe_data *data = NULL;
    TRY(data_new(job, 1, &data));
    seq_source_from_memory(bytes, size, "the data", &data->files->source);
    TRY(configure(job, data, options ? options : &DEFAULTS));
    *out = TAKE(data);
    return EDUCE_OK;
}

educe_status educe_data_from_tokens(educe_job *job, const char *const *tokens, size_t count,
                                    const educe_data_options *options, educe_data **out) {
    educe_data_options words = options ? *options : DEFAULTS;
    if (words.unit != EDUCE_UNIT_AUTO && words.unit != EDUCE_UNIT_WORD)
        return job_fail(job, EDUCE_BAD_INPUT, "the unit of tokens is word");
    words.unit = EDUCE_UNIT_WORD;
    AUTO(data_release) educe_data *data = NULL;
    TRY(data_new(job, 1, &data));
    TRY(configure(job, data, &words));
    size_t size = 0;
    for (size_t i = 0; i < count; i++)
        size += strlen(tokens[i]) + 1;
    char *joined;
    TRY(ARENA_ALLOCATE(job, &data->pool, joined, size));
    seq_source_from_memory(joined, size, "the tokens", &data->files->source);
    for (size_t i = 0; i < count; i++)
        joined = stpcpy(joined, tokens[i]) + 1;
    data->files->layout.shape = SEQ_TOKENS;
    data->files->layout.newline = '\0';
    *out = TAKE(data);
    return EDUCE_OK;
}

void educe_data_free(educe_data *data) {
    if (!data)
        return;
    sequence_reader_release(&data->reader);
    for (size_t i = 0; i < data->file_count; i++) {
        seq_file *file = &data->files[i];
        seq_source_release(&file->source);
        seq_marks_release(&file->marks);
        seq_names_release(&file->names);
        free(file->columns.items);
    }
    free(data->files);
    seq_regex_release(&data->group.regex);
    seq_regex_release(&data->sort.regex);
    seq_regex_release(&data->join);
    seq_arrangement_release(&data->arrangement);
    interner_release(&data->record_names);
    arena_release(&data->pool);
    free(data);
}

educe_unit educe_data_get_unit(const educe_data *data) {
    return data->unit;
}

educe_data_format educe_data_get_format(const educe_data *data) {
    return data->format;
}

size_t educe_data_file_count(const educe_data *data) {
    return data->file_count;
}

const char *educe_data_file_name(const educe_data *data, size_t file) {
    return file < data->file_count ? data->files[file].source.name : NULL;
}

size_t educe_data_column_count(const educe_data *data) {
    return data->columns.count;
}

const char *educe_data_column_name(const educe_data *data, size_t column) {
    return column < data->columns.count ? data->columns.items[column] : NULL;
}

bool sequence_is_rearranged(const educe_data *data) {
    return data->group.text || data->sort.text || data->reverse_strand;
}

bool sequence_has_records(const educe_data *data) {
    return data->group.text || data->format >= EDUCE_DATA_CONLL;
}

uint64_t sequence_count(const educe_data *data) {
    return data->count;
}

size_t sequence_group_column(const educe_data *data) {
    return data->group.column;
}

const char *sequence_group_pattern(const educe_data *data) {
    return data->group.regex.text;
}

size_t sequence_label_column(const educe_data *data) {
    return data->format == EDUCE_DATA_TRACE ? data->columns.count - 1 : SEQUENCE_NO_COLUMN;
}

sequence_text sequence_header(const educe_data *data, size_t file) {
    return data->files[file].header.bytes ? data->files[file].header : seq_text_of("");
}

char sequence_separator(const educe_data *data, size_t file) {
    return (char)data->files[file].layout.separator;
}

bool sequence_has_decimal_comma(const educe_data *data, size_t file) {
    return data->files[file].layout.decimal_comma;
}
