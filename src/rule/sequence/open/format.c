/* Settles the unit and the format: by the options, then by the ending of a file's name, and then by
 * its first lines. */
#include "rule/sequence/open/sniff.h"
#include "rule/sequence/values/lookup.h"

static bool strip_ending(sequence_text *name, const char *ending) {
    size_t size = strlen(ending);
    bool found =
        name->size > size && strncasecmp(name->bytes + name->size - size, ending, size) == 0;
    name->size -= found ? size : 0;
    return found;
}

educe_data_format seq_format_by_name(const char *path) {
    static const struct {
        const char *endings[10];
        educe_data_format format;
    } FORMATS[] = {
        {{".csv"}, EDUCE_DATA_CSV},
        {{".tsv"}, EDUCE_DATA_TSV},
        {{".conll", ".conllu", ".conllup"}, EDUCE_DATA_CONLL},
        {{".trace"}, EDUCE_DATA_TRACE},
        {{".fa", ".fasta", ".fna", ".ffn", ".faa", ".frn", ".fas", ".fsa", ".mfa", ".pep"},
         EDUCE_DATA_FASTA},
        {{".fq", ".fastq"}, EDUCE_DATA_FASTQ},
        {{".jsonl", ".ndjson"}, EDUCE_DATA_JSONL},
        {{".logfmt"}, EDUCE_DATA_LOGFMT},
        {{".xes"}, EDUCE_DATA_XES}};
    sequence_text name = seq_text_of(path);
    if (!strip_ending(&name, ".gz") && !strip_ending(&name, ".bgz"))
        strip_ending(&name, ".zst");
    for (size_t i = 0; i < COUNT_OF(FORMATS); i++)
        for (size_t e = 0; e < COUNT_OF(FORMATS->endings) && FORMATS[i].endings[e]; e++)
            if (strip_ending(&name, FORMATS[i].endings[e]))
                return FORMATS[i].format;
    return EDUCE_DATA_TEXT;
}

static educe_unit usual_unit(educe_data_format format) {
    switch (format) {
    case EDUCE_DATA_TEXT:
    case EDUCE_DATA_JSONL:
    case EDUCE_DATA_LOGFMT:
        return EDUCE_UNIT_LINE;
    case EDUCE_DATA_FASTA:
    case EDUCE_DATA_FASTQ:
        return EDUCE_UNIT_BASE;
    default:
        return EDUCE_UNIT_ROW;
    }
}

/* Debuggers write logs that end in .trace too. Options that only lines can have settle the unit. */
static educe_status guess_format(educe_job *job, seq_file *file, const educe_data_options *options,
                                 educe_data_format *format) {
    *format = seq_format_by_name(file->source.name);
    if (*format != EDUCE_DATA_TRACE && *format != EDUCE_DATA_TEXT)
        return EDUCE_OK;
    AUTO(seq_head_release) seq_head head = {.file = file};
    TRY(seq_head_read(job, &head, SEQ_TEXT_HEAD));
    TRY(seq_refuse_other_formats(job, &head, true));
    sequence_text start = seq_head_rest(&head);
    bool has_lines =
        options->group_by || options->sort_by || options->continuation || options->event_start;
    if (*format == EDUCE_DATA_TRACE && !seq_looks_like_traces(start))
        *format = EDUCE_DATA_TEXT;
    if (*format == EDUCE_DATA_TEXT && !has_lines && seq_looks_like_bases(start))
        *format = EDUCE_DATA_FASTA;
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
        TRY(guess_format(job, file, options, &format));
        if (format == EDUCE_DATA_TEXT && file->source.standard_input)
            continue;
        if (witness && usual_unit(format) != data->unit)
            return job_fail(job, EDUCE_BAD_INPUT, "%s has %ss but %s has %ss; choose with --unit",
                            witness, SEQ_UNIT_NAMES[data->unit], file->source.name,
                            SEQ_UNIT_NAMES[usual_unit(format)]);
        data->unit = usual_unit(format);
        if (file > data->files)
            seq_source_rest(&file->source);
        witness = file->source.name;
    }
    if (data->unit == EDUCE_UNIT_AUTO)
        data->unit = EDUCE_UNIT_LINE;
    if (data->unit == EDUCE_UNIT_LINE &&
        (options->columns || options->separator || options->header_line))
        data->unit = EDUCE_UNIT_ROW;
    return EDUCE_OK;
}

bool seq_format_has_unit(educe_data_format format, educe_unit unit) {
    return format == EDUCE_DATA_TEXT ? unit <= EDUCE_UNIT_LINE : usual_unit(format) == unit;
}

