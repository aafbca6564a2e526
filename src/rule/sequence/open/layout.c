/* Looks at the start of a file to see how it divides into positions. Tables have header.c. */
#include "rule/sequence/open/sniff.h"
#include "rule/sequence/split/splitters.h"

#include <stdio.h>

enum {
    TABLE_HEAD = 32 << 10,
    NEWLINE_HEAD = 1 << 20,
    RNA_HEAD = 64 << 20, /* a chromosome may start with millions of N */
    TRACE_TAIL = 64 << 10,
    CONLLU_WIDTH = 10
};

educe_status seq_head_read(educe_job *job, seq_head *head, size_t size) {
    vec_u8 *buffer = &head->buffer;
    TRY(VEC_RESERVE(job, *buffer, size + SEQ_SLACK));
    for (bool has_line = false; !has_line;) {
        size_t known = MIN(buffer->count, size - 1);
        TRY(seq_source_peek(job, &head->file->source, known + 1, buffer->items, size,
                            &buffer->count, &head->whole));
        head->paused = !head->whole && buffer->count < size;
        has_line = !head->paused || memchr(buffer->items + known, '\n', buffer->count - known);
    }
    memset(buffer->items + buffer->count, 0, SEQ_SLACK);
    return EDUCE_OK;
}

void seq_head_release(seq_head *head) {
    free(head->buffer.items);
}

sequence_text seq_head_rest(const seq_head *head) {
    size_t start = head->file->layout.start;
    return (sequence_text){(const char *)head->buffer.items + start, head->buffer.count - start};
}

sequence_text seq_next_line(sequence_text *text, uint8_t newline) {
    const char *end = memchr(text->bytes, newline, text->size);
    sequence_text line = {text->bytes, end ? (size_t)(end - text->bytes) : text->size};
    size_t taken = line.size + (end != NULL);
    *text = (sequence_text){text->bytes + taken, text->size - taken};
    return seq_trim(line);
}

educe_status seq_add_column(educe_job *job, seq_head *head, sequence_text name) {
    AUTO_FREE vec_u8 scratch = {0};
    const char *copy = NULL;
    name = seq_trim(name);
    TRY(seq_mend(job, &name, &scratch));
    TRY(ARENA_DUPLICATE(job, head->pool, copy, name.bytes, name.size));
    return VEC_PUSH(job, head->file->columns, copy);
}

educe_status seq_add_columns(educe_job *job, seq_head *head, sequence_text names) {
    while (names.size)
        TRY(seq_add_column(job, head, seq_next_line(&names, ',')));
    return EDUCE_OK;
}

static educe_status add_numbered_columns(educe_job *job, seq_head *head, char letter, size_t from) {
    for (size_t i = 0; i < head->file->layout.width; i++) {
        char name[32];
        snprintf(name, sizeof name, "%c%zu", letter, from + i);
        TRY(seq_add_column(job, head, seq_text_of(name)));
    }
    return EDUCE_OK;
}

/* As old Macs did. A lone CR in other text is a character, but a table may have LF in its cells. */
static educe_status find_newline(educe_job *job, seq_head *head, educe_unit unit) {
    sequence_text text = seq_head_rest(head);
    const char *cr = text.size ? memchr(text.bytes, '\r', text.size - 1) : NULL;
    if (!cr || cr[1] == '\n' || memchr(text.bytes, '\n', (size_t)(cr - text.bytes)))
        return EDUCE_OK;
    if (!head->paused)
        TRY(seq_head_read(job, head, NEWLINE_HEAD));
    text = seq_head_rest(head);
    size_t returns = 0, feeds = 0;
    for (size_t i = 0; i < text.size; i++) {
        returns += text.bytes[i] == '\r';
        feeds += text.bytes[i] == '\n';
    }
    if (unit == EDUCE_UNIT_ROW ? returns > 2 * feeds : !feeds)
        head->file->layout.newline = '\r';
    return EDUCE_OK;
}

