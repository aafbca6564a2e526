/* Looks at the start of a file to see how it divides into positions. Tables have header.c. */
#include "sequence/header.h"
#include "sequence/split/splitters.h"

#include <stdio.h>

enum {
    TEXT_HEAD = 4 << 10,
    TABLE_HEAD = 32 << 10,
    NEWLINE_HEAD = 1 << 20,
    TRACE_TAIL = 64 << 10,
    CONLLU_WIDTH = 10
};

educe_status seq_head_read(educe_job *job, seq_head *head, size_t size) {
    TRY(VEC_RESERVE(job, head->buffer, size + SEQ_SLACK));
    TRY(seq_source_read(job, &head->file->source, 0, head->buffer.items, size,
                        &head->buffer.count));
    memset(head->buffer.items + head->buffer.count, 0, SEQ_SLACK);
    head->whole = head->buffer.count < size;
    return EDUCE_OK;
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

/* Read as text, these would give a wrong answer without a word. */
static educe_status refuse_other_encodings(educe_job *job, const seq_head *head) {
    static const struct {
        const char *magic, *message;
    } KNOWN[] = {
        {"\xff\xfe", "this is UTF-16 text; save it as UTF-8, or pipe it through iconv -f UTF-16"},
        {"\xfe\xff", "this is UTF-16 text; save it as UTF-8, or pipe it through iconv -f UTF-16"},
        {"\xfd\x37zXZ", "this is an xz archive; pipe it through xz -dc"},
        {"BZh91AY&SY", "this is a bzip2 archive; pipe it through bzip2 -dc"},
        {"PK\x03\x04", "this is a zip archive or a spreadsheet; unpack it, or save it as CSV"},
        {"\x1f\x8b\x08", "this is gzip data, in memory or in another archive; unpack it first"},
    };
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        if (seq_text_starts(seq_head_rest(head), KNOWN[i].magic))
            return job_fail_at(job, EDUCE_BAD_INPUT, head->file->source.name, 0, 0, "%s",
                               KNOWN[i].message);
    return EDUCE_OK;
}

/* As old Macs did. A lone CR in other text is a character, but a table may have LF in its cells. */
static educe_status find_newline(educe_job *job, seq_head *head, educe_unit unit) {
    sequence_text text = seq_head_rest(head);
    const char *cr = text.size ? memchr(text.bytes, '\r', text.size - 1) : NULL;
    if (!cr || cr[1] == '\n' || memchr(text.bytes, '\n', (size_t)(cr - text.bytes)))
        return EDUCE_OK;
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

static educe_status find_conll(educe_job *job, seq_head *head, const char *names) {
    seq_layout *layout = &head->file->layout;
    sequence_text rest = seq_head_rest(head), line = {0};
    bool tabbed = memchr(rest.bytes, '\t', rest.size);
    layout->shape = SEQ_CONLL;
    layout->separator = tabbed ? '\t' : ' ';
    layout->padded = !tabbed;
    while (rest.size) {
        line = seq_next_line(&rest, layout->newline);
        size_t width = 0;
        while (line.size && (width || !seq_is_conll_comment(line, tabbed)))
            width += seq_next_line(&line, layout->separator).size || tabbed;
        layout->width = MAX(layout->width, width);
    }
    if (!names && tabbed && layout->width == CONLLU_WIDTH)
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
    layout->padded = true;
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

static void head_release(seq_head *head) {
    free(head->buffer.items);
}

educe_status seq_find_layout(educe_job *job, arena *pool, seq_file *file, educe_unit unit,
                             educe_data_format *format, const educe_data_options *options) {
    seq_layout *layout = &file->layout;
    *layout = (seq_layout){.shape = SEQ_BYTES, .start_line = 1, .newline = '\n'};
    if (unit == EDUCE_UNIT_BYTE)
        return EDUCE_OK;
    AUTO(head_release) seq_head head = {.file = file, .pool = pool};
    TRY(seq_head_read(job, &head, unit == EDUCE_UNIT_ROW ? TABLE_HEAD : TEXT_HEAD));
    TRY(refuse_other_encodings(job, &head));
    if (seq_text_starts(seq_head_rest(&head), "\xef\xbb\xbf"))
        layout->start = 3;
    if (unit >= EDUCE_UNIT_LINE)
        TRY(find_newline(job, &head, unit));
    if (*format == EDUCE_DATA_TEXT) {
        layout->shape = unit == EDUCE_UNIT_CHAR   ? SEQ_CHARS
                        : unit == EDUCE_UNIT_WORD ? SEQ_WORDS
                                                  : SEQ_LINES;
        return EDUCE_OK;
    }
    if (unit == EDUCE_UNIT_BASE)
        return find_bases(job, &head, format);
    if (*format == EDUCE_DATA_CONLL)
        return find_conll(job, &head, options->columns);
    if (*format == EDUCE_DATA_TRACE)
        return find_trace(job, &head, options->columns);
    return seq_find_header(job, &head, format, options);
}