static educe_status check_options(educe_job *job, const educe_data *data,
                                  const educe_data_options *options) {
    educe_unit unit = data->unit;
    const char *misplaced = NULL;
    if (options->format != EDUCE_DATA_AUTO && !seq_format_has_unit(options->format, unit))
        misplaced = "that --data-format";
    if (unit != EDUCE_UNIT_ROW && unit != EDUCE_UNIT_LINE && unit != EDUCE_UNIT_WORD)
        misplaced = options->group_by  ? "--group-by"
                    : options->sort_by ? "--sort-by"
                    : options->time    ? "--time"
                    : *options->fields ? "--fields"
                                       : misplaced;
    if ((options->continuation || options->event_start) && unit != EDUCE_UNIT_LINE)
        misplaced = options->continuation ? "--continuation" : "--event-start";
    if ((options->columns || options->separator || options->header_line) && unit != EDUCE_UNIT_ROW)
        misplaced = "an option for tables";
    if (options->reverse_strand && unit != EDUCE_UNIT_BASE)
        misplaced = "--reverse-strand";
    if (misplaced)
        return job_fail(job, EDUCE_BAD_INPUT, "%s does not go with the unit %s", misplaced,
                        SEQ_UNIT_NAMES[unit]);
    if (options->continuation && options->event_start)
        return job_fail(job, EDUCE_BAD_INPUT, "give --continuation or --event-start, not both");
    if (options->follow && data->file_count > 1)
        return job_fail(job, EDUCE_BAD_INPUT, "--follow takes one file");
    if (options->separator && strchr("\"\r\n", options->separator))
        return job_fail(job, EDUCE_BAD_INPUT, "a quote or a line end cannot separate cells");
    return EDUCE_OK;
}

static educe_status remember_prologue(educe_job *job, seq_file *file) {
    vec_u8 *prologue = &file->source.follower->prologue;
    TRY(VEC_RESERVE(job, *prologue, file->layout.start));
    return seq_source_read(job, &file->source, 0, prologue->items, file->layout.start,
                           &prologue->count);
}

static educe_status lay_out(educe_job *job, educe_data *data, seq_file *file,
                            const educe_data_options *options) {
    educe_data_format format = options->format;
    if (format == EDUCE_DATA_AUTO)
        format = seq_format_by_name(file->source.name);
    if (!seq_format_has_unit(format, data->unit))
        format = data->unit == EDUCE_UNIT_ROW    ? EDUCE_DATA_AUTO
                 : data->unit == EDUCE_UNIT_BASE ? EDUCE_DATA_FASTA
                                                 : EDUCE_DATA_TEXT;
    if (data->has_tokens)
        file->layout = (seq_layout){SEQ_TOKENS, .start_line = 1, .newline = '\0'};
    else
        TRY(seq_find_layout(job, &data->pool, file, data->unit, &format, options));
    if (file->source.follower && file->layout.shape == SEQ_TABLE)
        TRY(remember_prologue(job, file));
    if (file == data->files)
        data->format = format;
    else
        seq_source_rest(&file->source);
    const seq_layout *first = &data->files->layout;
    if ((file->layout.shape != first->shape && !seq_has_bases(first)) ||
        file->layout.traced != first->traced)
        return job_fail(job, EDUCE_BAD_INPUT, "%s and %s have different formats",
                        data->files->source.name, file->source.name);
    file->layout.join = data->join.code ? &data->join : NULL;
    file->layout.join_picks_starts = options->event_start;
    file->marks.computed = file->layout.shape == SEQ_BYTES;
    file->layout.columns = &data->columns;
    return EDUCE_OK;
}

/* A log may be empty or start with other lines, so one file's fields speak for those beside it. */
static educe_status share_layouts(educe_job *job, educe_data *data) {
    seq_file *end = data->files + data->file_count;
    seq_member_syntax members = SEQ_NO_MEMBERS;
    bool rna = false;
    for (const seq_file *file = data->files; file < end; file++) {
        if (members && file->layout.members && file->layout.members != members)
            return job_fail(job, EDUCE_BAD_INPUT,
                            "%s and the files before it have different formats", file->source.name);
        members = members ? members : file->layout.members;
        rna |= file->layout.rna;
    }
    for (seq_file *file = data->files; file < end; file++)
        file->layout.members = members;
    if (members && data->format == EDUCE_DATA_TEXT)
        data->format = members == SEQ_JSON ? EDUCE_DATA_JSONL : EDUCE_DATA_LOGFMT;
    if (rna && data->strand)
        data->strand = SEQ_REVERSE_RNA;
    return EDUCE_OK;
}

educe_status seq_find_formats(educe_job *job, educe_data *data, const educe_data_options *options) {
    if (options->follow)
        TRY(seq_source_follow(job, &data->files->source));
    TRY(settle_unit(job, data, options));
    TRY(check_options(job, data, options));
    data->strand = options->reverse_strand ? SEQ_REVERSE_DNA : SEQ_FORWARD;
    const char *join = options->continuation ? options->continuation : options->event_start;
    if (join)
        TRY(seq_regex_compile(job, seq_pattern_of(join), data->unit, &data->join, NULL));
    for (size_t i = 0; i < data->file_count; i++)
        TRY(lay_out(job, data, &data->files[i], options));
    return share_layouts(job, data);
}
