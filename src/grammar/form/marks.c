#include "grammar/form/marks.h"

const char *const indent_mark_names[3] = {"NEWLINE", "INDENT", "DEDENT"};
const char *const checksum_names[CHECKSUM_KINDS] = {"crc32", "adler32", "sum", "negsum", "xor"};
const char *const sign_role_names[SIGN_ROLES] = {"comment", "quote",    "long",
                                                 "join",    "continue", "hang"};

static const struct {
    const char *name;
    numeral named;
} numerals[] = {
    {"u8", {NUMERAL_BIG_ENDIAN, 1}},
    {"u16be", {NUMERAL_BIG_ENDIAN, 2}},
    {"u24be", {NUMERAL_BIG_ENDIAN, 3}},
    {"u32be", {NUMERAL_BIG_ENDIAN, 4}},
    {"u64be", {NUMERAL_BIG_ENDIAN, 8}},
    {"u16le", {NUMERAL_LITTLE_ENDIAN, 2}},
    {"u24le", {NUMERAL_LITTLE_ENDIAN, 3}},
    {"u32le", {NUMERAL_LITTLE_ENDIAN, 4}},
    {"u64le", {NUMERAL_LITTLE_ENDIAN, 8}},
    {"varint", {NUMERAL_VARINT, 0}},
    {"vlq", {NUMERAL_VLQ, 0}},
    {"der", {NUMERAL_DER, 0}},
    {"decimal", {NUMERAL_DECIMAL, 0}},
    {"octal", {NUMERAL_OCTAL, 0}},
    {"hex", {NUMERAL_HEX, 0}},
    {"HEX", {NUMERAL_UPPER_HEX, 0}},
};

/* The name of a textual numeral may end in its number of digits. */
bool numeral_named(const char *name, size_t size, numeral *named) {
    for (size_t i = 0; i < COUNT_OF(numerals); i++) {
        size_t stem = strlen(numerals[i].name), at = stem, digits = 0;
        if (size < stem || memcmp(name, numerals[i].name, stem) != 0)
            continue;
        *named = numerals[i].named;
        if (size == stem)
            return true;
        while (at < size && name[at] >= '0' && name[at] <= '9' && digits <= MAX_DIGITS)
            digits = 10 * digits + (name[at++] - '0');
        named->width = digits;
        return named->style >= NUMERAL_DECIMAL && at == size && digits && digits <= MAX_DIGITS;
    }
    return false;
}

void numeral_describe(numeral written, text_buffer *text) {
    bool is_text = written.style >= NUMERAL_DECIMAL;
    for (size_t i = 0; i < COUNT_OF(numerals); i++)
        if (numerals[i].named.style == written.style &&
            (is_text || numerals[i].named.width == written.width))
            text_add_string(text, numerals[i].name);
    if (is_text && written.width)
        text_format(text, "%u", written.width);
}

static const char *label_name(const mark_table *table, uint32_t label) {
    return table->labels.keys.items[label].bytes;
}

static void describe_number(const span_mark *mark, const char *label, text_buffer *text) {
    numeral_describe(mark->written, text);
    text_format(text, "(%s %s",
                mark->kind == MARK_LENGTH  ? "length"
                : mark->kind == MARK_COUNT ? "count"
                                           : checksum_names[mark->checksum],
                label);
    if (mark->unit > 1)
        text_format(text, " / %u", mark->unit);
    if (mark->offset)
        text_format(text, " %c %d", mark->offset < 0 ? '-' : '+', abs(mark->offset));
    if (mark->most)
        text_format(text, " max %u", mark->most);
    text_add_char(text, ')');
}

void mark_describe(const mark_table *table, uint32_t token, text_buffer *text) {
    if (token < TOKEN_SPAN_MARK) {
        text_add_string(text, indent_mark_names[token - TOKEN_NEWLINE]);
        return;
    }
    const span_mark *mark = mark_of(table, token);
    const char *label = label_name(table, mark->label);
    if (mark->kind <= MARK_CLOSE)
        text_format(text, mark->kind == MARK_OPEN ? "<%s>" : "</%s>", label);
    else if (mark->kind == MARK_SAME || mark->kind == MARK_DROP)
        text_format(text, mark->kind == MARK_SAME ? "same(%s)" : "drop(%s)", label);
    else if (mark->kind != MARK_PAD)
        describe_number(mark, label, text);
    else if (mark->filler == ANY_FILLER)
        text_format(text, "pad(%s %u)", label, mark->unit);
    else
        text_format(text, "pad(%s %u \"\\x%02x\")", label, mark->unit, (unsigned)mark->filler);
}

educe_status marks_add_label(educe_job *job, mark_table *table, const char *name, size_t size,
                             uint32_t *label) {
    if (table->labels.keys.count == MAX_LABELS &&
        intern_find(&table->labels, name, size) == INTERN_NONE)
        return job_fail(job, EDUCE_BAD_INPUT, "a grammar may have up to %d labels", MAX_LABELS);
    return intern(job, &table->labels, name, size, label);
}

educe_status marks_add(educe_job *job, mark_table *table, span_mark mark, uint32_t *token) {
    uint64_t label = UINT64_C(1) << mark.label;
    table->measured |= mark.kind == MARK_LENGTH ? label : 0;
    table->counted |= mark.kind == MARK_COUNT ? label : 0;
    table->kept |= mark.kind > MARK_COUNT ? label : 0;
    if (table->counted & (table->measured | table->kept))
        return job_fail(job, EDUCE_BAD_INPUT,
                        "<%s> is counted, so its other fields need a label of their own",
                        label_name(table, mark.label));
    TRY(intern(job, &table->marks, &mark, sizeof mark, token));
    *token += TOKEN_SPAN_MARK;
    if (*token >= TOKEN_MARK_END)
        return job_fail(job, EDUCE_BAD_INPUT, "a grammar may have up to %d different fields",
                        TOKEN_MARK_END - TOKEN_SPAN_MARK);
    return EDUCE_OK;
}

educe_status indentation_add(educe_job *job, indentation *indent, sign_role role, const char *text,
                             size_t size) {
    bool is_visible = size && size <= MAX_SIGN_SIZE;
    for (size_t i = 0; i < size; i++)
        is_visible &= text[i] > ' ' && text[i] <= '~';
    if (!is_visible)
        return job_fail(job, EDUCE_BAD_INPUT, "a sign has 1 to %d visible letters of ASCII",
                        MAX_SIGN_SIZE);
    if (role == SIGN_JOIN && (size != 2 || text[0] == text[1]))
        return job_fail(job, EDUCE_BAD_INPUT, "join takes two different brackets, as in \"()\"");
    if (indent->sign_count == MAX_SIGNS)
        return job_fail(job, EDUCE_BAD_INPUT, "%%indent may have up to %d signs", MAX_SIGNS);
    indent_sign *sign = &indent->signs[indent->sign_count++];
    *sign = (indent_sign){.role = role};
    memcpy(sign->text, text, size);
    return EDUCE_OK;
}

static educe_status copy_keys(educe_job *job, interner *to, const interner *from) {
    for (size_t i = 0; i < from->keys.count; i++)
        TRY(intern(job, to, from->keys.items[i].bytes, from->keys.items[i].size, &(uint32_t){0}));
    return EDUCE_OK;
}

educe_status marks_copy(educe_job *job, mark_table *to, const mark_table *from) {
    *to = *from;
    to->marks = to->labels = (interner){0};
    TRY(copy_keys(job, &to->labels, &from->labels));
    return copy_keys(job, &to->marks, &from->marks);
}

void marks_release(mark_table *table) {
    interner_release(&table->marks);
    interner_release(&table->labels);
}