static educe_status find_bases(educe_job *job, seq_head *head, educe_data_format *format) {
    seq_layout *layout = &head->file->layout;
    sequence_text rest = seq_head_rest(head), line = {0};
    while (rest.size && !line.size)
        line = seq_next_line(&rest, layout->newline);
    if (line.size && line.bytes[0] != '>' && line.bytes[0] != ';' && line.bytes[0] != '@')
        return job_fail_at(job, EDUCE_BAD_INPUT, head->file->source.name, 0, 0,
                           "neither FASTA nor FASTQ: it should start with '>' or '@', not '%.*s'",
                           SEQ_EXCERPT(line));
    if (line.size)
        *format = line.bytes[0] == '@' ? EDUCE_DATA_FASTQ : EDUCE_DATA_FASTA;
    layout->shape = *format == EDUCE_DATA_FASTQ ? SEQ_FASTQ : SEQ_FASTA;
    return EDUCE_OK;
}

static educe_status find_rna(educe_job *job, seq_head *head) {
    char fourth;
    while (!(fourth = seq_fourth_base(seq_head_rest(head), head->file->layout.newline)) &&
           !head->whole && head->buffer.count < RNA_HEAD)
        TRY(seq_head_read(job, head, head->buffer.count * 4));
    head->file->layout.rna = fourth == 'U';
    return EDUCE_OK;
}

/* CoNLL-U Plus names its columns in its first line. */
static educe_status add_global_columns(educe_job *job, seq_head *head, sequence_text names) {
    while (names.size) {
        AUTO_FREE char *lower = NULL;
        sequence_text name = seq_next_line(&names, ' ');
        TRY(DUPLICATE(job, lower, name.bytes, name.size));
        for (size_t i = 0; i < name.size; i++)
            lower[i] = (char)seq_lower((uint8_t)lower[i]);
        if (name.size)
            TRY(seq_add_column(job, head, (sequence_text){lower, name.size}));
    }
    seq_layout *layout = &head->file->layout;
    layout->width = head->file->columns.count;
    layout->conllu = layout->width && strcmp(head->file->columns.items[0], "id") == 0;
    return EDUCE_OK;
}

static educe_status find_conll(educe_job *job, seq_head *head, const char *names) {
    seq_layout *layout = &head->file->layout;
    sequence_text rest = seq_head_rest(head), line = {0};
    bool tabbed = memchr(rest.bytes, '\t', rest.size);
    layout->shape = SEQ_CONLL;
    layout->separator = tabbed ? '\t' : ' ';
    layout->spaced = !tabbed;
    static const char GLOBAL[] = "# global.columns =";
    if (!names && seq_text_starts(rest, GLOBAL)) {
        line = seq_next_line(&rest, layout->newline);
        return add_global_columns(
            job, head, (sequence_text){line.bytes + strlen(GLOBAL), line.size - strlen(GLOBAL)});
    }
    size_t first_width = 0; /* of a line that starts with a number */
    while (rest.size) {
        line = seq_next_line(&rest, layout->newline);
        size_t width = 0;
        bool numbered = line.size && seq_is_digit(*line.bytes);
        while (line.size && (width || !seq_is_conll_comment(line, tabbed)))
            width += seq_next_line(&line, layout->separator).size || tabbed;
        layout->width = MAX(layout->width, width);
        first_width = first_width || !numbered ? first_width : width;
    }
    layout->conllu = tabbed && first_width == CONLLU_WIDTH;
    if (!names && tabbed && (layout->conllu || layout->width == CONLLU_WIDTH))
        names = "id,form,lemma,upos,xpos,feats,head,deprel,deps,misc";
    if (!names)
        return add_numbered_columns(job, head, 'c', 1);
    TRY(seq_add_columns(job, head, seq_text_of(names)));
    layout->width = head->file->columns.count;
    return EDUCE_OK;
}

/* The last section names the propositions, unless it lists operators or holds traces. */
static educe_status add_propositions(educe_job *job, seq_head *head) {
    seq_file *file = head->file;
    uint64_t size;
    size_t got;
    AUTO_FREE uint8_t *tail = NULL;
    TRY(seq_source_keep_all(job, &file->source, &size));
    TRY(ALLOCATE(job, tail, TRACE_TAIL));
    TRY(seq_source_read(job, &file->source, size - MIN(size, TRACE_TAIL), tail, TRACE_TAIL, &got));
    sequence_text rest = {(const char *)tail, got}, names = {0};
    for (bool divided = false; rest.size;) {
        sequence_text line = seq_next_line(&rest, file->layout.newline);
        if (!line.size)
            continue;
        names = divided && !seq_is_trace_divider(line) ? line : names;
        divided = seq_is_trace_divider(line);
    }
    if (names.size && !seq_is_digit(names.bytes[0]) && !memchr(names.bytes, '&', names.size) &&
        !memchr(names.bytes, '!', names.size))
        TRY(seq_add_columns(job, head, names));
    if (file->columns.count == file->layout.width)
        return EDUCE_OK;
    file->columns.count = 0;
    return add_numbered_columns(job, head, 'p', 0);
}

static educe_status find_trace(educe_job *job, seq_head *head, const char *names) {
    seq_layout *layout = &head->file->layout;
    layout->shape = SEQ_TRACE;
    layout->separator = ',';
    sequence_text rest = seq_head_rest(head), line = {0};
    while (rest.size && (!line.size || seq_is_trace_divider(line)))
        line = seq_next_line(&rest, layout->newline);
    for (sequence_text step = line.size ? seq_next_line(&line, ';') : line; step.size;
         layout->width++)
        seq_next_line(&step, ',');
    TRY(names ? seq_add_columns(job, head, seq_text_of(names)) : add_propositions(job, head));
    layout->width = head->file->columns.count;
    return seq_add_column(job, head, seq_text_of("label"));
}

educe_status seq_find_layout(educe_job *job, arena *pool, seq_file *file, educe_unit unit,
                             educe_data_format *format, const educe_data_options *options) {
    seq_layout *layout = &file->layout;
    *layout = (seq_layout){.shape = SEQ_BYTES, .start_line = 1, .newline = '\n'};
    if (unit == EDUCE_UNIT_BYTE)
        return EDUCE_OK;
    if (*format == EDUCE_DATA_XES) {
        *layout = (seq_layout){SEQ_LINES, .start_line = 1, .newline = '\n', .traced = true,
                               .members = SEQ_JSON};
        return seq_source_read_as_xes(job, &file->source);
    }
    AUTO(seq_head_release) seq_head head = {.file = file, .pool = pool};
    TRY(seq_head_read(job, &head, unit == EDUCE_UNIT_ROW ? TABLE_HEAD : SEQ_TEXT_HEAD));
    TRY(seq_refuse_other_formats(job, &head, unit == EDUCE_UNIT_ROW && !options->unit));
    if (seq_text_starts(seq_head_rest(&head), "\xef\xbb\xbf"))
        layout->start = 3;
    if (unit >= EDUCE_UNIT_LINE)
        TRY(find_newline(job, &head, unit));
    if (unit <= EDUCE_UNIT_LINE) {
        layout->shape = unit == EDUCE_UNIT_CHAR   ? SEQ_CHARS
                        : unit == EDUCE_UNIT_WORD ? SEQ_WORDS
                                                  : SEQ_LINES;
        if (unit == EDUCE_UNIT_LINE && *format == EDUCE_DATA_TEXT && !options->format &&
            seq_looks_like_json_lines(seq_head_rest(&head)))
            *format = EDUCE_DATA_JSONL;
        layout->members = *format == EDUCE_DATA_JSONL    ? SEQ_JSON
                          : *format == EDUCE_DATA_LOGFMT ? SEQ_LOGFMT
                                                         : SEQ_NO_MEMBERS;
        return EDUCE_OK;
    }
    if (unit == EDUCE_UNIT_BASE) {
        TRY(find_bases(job, &head, format));
        return options->reverse_strand ? find_rna(job, &head) : EDUCE_OK;
    }
    if (*format == EDUCE_DATA_CONLL)
        return find_conll(job, &head, options->columns);
    if (*format == EDUCE_DATA_TRACE)
        return find_trace(job, &head, options->columns);
    return seq_find_header(job, &head, format, options);
}
